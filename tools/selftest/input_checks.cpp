#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "daemon/capture/open.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/statistics.hpp"
#include "daemon/pipeline/ledger.hpp"
#include "daemon/service/planning.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/bands/bands.hpp"
#include "tools/selftest/checks.hpp"

namespace spectrad::selftest {
namespace {

constexpr double listen_ms = 1000;

/// A calibrator's tone is measured in its own band, which keeps rumble out, and away from both ends of the audio.
const BandsSpec calibrator_band{3, Weighting::z, 1000, 1000, {listen_ms / 3}};
constexpr int calibrator_frame = 1;

/// What one channel held, gathered as it passes.
struct ChannelLevel {
    std::int64_t count = 0;
    double sum = 0;
    double sum_of_squares = 0;
    float min = HUGE_VALF;
    float max = -HUGE_VALF;
    std::int64_t clipped = 0;
    std::int64_t invalid = 0;
    double tone_dbfs = -HUGE_VAL;  ///< In `calibrator_band`.
    std::size_t fingerprint = 0;   ///< Equal for channels whose samples are all equal.

    void add(float value) {
        ++count;
        sum += value;
        sum_of_squares += double{value} * value;
        min = std::min(min, value);
        max = std::max(max, value);
        fingerprint = fingerprint * 1099511628211U + std::hash<float>{}(value);
    }

    /// 0 for a full-scale sine, and without any DC offset.
    double dbfs() const {
        const double mean = sum / static_cast<double>(count);
        return amplitude_db(std::sqrt(2 * std::max(0.0, sum_of_squares / static_cast<double>(count) - mean * mean)));
    }
};

struct Hearing {
    std::vector<ChannelLevel> channels;
    Counters counters;
    ReadStatus ending = ReadStatus::ok;
};

Hearing listen(const Config& config, Source& source) {
    const InputFormat format = source.format();
    // At a rate too low for the band, the plan leaves it out.
    const PipelinePlan plan =
        plan_live(resolve(format, {}, {{"audio", AudioSpec{}}, {"tone", calibrator_band}}).plan, format.samples_in(10));
    const std::optional<BackendKind> kind = runnable_backend(config.compute);
    const std::unique_ptr<Backend> backend = open_backend(choose_backend(kind, std::nullopt, plan.batch_bytes()));
    Pipeline pipeline{*backend, plan};
    Ledger ledger{plan.graph};
    std::vector<ChannelLevel> channels(format.channels);
    std::vector<float> tones;
    const ReadStatus ending = pipeline.run(source, [&](const Delivery& delivery) {
        ledger.record(delivery);
        if (delivery.batch.samples == 0) return;
        if (plan.graph.streams.size() > 1) {
            for (const FrameBlock& block : delivery.result.streams[1]) {
                tones.insert(tones.end(), block.data, block.data + block.count * channels.size());
            }
        }
        const float* value = delivery.result.streams[0].at(0).data;
        for (int sample = 0; sample < delivery.batch.samples; ++sample) {
            for (ChannelLevel& channel : channels) channel.add(*value++);
        }
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            channels[channel].clipped += delivery.result.channels[channel].clipped;
            channels[channel].invalid += delivery.result.channels[channel].invalid;
        }
        if (ledger.counters().samples >= format.samples_in(listen_ms)) pipeline.stop();
    });
    if (tones.size() > calibrator_frame * channels.size()) {
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            channels[channel].tone_dbfs = tones[calibrator_frame * channels.size() + channel];
        }
    }
    return {channels, ledger.counters(), ending};
}

Finding judge_capture(const Hearing& hearing, const Source& source) {
    const InputFormat format = source.format();
    const std::string detail =
        fmt::format("{} channels of {} at {} Hz; read {} samples and lost {}", format.channels, name_of(format.format),
                    format.rate_hz, hearing.counters.samples, hearing.counters.lost_samples);
    if (hearing.ending != ReadStatus::end_of_input || hearing.counters.samples == 0) {
        return {Status::fail, source.trouble().empty() ? detail : source.trouble(),
                "check the cable, the clock and the mixer routing; or, for a file, that it plays"};
    }
    return judge(hearing.counters.lost_samples == 0, detail, "close busy programs, or raise input.period_ms");
}

/// `used` are the channels that some stream reads. A fault in another is told, but is no failure.
Finding judge_channel(const std::vector<ChannelLevel>& channels, int index, const std::set<int>& used) {
    const ChannelLevel& channel = channels[index];
    const std::string level =
        fmt::format("{:.1f} dBFS, peak {:.1f} dBFS", channel.dbfs(), amplitude_db(std::max(-channel.min, channel.max)));
    const auto fault = [&](const std::string& what, const char* remedy) {
        if (used.count(index) == 0) {
            return Finding{Status::pass, fmt::format("{}: {}, but no stream reads it", level, what)};
        }
        return Finding{Status::fail, fmt::format("{}: {}", level, what), remedy};
    };
    if (channel.invalid > 0) {
        return fault("delivers values that are not audio", "set input.format to an integer format");
    }
    if (channel.min == channel.max) {
        return fault("dead, every sample is the same",
                     "check its cable, power, mute switch and mixer gain, or leave it out of each stream's channels");
    }
    if (channel.clipped > 0) {
        return fault(fmt::format("clipping, {} values at full scale", channel.clipped),
                     "lower its gain, with alsamixer for example");
    }
    for (const int other : used) {
        if (other < index && channels[other].fingerprint == channel.fingerprint) {
            return fault(fmt::format("identical to channel {}", other),
                         "check the routing; if the microphone is mono, leave the copy out of each stream's channels");
        }
    }
    return {Status::pass, level};
}

void report_calibrator(const ChannelLevel& channel, int index, const Report& report) {
    constexpr double most_other_sound_db = 1;
    if (channel.min == channel.max || channel.clipped > 0 ||
        std::abs(channel.dbfs() - channel.tone_dbfs) > most_other_sound_db)
        return;
    report(fmt::format("calibration {}", index),
           {Status::pass,
            fmt::format("a 1 kHz tone at {:.2f} dBFS; if that is a 94 dB calibrator, enter full_scale_db_spl: {:.2f}",
                        channel.tone_dbfs, 94 - channel.tone_dbfs)});
}

std::unique_ptr<Source> open_for_test(const Config& config, const Report& report) {
    InputSettings input = config.input;
    input.pace = false;
    try {
        return open_source(input);
    } catch (const DeviceUnavailable& error) {
        report("input",
               {Status::fail, error.what(),
                "plug it in, stop whatever is using it (spectrad too), and take its name from `spectrad devices`"});
    } catch (const InputError& error) {
        report("input", {Status::fail, error.what(), "set input.rate_hz, channels and format to what it offers"});
    }
    return nullptr;
}

}  // namespace

std::optional<InputFormat> check_input(const Config& config, const Report& report) {
    if (config.input.kind == InputKind::signal) {
        report("input", {Status::skip, "the config's input is a generated signal"});
        return std::nullopt;
    }
    if (config.input.kind == InputKind::pipe) {
        report("input", {Status::skip, "the config's input is a pipe, whose audio is for one reader alone"});
        return std::nullopt;
    }
    const std::unique_ptr<Source> source = open_for_test(config, report);
    Hearing hearing;
    std::set<int> used;
    if (source) {
        for (const StreamInfo& stream : plan_for(config, source->format()).graph.infos()) {
            used.insert(stream.input_channels.begin(), stream.input_channels.end());
        }
        hearing = listen(config, *source);
        report("input", judge_capture(hearing, *source));
    }
    if (hearing.counters.samples == 0) {
        report("channels", {Status::skip, "no audio was read"});
        return std::nullopt;
    }
    for (int channel = 0; channel < source->format().channels; ++channel) {
        report(fmt::format("channel {}", channel), judge_channel(hearing.channels, channel, used));
        report_calibrator(hearing.channels[channel], channel, report);
    }
    return source->format();
}

}  // namespace spectrad::selftest
