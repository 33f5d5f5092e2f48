#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/store/folder.hpp"
#include "spectrad/fft.hpp"
#include "tools/monitor/encoding.hpp"
#include "tools/monitor/history/answers.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::int64_t picture_columns = 400;
/// Of all channels together. Only so much of a longer clip is drawn.
constexpr std::int64_t most_values = 1 << 26;

struct Clip {
    storage::StoredEvent event;
    FileDescriptor file;
};

/// A request names an event, and never a file.
Clip clip_in(storage::Reader& store, const Request& request) {
    Clip clip{{}, FileDescriptor{}};
    store.read_event(static_cast<std::int64_t>(request.whole_number("event").value_or(0)),
                     [&](const auto& /*layout*/, const auto& event, auto /*id*/) { clip.event = event; });
    clip.file = storage::open_clip(store.folder(), clip.event.clip);
    return clip;
}

Response no_clip() {
    return {404, "The store has no clip of that event.\n"};
}

/// The highest power in each bin, of Hann windows that overlap by half. A full-scale sine reads 0 dBFS.
class PeakSpectrum {
public:
    explicit PeakSpectrum(std::int64_t size)
        : plan_(plan_rfft(Device::cpu, {size})),
          samples_(size),
          window_(size),
          input_(size),
          bins_(size / 2 + 1),
          powers_(bins_.size()) {
        const auto length = static_cast<double>(size);
        for (std::size_t at = 0; at < window_.size(); ++at)
            window_[at] =
                static_cast<float>(4 / length * std::pow(std::sin(M_PI * static_cast<double>(at) / length), 2));
    }

    /// Half a window's samples, which lie so many floats apart.
    void add(const float* samples, std::size_t stride) {
        const std::size_t hop = samples_.size() / 2;
        for (std::size_t at = 0; at < hop; ++at) samples_[at] = std::exchange(samples_[hop + at], samples[at * stride]);
        std::transform(samples_.begin(), samples_.end(), window_.begin(), input_.begin(), std::multiplies<>{});
        plan_.run(input_.data(), bins_.data());
        for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
            const std::complex<float> value = bins_[bin];
            powers_[bin] = std::max(powers_[bin], value.real() * value.real() + value.imag() * value.imag());
        }
    }

    std::vector<float> take_db() {
        std::vector<float> levels = std::exchange(powers_, std::vector<float>(bins_.size()));
        for (float* unmirrored : {&levels.front(), &levels.back()}) *unmirrored /= 2;
        for (float& level : levels) level = 10 * std::log10(std::max(level, 1e-20F));
        return levels;
    }

private:
    FftPlan<float, std::complex<float>> plan_;
    std::vector<float> samples_;
    std::vector<float> window_;
    std::vector<float> input_;
    std::vector<std::complex<float>> bins_;
    std::vector<float> powers_;
};

Description describe_spectrum(int rate_hz, std::int64_t size) {
    const Json axis{{"name", "frequency"}, {"unit", "Hz"}, {"first", 0}, {"step", rate_hz / static_cast<double>(size)}};
    return read_description({{"unit", "dBFS"},
                             {"rate_hz", rate_hz},
                             {"hop", size / 2},
                             {"axes", Json::array({axis})},
                             {"frame_shape", Json::array({size / 2 + 1})}});
}

}  // namespace

Response draw_clip(storage::Reader& store, const Request& request) {
    const Clip clip = clip_in(store, request);
    if (clip.file.get() < 0) return no_clip();
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound{sf_open_fd(dup(clip.file.get()), SFM_READ, &info, SF_TRUE),
                                                            sf_close};
    if (!sound) return {422, "That event's clip is damaged.\n"};

    const std::int64_t samples = std::min<std::int64_t>(info.frames, most_values / info.channels);
    std::int64_t size = 256;
    while (size < 1024 && size * picture_columns < samples) size *= 2;
    const std::int64_t hop = size / 2;
    const std::int64_t hops = samples / hop;
    const std::int64_t column_hops = hops / picture_columns + 1;
    const Description stream = describe_spectrum(info.samplerate, size);
    Thinner thinner{stream, std::nullopt};
    PeakSpectrum spectrum{size};
    EncodedColumns answer;
    std::vector<float> block(hop * info.channels);
    const int channel = std::clamp(clip.event.clip_facts.channel, 0, info.channels - 1);
    for (std::int64_t done = 0; done < hops && sf_readf_float(sound.get(), block.data(), hop) == hop; ++done) {
        spectrum.add(&block[channel], info.channels);
        if (done == 0) spectrum.take_db();  // That window was half empty.
        if (done == 0 || (done % column_hops != 0 && done + 1 < hops)) continue;
        const std::int64_t first = (done - 1) / column_hops * column_hops;
        Column column = thinner.thin({spectrum.take_db().data()});
        column.time_s =
            to_seconds(clip.event.clip_facts.start_ns) + (static_cast<double>(first) + 0.5) * stream.frame_s;
        column.duration_s = static_cast<double>(done - first) * stream.frame_s;
        answer.add(column);
    }
    answer.header.update({{"layout", encode_layout(stream, thinner)}, {"width", thinner.width()}});
    return {200, answer.text(), "application/octet-stream"};
}

Response send_clip(storage::Reader& store, const Request& request) {
    const auto clip = std::make_shared<Clip>(clip_in(store, request));
    if (clip->file.get() < 0) return no_clip();
    const std::string& path = clip->event.clip;
    Response response{200, "", path.substr(path.rfind('.') + 1) == "flac" ? "audio/flac" : "audio/wav"};
    response.stream = [clip](const Response::Send& send) {
        for (std::string bytes(1 << 16, '\0'); !bytes.empty(); send(bytes))
            bytes.resize(check_system(read(clip->file.get(), bytes.data(), bytes.size()), "read a clip"));
    };
    return response;
}

}  // namespace spectrad::monitor
