#include "tests/rigs/model_launcher.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/graph/shared_spectra.hpp"
#include "dsp/reference/fft.hpp"

namespace spectrad::test {

void ModelLauncher::launch(const Operation& operation) {
    if (const auto* fused = std::get_if<FusedOp>(&operation)) return run_fused(*fused);
    if (const auto* correlate = std::get_if<CorrelateOp>(&operation)) return run_correlate(*correlate);
    if (const auto* beam = std::get_if<SmallBeamOp>(&operation)) return run_small_beam(*beam);
    run_(operation);
}

bool ModelLauncher::can_join(const DecodeOp& decode, const FrameOp& frame) const {
    return frame.audio.ring.data == decode.ring.data;
}

void ModelLauncher::launch(const DecodeOp& decode, const FrameOp& frame) {
    ++joined_frames;
    run_(decode);
    run_(frame);
}

bool ModelLauncher::can_join(const DecodeOp& decode, const FusedOp& fused) const {
    const RingSlice& audio = fused.frames.audio;
    return audio.ring.data == decode.ring.data && audio.channels == decode.channels && fused.is_in_order;
}

void ModelLauncher::launch(const DecodeOp& decode, const FusedOp& fused) {
    ++raw_reads;
    run_(decode);
    run_fused(fused);
    for (int channel = 0; channel < decode.channels; ++channel) {
        for (int sample = 0; sample < decode.samples - decode.history; ++sample) {
            decode.ring.row(channel)[decode.ring.wrap(decode.position + sample)] = NAN;
        }
    }
}

void ModelLauncher::launch(const SmallBeamOp& beams, const InterleaveOp& interleave) {
    ++joined_beams;
    run_small_beam(beams);
    run_(interleave);
}

void ModelLauncher::run_correlate(const CorrelateOp& op) {
    std::vector<float> correlations;
    for (int pair = 0; pair < op.lookups.pairs; ++pair) {
        reference::Values conjugates(op.lookups.size);
        const Complex* bins = op.crosses.row(pair);
        for (int bin = 0; bin < op.crosses.stride; ++bin) conjugates[bin] = {bins[bin].re, -bins[bin].im};
        for (const auto& value : reference::fft(conjugates))
            correlations.push_back(static_cast<float>(2 * value.real()));
    }
    run_(SteerOp{op.lookups, correlations.data(), op.lookups.size, op.count, op.out});
}

void ModelLauncher::run_small_beam(const SmallBeamOp& op) {
    const int size = 2 * (op.in.bins - 1);
    for (int frame = 0; frame < op.in.frames; ++frame) {
        for (int beam = 0; beam < op.in.beams; ++beam) {
            reference::Values conjugates(size);
            for (int bin = 0; bin < op.in.bins; ++bin) {
                const Complex value = op.value(op.in.channels, frame, beam, bin);
                conjugates[bin] = {value.re, -value.im};
            }
            float* sample = op.overlap.signal_of(frame, beam);
            for (const auto& value : reference::fft(conjugates)) *sample++ = static_cast<float>(2 * value.real());
        }
    }
    run_(op.overlap);
}

void ModelLauncher::run_fused(const FusedOp& fused) {
    const std::size_t rows = fused.frames.rows();
    const int bins = fused.fft_size / 2 + 1;
    std::vector<float> means(rows);
    std::vector<float> windowed(rows * fused.fft_size);
    if (fused.removes_mean) run_(FrameMeanOp{fused.frames, means.data()});
    run_(ConditionOp{fused.frames, means.data(), fused.preemphasis, fused.window, fused.fft_size, windowed.data(),
                     fused.fft_size});

    const int stride = spectra_stride(processor_of(Device::cpu), fused.fft_size);
    std::vector<Complex> own(rows * stride);
    const Spectra spectra{fused.spectra != nullptr ? fused.spectra : own.data(), stride};
    for (std::size_t row = 0; row < rows; ++row) {
        const float* frame = &windowed[row * fused.fft_size];
        const reference::Values spectrum = reference::fft({frame, frame + fused.fft_size});
        for (int bin = 0; bin < bins; ++bin) {
            spectra.row(row)[bin] = {static_cast<float>(spectrum[bin].real()),
                                     static_cast<float>(spectrum[bin].imag())};
        }
    }
    const auto finish = [&](auto epilogue) {
        epilogue.spectra = spectra;
        run_(epilogue);
    };
    std::for_each(fused.reduces, fused.reduces + fused.reduce_count, finish);
    std::for_each(fused.mels, fused.mels + fused.mel_count, finish);
    if (fused.reduce_count + fused.mel_count > 1) ++shared_transforms;
}

}  // namespace spectrad::test
