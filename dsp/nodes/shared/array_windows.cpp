#include "dsp/nodes/shared/array_windows.hpp"

#include <fmt/core.h>

#include "dsp/nodes/shared/microphones.hpp"

namespace spectrad {

WindowLayout WindowLayout::of(const Geometry& geometry, const AudioInfo& audio, double interval_ms, double least_s,
                              int overlap) {
    require_microphones(geometry, audio);
    require_apart(geometry);
    constexpr int most = 1 << 20;
    const double crossing_s = geometry.crossing_s();
    int window = 4;
    while (window < most && window < std::max(least_s, 4 * crossing_s) * audio.rate_hz) window *= 2;
    if (window < 2 * crossing_s * audio.rate_hz) {
        throw SpecError("microphones", "they are too far apart for this rate; lower rate_hz");
    }
    const std::int64_t interval = audio.samples_in(interval_ms);
    window = static_cast<int>(std::min<std::int64_t>(window, interval));
    if (window < 2 * crossing_s * audio.rate_hz) {
        throw SpecError("interval_ms",
                        fmt::format("sound takes {:g} ms to cross the array; give at least twice that, or "
                                    "check that the microphones are in metres",
                                    1000 * crossing_s));
    }
    const auto count = divide_up<std::int64_t>(overlap * (interval - window), window) + 1;
    return {audio.rate_hz, interval, window, static_cast<int>(std::min(count, interval - window + 1))};
}

std::pair<int, int> WindowLayout::bins_between(double min_hz, double max_hz) const {
    const int top_bin = (window - 1) / 2;
    constexpr double slack = 1e-6;  // In bins: a limit that names a bin's frequency includes that bin.
    const double first = std::max(1.0, std::ceil(min_hz / bin_hz() - slack));
    const double last = std::min<double>(top_bin, std::floor(max_hz / bin_hz() + slack));
    if (first > last) {
        throw SpecError("min_hz",
                        fmt::format("no bin lies between min_hz and max_hz, as bins are {:g} Hz apart and end "
                                    "below {:g} Hz; widen the range",
                                    bin_hz(), rate_hz / 2.0));
    }
    return {static_cast<int>(first), static_cast<int>(last)};
}

StreamInfo WindowLayout::describe() const {
    StreamInfo info;
    info.can_fuse = is_fused_size(window);
    info.basis = Basis::interval;
    info.hop = info.span = interval;
    info.history = window - 1;
    info.settling = info.longest_step = static_cast<int>(std::min<std::int64_t>(interval, rate_hz));
    info.slack = rate_hz / 4;
    return info;
}

ArrayWindows::ArrayWindows(const WindowLayout& layout, const BuildContext& context)
    : layout_(layout),
      // Windows are transformed in runs only if they lie a whole number of samples apart.
      fft_({context.audio.rows(), layout.window, layout.window, spacing(), Window::hann},
           {/*needs_spectra=*/true, Padding::zeros, slack() % steps() == 0 ? layout.count : 1}, context) {}

void ArrayWindows::restart(std::int64_t first_sample) {
    interval_start_ = round_up(first_sample, layout_.interval);
    taken_ = 0;
}

std::optional<ArrayWindows::Run> ArrayWindows::next(Queue& queue, const AudioBlock& block, int group) {
    const std::int64_t start = interval_start_ + taken_ * slack() / steps();
    const std::int64_t ahead = block.end_sample() - layout_.window - start;
    if (ahead < 0) return std::nullopt;
    const int count =
        std::min({static_cast<int>(ahead / spacing()) + 1, chunk(), group - taken_ % group, layout_.count - taken_});
    const Run run{fft_.transform(queue, block, {start, count}), taken_, count, interval_start_,
                  taken_ + count == layout_.count};
    taken_ += count;
    if (run.ends_interval) restart(interval_start_ + layout_.interval);
    return run;
}

}  // namespace spectrad
