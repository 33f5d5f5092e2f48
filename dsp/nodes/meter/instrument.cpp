#include "dsp/nodes/meter/instrument.hpp"

#include <algorithm>

#include "dsp/nodes/meter/weighting.hpp"
#include "dsp/nodes/shared/band_stage.hpp"
#include "dsp/nodes/shared/fir_stage.hpp"
#include "dsp/schema/input.hpp"
#include "dsp/transforms/fir_design.hpp"

namespace spectrad {
namespace {

/// A causal filter that undoes each channel's response, to a resolution of a few hertz.
std::optional<FirMatrix> undo_responses(const BuildContext& context) {
    const AudioInfo& audio = context.audio;
    if (audio.calibration().response.is_flat()) return std::nullopt;
    const FirSize size{audio.channel_count(), 1, std::max(64, audio.rate_hz / 4), /*sums_inputs=*/false};
    FirMatrix matrix{context.processor, size, context.usual_samples()};
    const auto response = [&](int /*output*/) {
        FirDesigner designer{context.processor, audio.rate_hz, size.taps};
        return design_for_each(audio, [&](const Calibration& calibration) {
            return designer.minimum_phase([&](double hz) { return calibration.response.correction_at(hz); });
        });
    };
    load_responses(context.processor, size, response, matrix);
    return {std::move(matrix)};
}

std::vector<Reading> readings_of(const std::vector<Metric>& metrics) {
    std::vector<Reading> readings;
    readings.reserve(metrics.size());
    for (const Metric& metric : metrics) readings.push_back(metric.reading);
    return readings;
}

bool is_any_level(const std::vector<Metric>& metrics, bool is_level) {
    return std::any_of(metrics.begin(), metrics.end(),
                       [&](const Metric& metric) { return metric.is_level() == is_level; });
}

}  // namespace

Instrument::Instrument(const std::vector<Metric>& metrics, const BuildContext& context)
    : channels_(context.audio.channel_count()),
      rate_hz_(context.audio.rate_hz),
      tick_(static_cast<int>(context.audio.samples_in(1))),
      chunk_(tick_ * std::clamp(divide_up(context.usual_samples(), tick_) + 1, 32, int{WeighOp::most_ticks})),
      start_(start_samples(rate_hz_)),
      past_(start_ / 2 + 2 * PeakOp::reach),
      response_(undo_responses(context)),
      capacity_(WeightingFilter::taps + past_ + start_ + chunk_ + (response_ ? response_->history() : 0)),
      has_levels_(is_any_level(metrics, true)),
      has_powers_(is_any_level(metrics, false)),
      reading_count_(static_cast<int>(metrics.size())),
      source_rows_(context.processor, context.audio.rows()),
      rows_(context.processor, context.audio.in_own_ring().rows()),
      audio_(context.processor, static_cast<std::size_t>(channels_) * capacity_),
      corrected_(context.processor, response_ ? static_cast<std::size_t>(channels_) * capacity_ : 0),
      offsets_(context.processor, std::size_t{2} * channels_),
      states_(context.processor, channels_),
      ticks_(context.processor, static_cast<std::size_t>(channels_) * (chunk_ / tick_)),
      totals_(context.processor, channels_),
      kernels_(context.processor, peak_kernels()),
      readings_(context.processor, readings_of(metrics)),
      offsets_db_(context.processor, context.audio.full_scales_db()),
      full_scales_(context.processor, channels_, [&] { return context.audio.full_scales(); }) {
    if (!context.processor.is_dry_run()) weigh_ = design_weighting(context.processor, rate_hz_, tick_);
    state_.channels = channels_;
    state_.totals = totals_.data();
    bool has_histogram[weighting_count][speed_count] = {};
    for (const Metric& metric : metrics) {
        const auto [quantity, weighting, speed, share] = metric.reading;
        if (metric.is_time_weighted()) state_.detects[weighting][speed] = true;
        if (quantity == Quantity::percentile && !std::exchange(has_histogram[weighting][speed], true)) {
            histograms_.emplace_back(context.processor, static_cast<std::size_t>(channels_) * Histogram::bins);
            state_.counts[weighting][speed] = histograms_.back().data();
        } else if (quantity == Quantity::peak_level) {
            weighted_.emplace_back(context.processor, static_cast<std::size_t>(channels_) * capacity_);
            weigh_.weighted[weighting] = weighted_.back().data();
            peak_weightings_.push_back(weighting);
        }
    }
}

void Instrument::warm_up(Processor& processor) {
    BorrowedQueue queue{processor};
    const DeviceArray<float> zeros{processor, max_channels};
    add(queue, {{zeros.data(), 1}, 0, 0, 1}, 0, 1);
    report(queue, nullptr);
    queue.wait();
    forget();
}

void Instrument::forget() {
    must_clear_ = must_clear_ || unreported_ > 0;
    heard_ = measured_ = reported_ = unreported_ = started_on_ = 0;
}

void Instrument::break_off(Queue& queue) {
    advance(queue, /*takes_all=*/true);
    heard_ = measured_ = reported_ = started_on_ = 0;
}

RingRows Instrument::from(const DeviceArray<float>& ring, std::int64_t sample) const {
    return {{ring.data(), capacity_}, static_cast<int>((sample + capacity_) % capacity_)};
}

RingSlice Instrument::slice(const DeviceArray<float>& ring, std::int64_t sample) const {
    const RingRows rows = from(ring, sample);
    return {rows.ring, rows_.data(), channels_, rows.position};
}

void Instrument::add(Queue& queue, const AudioBlock& block, std::int64_t first_sample, int samples) {
    if (std::exchange(must_clear_, false)) run_report(queue, nullptr);
    for (int done = 0; done < samples; done += chunk_) {
        const RingRows to = from(audio_, heard_);
        const int count = std::min(chunk_, samples - done);
        queue.run(
            RingCopyOp{.from = {block.ring, source_rows_.data(), channels_, block.position_of(first_sample + done)},
                       .samples = count,
                       .to = to.ring,
                       .position = to.position});
        heard_ += count;
        advance(queue, /*takes_all=*/false);
    }
}

void Instrument::advance(Queue& queue, bool takes_all) {
    if (heard_ == measured_ || (heard_ < start_ && !takes_all)) return;
    // A start that was judged by little audio is made again when there is twice as much, or enough.
    if (started_on_ < start_ && heard_ >= std::min(start_, 2 * started_on_)) {
        start_filters(queue, static_cast<int>(std::min<std::int64_t>(heard_, start_)));
    }
    correct(queue);
    const std::int64_t end = takes_all ? heard_ : heard_ - (heard_ - measured_) % tick_;
    while (measured_ < end) tally(queue, weigh(queue, measured_, end, nullptr));
}

void Instrument::start_filters(Queue& queue, int samples) {
    started_on_ = samples;
    const int made_up = past_ + WeightingFilter::taps;
    const auto find_offsets = [&](const DeviceArray<float>& ring, float* offsets) {
        queue.run(OffsetOp{.audio = slice(ring, 0), .samples = samples, .only_if_evident = false, .offsets = offsets});
    };
    float* offsets = offsets_.data();
    find_offsets(audio_, offsets);
    queue.run(
        PastOp{.audio = from(audio_, 0), .channels = channels_, .heard = samples, .past = made_up, .offsets = offsets});
    if (response_) {
        response_->restart(offsets);
        corrected_until_ = -made_up;
        correct(queue);
        offsets += channels_;
        find_offsets(corrected_, offsets);
    }
    for (std::int64_t sample = -past_; sample < measured_;) {
        sample += weigh(queue, sample, measured_, std::exchange(offsets, nullptr)).samples;
    }
}

void Instrument::correct(Queue& queue) {
    if (!response_) return;
    const RingRows to = from(corrected_, corrected_until_);
    response_->run(queue, slice(audio_, corrected_until_), static_cast<int>(heard_ - corrected_until_), to.ring,
                   to.position);
    corrected_until_ = heard_;
}

Ticks Instrument::weigh(Queue& queue, std::int64_t first, std::int64_t end, const float* offsets) {
    weigh_.audio = from(corrected(), first);
    weigh_.channels = channels_;
    weigh_.ticks = {static_cast<int>(std::min<std::int64_t>(chunk_, end - first)), tick_};
    weigh_.states = states_.data();
    weigh_.offsets = offsets;
    weigh_.sums = ticks_.data();
    if (has_levels_) queue.run(weigh_);
    return weigh_.ticks;
}

void Instrument::tally(Queue& queue, const Ticks& ticks) {
    const RingRows audio = from(corrected(), measured_);
    for (std::size_t index = 0; index < weighted_.size(); ++index) {
        queue.run(PeakOp{.audio = from(weighted_[index], measured_),
                         .channels = channels_,
                         .ticks = ticks,
                         .weighting = peak_weightings_[index],
                         .earlier = static_cast<int>(std::min<std::int64_t>(measured_ - reported_, PeakOp::reach)),
                         .kernels = kernels_.data(),
                         .totals = totals_.data(),
                         .sums = ticks_.data()});
    }
    if (has_powers_) {
        queue.run(PowersOp{.audio = audio,
                           .channels = channels_,
                           .ticks = ticks,
                           .opens_interval = unreported_ == 0,
                           .totals = totals_.data(),
                           .sums = ticks_.data()});
    }
    const auto speed = [&](double constant_s, double least_mean_s) {
        return TimeWeighting{constant_s * rate_hz_, std::exp(-tick_ / (constant_s * rate_hz_)),
                             std::max(1, static_cast<int>(least_mean_s * rate_hz_))};
    };
    queue.run(TallyOp{.state = state_,
                      .audio = audio,
                      .ticks = ticks,
                      .sums = ticks_.data(),
                      .speeds = {speed(0.125, 0.04), speed(1, 0.125)},
                      .elapsed = measured_,
                      .opens_interval = unreported_ == 0,
                      .has_powers = has_powers_});
    measured_ += ticks.samples;
    unreported_ += ticks.samples;
}

void Instrument::report(Queue& queue, float* out) {
    advance(queue, /*takes_all=*/true);
    run_report(queue, out);
    reported_ = measured_;
    unreported_ = 0;
}

void Instrument::run_report(Queue& queue, float* out) {
    queue.run(ReportOp{.state = state_,
                       .readings = readings_.data(),
                       .reading_count = reading_count_,
                       .samples = static_cast<double>(unreported_),
                       .rate_hz = static_cast<double>(rate_hz_),
                       .offsets_db = offsets_db_.data(),
                       .full_scales = full_scales_.data(),
                       .out = out});
}

}  // namespace spectrad
