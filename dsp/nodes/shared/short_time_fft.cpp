#include "dsp/nodes/shared/short_time_fft.hpp"

#include "dsp/tables/fused.hpp"

namespace spectrad {
namespace {

std::vector<double> window_of(const Framing& framing, int padded_size) {
    const auto make = framing.symmetric ? make_symmetric_window : make_window;
    std::vector<double> window = make(framing.window.value_or(Window::hann), framing.window_size);
    for (double& value : window) value = framing.gain * (framing.window ? value : std::pow(value, 0.85));
    window.resize(padded_size);
    return window;
}

}  // namespace

ShortTimeFft::ShortTimeFft(Framing framing, const Use& use, const BuildContext& context)
    : framing_(std::move(framing)),
      padding_(use.padding),
      is_fused_(is_fused_size(framing_.fft_size, framing_.remove_dc || framing_.frame_preemphasis != 0) &&
                context.processor.fuses(framing_.fft_size)),
      is_in_order_(framing_.rows == AudioInfo::whole_ring(0, framing_.channels()).rows()),
      // Frames that are finished on the chip take no memory on the way.
      chunk_frames_(is_fused_ && !use.needs_spectra
                        ? use.most_frames
                        : std::min(use.most_frames, context.frames_per_chunk(framing_.fft_size, framing_.hop))),
      rows_(context.processor, framing_.rows),
      window_(context.processor, is_fused_ ? framing_.fft_size : framing_.window_size,
              [&] { return window_of(framing_, is_fused_ ? framing_.fft_size : framing_.window_size); }),
      twiddles_(context.processor, is_fused_ ? fused_twiddles(framing_.fft_size) : std::vector<Complex>{}),
      stride_(spectra_stride(context.processor, framing_.fft_size)),
      spectra_(context.processor, is_fused_ && use.needs_spectra ? chunk_frames_ * framing_.rows.size() * stride_ : 0),
      means_(context.processor, is_fused_ ? 0 : chunk_frames_ * framing_.rows.size()) {
    if (is_fused_) return;
    fft_.emplace(context.processor, FftShape{FftKind::rfft, Precision::float32, {framing_.fft_size}},
                 std::vector<std::int64_t>{std::int64_t{chunk_frames_} * framing_.channels()});
}

Spectra ShortTimeFft::transform(Queue& queue, const AudioBlock& block, const FrameRun& run) {
    if (const std::optional<Spectra> found = find_shared(block, run)) return *found;
    Spectra spectra{fft_ ? fft_->out().as<Complex>() : spectra_.data(), stride_};
    if (SharedSpectra* shared = shared_for(block, run)) spectra = shared->claim(run).value_or(spectra);

    if (fft_) {
        cut_frames(queue, frames_of(block, run), fft_->in());
        FftOp op = fft_->op(std::int64_t{run.count} * framing_.channels());
        op.out = spectra.data;
        queue.run(op);
    } else {
        FusedOp op = fused_op(block, run);
        op.spectra = spectra.data;
        queue.run(op);
    }
    return spectra;
}

PaddedFrames ShortTimeFft::frames_of(const AudioBlock& block, const FrameRun& run) const {
    constexpr std::int64_t out_of_reach = 1 << 28;
    return {{block.ring, rows_.data(), framing_.channels(), block.position_of(run.first_sample)},
            static_cast<int>(-std::min(run.first_sample, out_of_reach)),
            static_cast<int>(block.end_sample() - run.first_sample),
            padding_,
            framing_.signal_preemphasis,
            run.count,
            framing_.hop,
            framing_.window_size};
}

SharedSpectra* ShortTimeFft::shared_for(const AudioBlock& block, const FrameRun& run) const {
    return block.spectra != nullptr && !frames_of(block, run).is_padded() ? block.spectra : nullptr;
}

std::optional<Spectra> ShortTimeFft::find_shared(const AudioBlock& block, const FrameRun& run) const {
    const SharedSpectra* shared = shared_for(block, run);
    return shared != nullptr ? shared->find(run) : std::nullopt;
}

FusedOp ShortTimeFft::fused_op(const AudioBlock& block, const FrameRun& run) const {
    return {.frames = frames_of(block, run),
            .is_in_order = is_in_order_,
            .removes_mean = framing_.remove_dc,
            .preemphasis = framing_.frame_preemphasis,
            .fft_size = framing_.fft_size,
            .window = window_.data(),
            .twiddles = twiddles_.data(),
            .family = shared_for(block, run)};
}

void ShortTimeFft::cut_frames(Queue& queue, const PaddedFrames& frames, const FftSide& out) const {
    const auto stride = static_cast<int>(out.stride);
    if (frames.is_plain() && !framing_.remove_dc && framing_.frame_preemphasis == 0) {
        return queue.run(FrameOp{.audio = frames.audio,
                                 .frames = frames.frames,
                                 .hop = frames.hop,
                                 .window = window_.data(),
                                 .window_size = frames.size,
                                 .fft_size = framing_.fft_size,
                                 .out = out.as<float>(),
                                 .out_stride = stride});
    }
    if (framing_.remove_dc) queue.run(FrameMeanOp{.frames = frames, .means = means_.data()});
    queue.run(ConditionOp{.frames = frames,
                          .means = means_.data(),
                          .preemphasis = framing_.frame_preemphasis,
                          .window = window_.data(),
                          .fft_size = framing_.fft_size,
                          .out = out.as<float>(),
                          .out_stride = stride});
}

}  // namespace spectrad
