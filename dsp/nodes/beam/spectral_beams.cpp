#include "dsp/nodes/beam/spectral_beams.hpp"

#include "dsp/graph/steering.hpp"
#include "dsp/nodes/beam/beam_former.hpp"
#include "dsp/nodes/shared/short_time_fft.hpp"
#include "dsp/nodes/shared/source_fields.hpp"

namespace spectrad {
namespace {

using Aim = std::optional<Point>;

std::vector<Aim> first_aims(const BeamSpec& spec, int beams) {
    std::vector<Aim> aims(beams);
    for (std::size_t beam = 0; beam < spec.azimuths_deg.size(); ++beam) {
        aims[beam] = towards(spec.azimuths_deg[beam], spec.elevation_deg(beam));
    }
    return aims;
}

/// Hann's again. The squares of four such windows add up to 1.5, and the inverse FFT is not scaled.
std::vector<double> synthesis_window(int size) {
    std::vector<double> window = make_window(Window::hann, size);
    for (double& value : window) value /= 1.5 * size;
    return window;
}

/// Frames start at multiples of the hop. Each is steered as a whole, so their overlap fades one aim into the next.
class SpectralBeams final : public Stage {
public:
    SpectralBeams(const BeamSpec& spec, const BuildContext& context)
        : rate_hz_(context.audio.rate_hz),
          beams_(context.info.channels),
          window_(beam_window(spec.geometry, rate_hz_)),
          hop_(window_ / OverlapOp::overlap),
          // A mirror image beyond each end makes no step of a DC offset.
          fft_({context.audio.rows(), window_, window_, hop_, Window::hann},
               {/*needs_spectra=*/true, Padding::reflect, /*most_frames=*/16}, context),
          former_(spec, {beams_, window_, hop_, fft_.chunk_frames()}, context),
          synthesis_(context.processor, window_, [&] { return synthesis_window(window_); }),
          tails_(context.processor, static_cast<std::size_t>(beams_) * (window_ - hop_)),
          first_aims_(first_aims(spec, beams_)),
          aims_(first_aims_),
          ids_(beams_) {}

    void warm_up(Processor& processor) override {
        const DeviceArray<Complex> silence{processor, static_cast<std::size_t>(window_)};
        BorrowedQueue queue{processor};
        former_.aim(queue, aims_);
        former_.forget(queue);
        form(queue, {silence.data(), 0}, 1, {}, 0, 0);
        queue.wait();
    }

    int history() const override { return window_; }

    /// Only a new input makes it forget its aims and interferers. A gap does not.
    std::int64_t restart(std::int64_t first_sample) override {
        is_new_input_ = is_new_input_ || first_sample == 0;
        next_frame_ = first_sample == 0 ? hop_ - window_ : round_up<std::int64_t>(first_sample, hop_);
        first_output_ = next_frame_ + window_ - hop_;
        return first_output_;
    }

    int process(Queue& queue, const AudioBlock& in, const Ring& out, int position) override {
        if (std::exchange(is_new_input_, false)) {
            std::copy(first_aims_.begin(), first_aims_.end(), aims_.begin());
            former_.aim(queue, aims_);
            former_.forget(queue);
        }
        const std::int64_t end = in.end_sample();
        // The mirror images are of a whole window, unless all of the input is shorter.
        const std::int64_t first_whole_frame = std::max<std::int64_t>(0, first_output_ + hop_ - window_);
        const bool is_all = in.is_last && first_output_ == 0 && end > 0;
        if (end < first_whole_frame + window_ && !is_all) return 0;

        int written = 0;
        const std::int64_t last_frame = in.is_last ? end - 1 : end - window_;
        while (next_frame_ <= last_frame) {
            const std::int64_t last_alike = in.steering != nullptr ? follow(queue, in) : last_frame;
            const auto frames = static_cast<int>(std::min<std::int64_t>(
                (std::min(last_alike, last_frame) - next_frame_) / hop_ + 1, fft_.chunk_frames()));
            const std::int64_t from = std::max(next_frame_, first_output_);
            const std::int64_t to = std::min(next_frame_ + std::int64_t{frames} * hop_, end);
            const auto samples = static_cast<int>(std::max<std::int64_t>(0, to - from));
            form(queue, fft_.transform(queue, in, {next_frame_, frames}), frames, out, out.wrap(position + written),
                 samples);
            next_frame_ += std::int64_t{frames} * hop_;
            written += samples;
        }
        return written;
    }

private:
    /// Aims the next frame by the sources as of its last sample, and says where the last frame with these aims starts.
    /// Just after a gap nothing is known of them, and the aims are held.
    std::int64_t follow(Queue& queue, const AudioBlock& in) {
        const std::int64_t sample = std::min(next_frame_ + window_, in.end_sample()) - 1;
        const Steering::Setting setting = in.steering->at(sample, rate_hz_);
        std::int64_t last_alike = std::max(next_frame_, setting.until - window_);
        bool has_turned = false;
        for (int beam = 0; setting.frame != nullptr && beam < beams_; ++beam) {
            const float* source = setting.frame + std::ptrdiff_t{beam} * source_fields;
            // Between two sources a beam is off for a frame, and so forgets the first one's interferers.
            const bool is_another = std::exchange(ids_[beam], source[source_id]) != source[source_id] && aims_[beam];
            if (is_another) last_alike = next_frame_;
            const bool is_on = source[source_id] != 0 && !is_another;
            const Aim aim = is_on ? towards(source[source_azimuth_deg], source[source_elevation_deg]) : Aim{};
            has_turned |= std::exchange(aims_[beam], aim) != aim;
        }
        if (has_turned) former_.aim(queue, aims_);
        return last_alike;
    }

    void form(Queue& queue, const Spectra& spectra, int frames, const Ring& out, int position, int samples) {
        former_.form(queue, spectra,
                     {.signals = nullptr,
                      .stride = 0,
                      .frames = frames,
                      .beams = beams_,
                      .hop = hop_,
                      .window = synthesis_.data(),
                      .tails = tails_.data(),
                      .skipped = static_cast<int>(std::max<std::int64_t>(0, first_output_ - next_frame_)),
                      .samples = samples,
                      .out = out,
                      .position = position});
    }

    int rate_hz_;
    int beams_;
    int window_;
    int hop_;
    ShortTimeFft fft_;
    BeamFormer former_;
    DeviceArray<float> synthesis_;
    DeviceArray<float> tails_;
    std::vector<Aim> first_aims_;
    std::vector<Aim> aims_;
    std::vector<float> ids_;  ///< Of the source that each beam follows, while it is on.
    bool is_new_input_ = true;
    std::int64_t next_frame_ = 0;
    std::int64_t first_output_ = 0;  ///< The first sample since the restart that four frames cover.
};

}  // namespace

int beam_window(const Geometry& geometry, int rate_hz) {
    // A longer window holds more of a sound's echoes, which lets a beam reject them with it.
    const double least_s = std::max(0.04, 16 * geometry.crossing_s());
    int window = 16;
    while (window < least_s * rate_hz) {
        window *= 2;
        if (window > 1 << 20) throw SpecError("microphones", "they are too far apart for this rate; lower rate_hz");
    }
    return window;
}

std::unique_ptr<Stage> build_spectral_beams(const BeamSpec& spec, const BuildContext& context) {
    return std::make_unique<SpectralBeams>(spec, context);
}

}  // namespace spectrad
