#include "daemon/store/summary.hpp"

#include <algorithm>
#include <cmath>

#include "daemon/reading/sources.hpp"

namespace spectrad::storage {

bool is_summarised(double frame_s, std::size_t frame_floats, std::int64_t grain_ns) {
    constexpr double least_frames = 30;
    constexpr std::size_t most_floats = 1 << 18;  // Which bounds the writer's memory.
    return to_seconds(grain_ns) >= least_frames * frame_s && frame_floats <= most_floats;
}

std::int64_t interval_of(TimeSpan time, std::int64_t grain_ns) {
    const std::int64_t middle_ns = time.start_ns + (time.end_ns - time.start_ns) / 2;
    return middle_ns / grain_ns - (middle_ns % grain_ns < 0 ? 1 : 0);
}

Summary::Summary(const Description& stream)
    : totals_(stream.frame_floats()), combined_(totals_.size()), highest_(totals_.size()) {
    const bool differ = stream.combine.size() > 1 || !stream.axes.back().units.empty();
    for (int index = 0; index < (differ ? stream.axes.back().size : 1); ++index)
        rules_.push_back(combine_rule(stream, index));
    if (stream.look == Description::Look::waveform) rules_ = {{Combine::lowest, {}, stream.unit}};
    if (stream.look == Description::Look::sources) group_floats_ = SourceSlot::floats;
    if (stream.is_complex) group_floats_ = 2;
}

void Summary::add_frame(TimeSpan time, float coverage, bool is_clipped, const float* values) {
    add({time, coverage * static_cast<double>(time.end_ns - time.start_ns), is_clipped, values, values});
}

void Summary::add(const Part& part) {
    if (!(part.heard_ns > 0)) return;
    if (is_empty()) {
        time_ = part.time;
        is_clipped_ = false;
        std::fill(totals_.begin(), totals_.end(), 0);
        std::copy_n(part.combined, combined_.size(), combined_.begin());
        std::copy_n(part.highest, highest_.size(), highest_.begin());
    }
    time_ = {std::min(time_.start_ns, part.time.start_ns), std::max(time_.end_ns, part.time.end_ns)};
    heard_ns_ += part.heard_ns;
    is_clipped_ = is_clipped_ || part.is_clipped;
    if (group_floats_ > 1) return keep_strongest(part.highest);
    add_values(part);
}

void Summary::add_values(const Part& part) {
    for (std::size_t first = 0; first < rules_.size(); ++first) {
        const CombineRule& rule = rules_[first];
        const double weight = rule.way == Combine::mean ? part.heard_ns : 1;
        for (std::size_t at = first; at < totals_.size(); at += rules_.size()) {
            const float value = part.combined[at];
            if (std::isnan(value)) continue;
            if (!(highest_[at] >= part.highest[at])) highest_[at] = part.highest[at];
            if (rule.way == Combine::lowest && !(combined_[at] <= value)) combined_[at] = value;
            if (rule.adds_energy()) totals_[at] += weight * rule.energy_of(value);
        }
    }
}

void Summary::keep_strongest(const float* values) {
    const auto strength = [this](const float* group) {
        if (group_floats_ == 2) return double{group[0]} * group[0] + double{group[1]} * group[1];
        const SourceSlot source = SourceSlot::at(group, 0);
        return source.is_taken() ? source.activity : -1.0;
    };
    for (std::size_t at = 0; at < highest_.size(); at += group_floats_) {
        if (strength(values + at) > strength(&highest_[at])) std::copy_n(values + at, group_floats_, &highest_[at]);
    }
}

Summary::Part Summary::result() {
    for (std::size_t first = 0; first < rules_.size(); ++first) {
        const CombineRule& rule = rules_[first];
        const double share = rule.way == Combine::mean ? 1 / heard_ns_ : 1;
        for (std::size_t at = first; rule.way != Combine::lowest && at < totals_.size(); at += rules_.size()) {
            const bool has_energy = rule.adds_energy() && !std::isnan(totals_[at]) && !std::isnan(highest_[at]);
            combined_[at] = has_energy ? static_cast<float>(rule.value_of(share * totals_[at])) : highest_[at];
        }
    }
    return {time_, heard_ns_, is_clipped_, combined_.data(), highest_.data()};
}

}  // namespace spectrad::storage
