#include "dsp/nodes/direction/steered_power.hpp"

#include "dsp/tables/fused.hpp"

namespace spectrad {
namespace {

/// At least four values in a cycle of the highest bin.
int correlation_size(int last_bin) {
    int size = 16;
    while (size < 4 * last_bin) size *= 2;
    return size;
}

int group_frames(const SteeredPowerSize& size) {
    constexpr int most = 32;  // More would gain no speed.
    const std::size_t frame_bytes = sizeof(Complex) * size.channels * (size.last_bin + 1);
    return std::clamp(static_cast<int>(Processor::max_chunk_bytes / frame_bytes), 1, std::min(most, size.frames));
}

/// Many rows of sums are added up in two steps, each of so many.
constexpr int rows_in_a_step = 16;

std::vector<Vector3> baselines_of(const Geometry& geometry, double lags_per_s) {
    std::vector<Vector3> baselines;
    const std::vector<Point>& places = geometry.microphones;
    for (auto first = places.begin(); first != places.end(); ++first) {
        for (auto second = first + 1; second != places.end(); ++second) {
            const Point apart{(*second)[0] - (*first)[0], (*second)[1] - (*first)[1], (*second)[2] - (*first)[2]};
            baselines.push_back(rounded(apart, lags_per_s / geometry.speed_of_sound_m_s));
        }
    }
    return baselines;
}

std::vector<double> bearing_table(int directions, const std::function<Point(int)>& bearing) {
    std::vector<double> table(std::size_t{3} * directions);
    for (int direction = 0; direction < directions; ++direction) {
        const Point towards = bearing(direction);
        for (int axis = 0; axis < 3; ++axis) table[axis * directions + direction] = towards.at(axis);
    }
    return table;
}

}  // namespace

SteeredPower::SteeredPower(Processor& processor, const SteeredPowerSize& size, const Geometry& geometry, int rate_hz,
                           const std::function<Point(int)>& bearing)
    : size_(size),
      pair_count_(size.channels * (size.channels - 1) / 2),
      lags_(correlation_size(size.last_bin)),
      reach_(static_cast<int>(geometry.crossing_s() * rate_hz * lags_ / size.window) + 2),
      group_(group_frames(size)),
      is_fused_(CorrelateOp::suits(lags_, reach_) && processor.fuses(lags_)),
      sum_rows_(is_fused_ && pair_count_ > 256 ? rows_in_a_step * rows_in_a_step : std::min(pair_count_, 32)),
      crosses_(processor, is_fused_ ? static_cast<std::size_t>(pair_count_) * bins() : 0),
      twiddles_(processor, is_fused_ ? fused_twiddles(lags_) : std::vector<Complex>{}),
      gains_(processor, bins(), [&] { return phase_gains(); }),
      phases_(processor, static_cast<std::size_t>(group_) * size.channels * bins()),
      baselines_(processor, baselines_of(geometry, 1.0 * rate_hz * lags_ / size.window)),
      bearings_(processor, std::size_t{3} * size.directions, [&] { return bearing_table(size.directions, bearing); }),
      sums_(processor, static_cast<std::size_t>(sum_rows_ + rows_in_a_step) * size.directions) {
    if (is_fused_) return;
    inverse_.emplace(processor, FftShape{FftKind::irfft, Precision::float32, {lags_}},
                     std::vector<std::int64_t>{pair_count_});
}

/// Each of a pair takes the root of what makes the map a mean, and undoes the spline.
std::vector<double> SteeredPower::phase_gains() const {
    // The inverse counts each bin twice.
    const double terms = 2.0 * size_.frames * pair_count_ * (size_.last_bin - size_.first_bin + 1);
    std::vector<double> gains(bins());
    for (int bin = size_.first_bin; bin < bins(); ++bin) {
        gains[bin] = 1 / std::sqrt(terms * spline_gain(static_cast<double>(bin) / lags_));
    }
    return gains;
}

Spectra SteeredPower::crosses() const {
    if (!inverse_) return {crosses_.data(), bins()};
    return {inverse_->in().as<Complex>(), static_cast<int>(inverse_->in().stride)};
}

void SteeredPower::add(Queue& queue, const Spectra& spectra, int frames) {
    const Spectra phases{phases_.data(), bins()};
    const int held = added_ % group_;
    queue.run(PhaseOp{.spectra = spectra,
                      .count = frames * size_.channels,
                      .bins = bins(),
                      .gains = gains_.data(),
                      .out = phases.row(static_cast<std::size_t>(held) * size_.channels)});
    added_ += frames;
    if (added_ % group_ != 0 && added_ < size_.frames) return;
    queue.run(CrossOp{.phases = phases,
                      .frames = held + frames,
                      .channels = size_.channels,
                      .is_first = added_ <= group_,
                      .sums = crosses()});
}

void SteeredPower::finish(Queue& queue, float* out) {
    const int directions = size_.directions;
    const Lookups lookups{lags_, reach_, pair_count_, baselines_.data(), directions, bearings_.data()};
    if (inverse_) {
        queue.run(inverse_->op(pair_count_));
        queue.run(SteerOp{.lookups = lookups,
                          .correlations = inverse_->out().as<float>(),
                          .stride = static_cast<int>(inverse_->out().stride),
                          .count = sum_rows_,
                          .out = sums_.data()});
    } else {
        queue.run(CorrelateOp{.lookups = lookups,
                              .crosses = crosses(),
                              .twiddles = twiddles_.data(),
                              .count = sum_rows_,
                              .out = sums_.data()});
    }
    MapOp map{.sums = sums_.data(), .count = sum_rows_, .directions = directions, .out = out};
    if (sum_rows_ == rows_in_a_step * rows_in_a_step) {
        float* fewer = sums_.data() + static_cast<std::size_t>(sum_rows_) * directions;
        map.count = rows_in_a_step;
        queue.run(MapOp{.sums = map.sums, .count = map.count, .directions = map.count * directions, .out = fewer});
        map.sums = fewer;
    }
    queue.run(map);
}

}  // namespace spectrad
