#include "tests/support/audio.hpp"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "dsp/reference/fft.hpp"
#include "dsp/reference/mel.hpp"
#include "dsp/reference/spectrum.hpp"
#include "dsp/reference/tones.hpp"
#include "protocol/payload.hpp"

namespace spectrad::test {
namespace {

void add_result(GraphRun& run, const GraphPlan& plan, const BatchResult& result) {
    run.saturated += result.saturated;
    for (std::size_t stream = 0; stream < result.streams.size(); ++stream) {
        const StreamInfo& info = plan.streams[stream].info;
        add_frames(run.streams[stream], info, result.streams[stream]);
        for (const FrameBlock& block : result.streams[stream]) {
            for (int frame = 0; info.has_coverage() && frame < block.count; ++frame) {
                const Cell* cells = block.cells + frame * info.columns.size();
                run.coverage[block.first_sample + frame * info.hop] = std::get<float>(*cells);
            }
        }
    }
    for (std::size_t channel = 0; channel < result.channels.size(); ++channel) {
        const ChannelStats& stats = result.channels[channel];
        ChannelStats& total = run.channels[channel];
        total = {std::max(total.peak, stats.peak), total.clipped + stats.clipped, total.invalid + stats.invalid};
    }
}

GraphPlan plan_for_input(const InputFormat& input, const std::vector<StreamSpec>& streams,
                         const std::vector<Calibration>& calibrations) {
    const Resolution resolution = resolve(input, calibrations, streams);
    if (!resolution.problems.empty()) throw std::runtime_error(resolution.problems.front().message);
    return resolution.plan;
}

}  // namespace

reference::Audio sine(int samples, double hz, double amplitude) {
    reference::Audio audio;
    for (int sample = 0; sample < samples; ++sample) {
        audio.values.push_back(static_cast<float>(amplitude * std::sin(2 * M_PI * hz * sample / audio.rate_hz)));
    }
    return audio;
}

reference::Audio side_by_side(const std::vector<reference::Audio>& channels) {
    reference::Audio audio{channels.front().rate_hz, static_cast<int>(channels.size()), {}};
    for (std::size_t sample = 0; sample < channels.front().values.size(); ++sample) {
        for (const reference::Audio& channel : channels) audio.values.push_back(channel.values.at(sample));
    }
    return audio;
}

reference::Audio tone_on_each_channel(const std::vector<double>& tones_hz, int rate_hz, int samples, double phase) {
    std::vector<reference::Audio> tones;
    tones.reserve(tones_hz.size());
    for (const double hz : tones_hz) tones.push_back(reference::play({{hz, 1, phase}}, rate_hz, samples));
    return side_by_side(tones);
}

reference::Audio load_audio(const std::string& path) {
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file{sf_open(path.c_str(), SFM_READ, &info), sf_close};
    reference::Audio audio{info.samplerate, info.channels, std::vector<double>(info.frames * info.channels)};
    if (!file || sf_readf_double(file.get(), audio.values.data(), info.frames) != info.frames) {
        throw std::runtime_error("cannot read " + path);
    }
    return audio;
}

reference::Audio pick(const reference::Audio& audio, const std::vector<int>& channels) {
    reference::Audio picked{audio.rate_hz, static_cast<int>(channels.size()), {}};
    for (std::int64_t sample = 0; sample < audio.samples(); ++sample) {
        for (const int channel : channels) picked.values.push_back(audio.at(sample, channel));
    }
    return picked;
}

void add_frames(Frames& frames, const StreamInfo& stream, const std::vector<FrameBlock>& blocks) {
    for (const FrameBlock& block : blocks) {
        if (block.event != nullptr && block.event->has_ended) continue;
        std::vector<float> values;
        append_values(values, {static_cast<const char*>(block.values()), block.count * stream.frame_bytes()},
                      stream.is_half);
        const float* data = values.data();
        for (int frame = 0; frame < block.count; ++frame, data += stream.frame_floats()) {
            const std::int64_t start = block.first_sample + frame * stream.hop;
            EXPECT_TRUE(frames.empty() || start > frames.rbegin()->first)
                << "frame " << start << " is repeated or late";
            frames[start].assign(data, data + stream.frame_floats());
        }
    }
}

std::vector<Piece> even_pieces(std::int64_t first_sample, std::int64_t samples, int size) {
    std::vector<Piece> pieces;
    for (std::int64_t done = 0; done < samples; done += size) {
        pieces.push_back({first_sample + done, static_cast<int>(std::min<std::int64_t>(size, samples - done))});
    }
    return pieces;
}

std::vector<Piece> even_pieces(const std::vector<Piece>& runs, int size) {
    std::vector<Piece> pieces;
    for (const Piece& run : runs) {
        for (const Piece& piece : even_pieces(run.first_sample, run.samples, size)) pieces.push_back(piece);
    }
    return pieces;
}

std::vector<Piece> unbroken_runs(const std::vector<Piece>& pieces) {
    std::vector<Piece> runs;
    for (const Piece& piece : pieces) {
        if (runs.empty() || runs.back().first_sample + runs.back().samples != piece.first_sample) {
            runs.push_back({piece.first_sample, 0});
        }
        runs.back().samples += piece.samples;
    }
    return runs;
}

reference::Audio part_of(const reference::Audio& audio, Piece piece) {
    const auto first = audio.values.begin() + piece.first_sample * audio.channels;
    return {audio.rate_hz, audio.channels, {first, first + std::int64_t{piece.samples} * audio.channels}};
}

std::vector<float> values_in(const Frames& frames) {
    std::vector<float> values;
    for (const auto& frame : frames) values.insert(values.end(), frame.second.begin(), frame.second.end());
    return values;
}

std::vector<float> values_in(const Frames& frames, Piece piece) {
    std::vector<float> values;
    const auto end = frames.lower_bound(piece.first_sample + piece.samples);
    for (auto frame = frames.lower_bound(piece.first_sample); frame != end; ++frame) {
        values.insert(values.end(), frame->second.begin(), frame->second.end());
    }
    return values;
}

GraphRun run_graph(Backend& backend, const GraphPlan& plan, const reference::Audio& audio,
                   const std::vector<Piece>& pieces) {
    int batch_samples = 1;
    for (const Piece& piece : pieces) batch_samples = std::max(batch_samples, piece.samples);
    const std::size_t sample_bytes = plan.input.sample_bytes();
    const std::vector<std::uint8_t> raw = reference::encode(audio, plan.input.format);
    const std::array<std::unique_ptr<SharedBuffer>, lane_count> slots{backend.share(sample_bytes * batch_samples),
                                                                      backend.share(sample_bytes * batch_samples)};
    Graph graph{backend, plan, batch_samples};
    graph.warm_up();

    GraphRun run{std::vector<Frames>(plan.streams.size()), std::vector<ChannelStats>(audio.channels)};
    for (std::size_t index = 0; index < pieces.size() + lane_count; ++index) {
        const auto lane = static_cast<int>(index % lane_count);
        if (index >= lane_count) add_result(run, plan, graph.collect(lane));
        if (index >= pieces.size()) continue;
        const Piece& piece = pieces[index];
        std::memcpy(slots.at(lane)->host(), &raw.at(piece.first_sample * sample_bytes), piece.samples * sample_bytes);
        graph.submit(lane, *slots.at(lane), piece.first_sample, piece.samples, index + 1 == pieces.size(),
                     nominal_clock(audio.rate_hz));
    }
    return run;
}

std::map<std::string, Frames> run_with_reload(Backend& backend, const GraphPlan& before, const GraphPlan& after,
                                              const reference::Audio& audio, int batch_samples, std::int64_t swap_at) {
    const std::vector<std::uint8_t> raw = reference::encode(audio, after.input.format);
    const std::size_t sample_bytes = after.input.sample_bytes();
    const std::unique_ptr<SharedBuffer> slot = backend.share(sample_bytes * batch_samples);
    auto graph = std::make_unique<Graph>(backend, before, batch_samples);
    std::map<std::string, Frames> frames;
    for (const Piece& piece : even_pieces(0, audio.samples(), batch_samples)) {
        if (piece.first_sample == swap_at) {
            auto next = std::make_unique<Graph>(backend, after, batch_samples, graph.get());
            next->take_over(*graph);
            graph = std::move(next);
            for (const ResolvedStream& stream : after.streams) {
                if (std::count(before.streams.begin(), before.streams.end(), stream) == 0) {
                    frames.erase(stream.info.name);
                }
            }
        }
        const auto lane = static_cast<int>(piece.first_sample / batch_samples % lane_count);
        std::memcpy(slot->host(), &raw[piece.first_sample * sample_bytes], piece.samples * sample_bytes);
        graph->submit(lane, *slot, piece.first_sample, piece.samples,
                      piece.first_sample + piece.samples == audio.samples(), nominal_clock(audio.rate_hz));
        const BatchResult& result = graph->collect(lane);
        for (std::size_t index = 0; index < result.streams.size(); ++index) {
            const StreamInfo& stream = (piece.first_sample < swap_at ? before : after).streams[index].info;
            add_frames(frames[stream.name], stream, result.streams[index]);
        }
    }
    return frames;
}

GraphPlan plan_with(const reference::Audio& audio, const std::vector<StreamSpec>& streams,
                    const std::vector<Calibration>& calibrations) {
    return plan_for_input({audio.rate_hz, audio.channels, SampleFormat::float_le}, streams, calibrations);
}

GraphPlan plan_of(const reference::Audio& audio, const std::vector<StreamSpec>& streams, SampleFormat format,
                  const std::vector<double>& full_scale_db_spl) {
    std::vector<Calibration> calibrations(full_scale_db_spl.size());
    std::transform(full_scale_db_spl.begin(), full_scale_db_spl.end(), calibrations.begin(),
                   Calibration::of_microphone);
    return plan_for_input({audio.rate_hz, audio.channels, format}, streams, calibrations);
}

Frames frames_of(Backend& backend, const reference::Audio& audio, const StreamSpec& stream, int batch_samples) {
    return run_graph(backend, plan_of(audio, {stream}, SampleFormat::float_le), audio,
                     even_pieces(0, audio.samples(), batch_samples))
        .streams[0];
}

testing::AssertionResult are_near(const Frames& frames, const std::vector<std::vector<double>>& expected,
                                  double tolerance) {
    if (frames.empty() || frames.size() != expected.size()) {
        return testing::AssertionFailure() << frames.size() << " frames, and " << expected.size() << " due";
    }
    auto next = expected.begin();
    for (const auto& [start, values] : frames) {
        const std::vector<double>& due = *next++;
        if (values.size() != due.size()) {
            return testing::AssertionFailure() << "frame " << start << " has the wrong size";
        }
        for (std::size_t index = 0; index < due.size(); ++index) {
            if (std::abs(values[index] - due[index]) <= tolerance) continue;
            return testing::AssertionFailure()
                   << "value " << index << " of frame " << start << " is " << values[index] << ", not " << due[index];
        }
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult matches_reference(const Frames& frames, const SpectrumSpec& spec,
                                           const reference::Audio& audio, const std::vector<Piece>& pieces,
                                           double tolerance) {
    const std::int64_t hop = std::int64_t{spec.hop} * spec.average;
    const std::int64_t span = hop - spec.hop + spec.window_size;
    std::size_t due = 0;
    double worst = 0;
    for (const Piece& run : unbroken_runs(pieces)) {
        for (std::int64_t start = 0; start + span <= run.first_sample + run.samples; start += hop) {
            if (start < run.first_sample) continue;
            ++due;
            if (frames.count(start) == 0) return testing::AssertionFailure() << "frame " << start << " is missing";
            const double error =
                reference::relative_error(frames.at(start), reference::spectrum_frame(spec, audio, start));
            if (error > tolerance) return testing::AssertionFailure() << "frame " << start << " is off by " << error;
            worst = std::max(worst, error);
        }
    }
    if (due == 0 || frames.size() != due) {
        return testing::AssertionFailure() << frames.size() << " frames, and " << due << " due";
    }
    return testing::AssertionSuccess() << due << " frames, off by " << worst << " at most";
}

testing::AssertionResult matches_reference(const Frames& frames, const MelSpec& spec, const reference::Audio& audio) {
    const std::vector<std::vector<double>> expected = reference::mel_frames(spec, audio);
    if (frames.size() != expected.size()) {
        return testing::AssertionFailure() << frames.size() << " frames, and " << expected.size() << " due";
    }
    auto next = expected.begin();
    for (const auto& [start, frame] : frames) {
        const double error = reference::relative_error(frame, *next++);
        // Conditioning rounds twice more than a spectrum does, and a band may be weaker than the signal.
        if (error > 4 * float_tolerance) {
            return testing::AssertionFailure() << "frame " << start << " is off by " << error;
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace spectrad::test
