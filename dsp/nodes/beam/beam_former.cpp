#include "dsp/nodes/beam/beam_former.hpp"

#include "dsp/nodes/shared/array_shape.hpp"

namespace spectrad {
namespace {

constexpr double interference_memory_s = 2;
constexpr float postfilter_floor = 0.03F;

/// What a beam allows for besides the interferers that it hears, whose level is 1.
struct Allowance {
    double diffuse;
    double own_noise;    ///< Of each microphone.
    double gain_errors;  ///< Likewise.
};
constexpr Allowance superdirective_allowance{1, 0.001, 0.008};
constexpr Allowance mvdr_allowance{0.005, 0.0005, 0};

/// The covariance of those. The part of the weights that slopes across a small array is a quarter of a cycle out of
/// phase with the wave, so errors of gain hardly reach the level through it, and it is spared their loading.
std::vector<double> room_table(const BeamSpec& spec, int bins, double cycles_per_m) {
    const Allowance allowance = spec.method == BeamMethod::mvdr ? mvdr_allowance : superdirective_allowance;
    const ArrayShape shape{spec.geometry};
    const std::vector<Point> places = spec.geometry.centred();
    std::vector<Point> slopes(places.size());  // Orthonormal over the microphones.
    for (std::size_t row = 0; row < places.size(); ++row) {
        for (int axis = 0; axis < shape.dimensions(); ++axis) {
            slopes[row][axis] =
                shape.to_own_axes(places[row])[axis] / shape.extents_m()[axis] / std::sqrt(places.size());
        }
    }
    std::vector<double> table;
    for (int bin = 0; bin < bins; ++bin) {
        for (std::size_t row = 0; row < places.size(); ++row) {
            for (std::size_t column = 0; column <= row; ++column) {
                const double phase = 2 * M_PI * bin * cycles_per_m * distance(places[row], places[column]);
                const double same = column == row ? 1 : 0;
                table.push_back(allowance.diffuse * (phase > 0 ? std::sin(phase) / phase : 1) +
                                allowance.own_noise * same +
                                allowance.gain_errors * (same - dot(slopes[row], slopes[column])));
            }
        }
    }
    return table;
}

/// A wave that errs by a small angle loses the square of the RMS phase that this makes across the array. Echoes and
/// noise set a least and a most.
std::vector<double> sharpness_table(const Geometry& geometry, int bins, double cycles_per_m) {
    constexpr double error_rad = 0.1;
    constexpr double least_loss = 2e-4;
    constexpr double most_loss = 0.25;
    double square_m2 = 0;
    for (const Point& place : geometry.centred()) square_m2 += dot(place, place);
    square_m2 /= 2.0 * static_cast<double>(geometry.microphones.size());
    std::vector<double> table(bins);
    for (int bin = 0; bin < bins; ++bin) {
        const double loss = std::pow(2 * M_PI * bin * cycles_per_m * error_rad, 2) * square_m2;
        table[bin] = 1 / (least_loss + loss / (1 + loss / most_loss));
    }
    return table;
}

std::vector<float> channel_gains(const BuildContext& context) {
    const Calibration& output = context.info.audio.value().calibration();
    std::vector<float> gains;
    for (const double full_scale : context.audio.full_scales()) {
        gains.push_back(output.is_sensor ? 1 : static_cast<float>(full_scale / output.full_scale));
    }
    return gains;
}

}  // namespace

BeamFormer::BeamFormer(const BeamSpec& spec, const Size& size, const BuildContext& context)
    : size_(size),
      channels_(context.audio.channel_count()),
      bins_(size.window / 2 + 1),
      cycles_per_m_(context.audio.rate_hz / spec.geometry.speed_of_sound_m_s / size.window),
      method_(spec.method),
      needs_masks_(spec.needs_masks()),
      is_small_(!context.processor.is_host() && size.window <= SmallBeamOp::largest_window &&
                method_ == BeamMethod::superdirective && !needs_masks_ && channels_ <= SmallBeamOp::most_channels &&
                size.beams <= AimOp::most_beams),
      least_gain_(spec.postfilter ? postfilter_floor : 1),
      decay_(static_cast<float>(std::exp(-size.hop / (interference_memory_s * context.audio.rate_hz)))),
      places_(context.processor, spec.geometry.in_wavelengths(cycles_per_m_)),
      gains_(context.processor, channel_gains(context)),
      room_(context.processor, matrix_size() * bins_,
            [&] { return matrix_size() > 0 ? room_table(spec, bins_, cycles_per_m_) : std::vector<double>{}; }),
      sharpness_(context.processor, bins_, [&] { return sharpness_table(spec.geometry, bins_, cycles_per_m_); }),
      masks_(context.processor, needs_masks_ ? rows() * size.most_frames : 0),
      aims_(context.processor, rows() * channels_),
      covariances_(context.processor, method_ == BeamMethod::mvdr ? rows() * matrix_size() : 0),
      powers_(context.processor, rows()),
      factors_(context.processor, rows() * matrix_size()),
      weights_(context.processor, rows() * channels_),
      finished_(context.processor, size.beams),
      inverse_(context.processor, {FftKind::irfft, Precision::float32, {size.window}},
               {std::int64_t{size.most_frames} * size.beams}) {}

void BeamFormer::aim(Queue& queue, const std::vector<std::optional<Point>>& directions) {
    for (int first = 0; first < size_.beams; first += AimOp::most_beams) {
        AimOp op{.directions = {},
                 .beams = std::min(size_.beams - first, int{AimOp::most_beams}),
                 .places = places_.data(),
                 .channels = channels_,
                 .bins = bins_,
                 .out = aims_.data() + static_cast<std::size_t>(first) * bins_ * channels_};
        for (int beam = 0; beam < op.beams; ++beam)
            op.directions[beam] = rounded(directions[first + beam].value_or(Point{}));
        latest_aim_ = op;
        if (!is_small_) queue.run(op);
    }
    is_aimed_anew_ = true;
}

void BeamFormer::forget(Queue& queue) {
    queue.run(RingCopyOp{
        .from = {{}, nullptr, size_.beams, 0}, .samples = bins_, .to = {powers_.data(), bins_}, .position = 0});
}

void BeamFormer::form(Queue& queue, const Spectra& spectra, OverlapOp overlap) {
    overlap.signals = inverse_.out().as<float>();
    overlap.stride = static_cast<int>(inverse_.out().stride);
    const BeamFrames in{spectra, gains_.data(), overlap.frames, channels_, size_.beams, bins_, aims_.data()};
    if (needs_masks_) queue.run(MaskOp{.in = in, .sharpness = sharpness_.data(), .out = masks_.data()});
    if (is_first_ || !is_small_) {
        queue.run(BeamOp{.in = in,
                         .is_aimed_anew = std::exchange(is_aimed_anew_, false),
                         .is_first = std::exchange(is_first_, false),
                         .room = matrix_size() > 0 ? room_.data() : nullptr,
                         .masks = needs_masks_ ? masks_.data() : nullptr,
                         .least_gain = least_gain_,
                         .decay = decay_,
                         .covariances = method_ == BeamMethod::mvdr ? covariances_.data() : nullptr,
                         .powers = powers_.data(),
                         .factors = factors_.data(),
                         .weights = weights_.data(),
                         .out = {inverse_.in().as<Complex>(), static_cast<int>(inverse_.in().stride)}});
    }
    if (is_small_) {
        return queue.run(SmallBeamOp{.in = in,
                                     .aims = latest_aim_,
                                     .factors = factors_.data(),
                                     .finished = finished_.data(),
                                     .overlap = overlap});
    }
    queue.run(inverse_.op(std::int64_t{overlap.frames} * size_.beams));
    queue.run(overlap);
}

}  // namespace spectrad
