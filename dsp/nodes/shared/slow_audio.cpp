#include "dsp/nodes/shared/slow_audio.hpp"

#include "dsp/tables/sinc.hpp"

namespace spectrad {

SlowAudio::SlowAudio(Processor& processor, int rows, int frame, int decimation)
    : rows_(rows),
      frame_(frame),
      decimation_(decimation),
      reach_(16 * decimation),
      capacity_(frame / decimation),
      taps_(processor, std::size_t{2} * reach_,
            [&] { return WindowedSinc{1.0 / decimation, 1.0 * reach_, 150}.taps(1 - reach_, 2 * reach_, 1); }),
      zeros_(processor, rows),
      values_(processor, static_cast<std::size_t>(rows) * capacity_) {}

SlowAudio::Frame SlowAudio::update(Queue& queue, const HeardAudio& audio, const int* rows) {
    const std::int64_t start = audio.end() - frame_;
    if (!origin_) settled_ = 0;
    origin_ = origin_.value_or(start);
    const auto first = divide_up<std::int64_t>(start - *origin_, decimation_);
    const std::int64_t next = std::max(first, settled_);
    // Taps that reach out of the frame find silence. That is far out in the window's fade.
    const auto from = static_cast<int>(*origin_ + next * decimation_ + 1 - reach_ - start);
    const Ring ring{values_.data(), capacity_};
    queue.run(ResampleOp{.audio = {audio.ring(), rows, rows_, audio.ring().wrap(audio.first_position() + from)},
                         .ends = {std::max(0, -from), frame_ - from, zeros_.data(), nullptr},
                         .up = 1,
                         .down = decimation_,
                         .phase = 0,
                         .taps = 2 * reach_,
                         .weights = taps_.data(),
                         .samples = static_cast<int>(first + capacity_ - next),
                         .out = ring,
                         .position = static_cast<int>(next % capacity_)});
    settled_ = first + capacity_ - reach_ / decimation_;
    return {ring, static_cast<int>(first % capacity_), static_cast<int>(*origin_ + first * decimation_ - start)};
}

}  // namespace spectrad
