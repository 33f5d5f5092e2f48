#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "daemon/common/clock.hpp"
#include "daemon/reading/combining.hpp"
#include "dsp/schema/local_time.hpp"

namespace spectrad::storage {

/// The lengths of the intervals that a store summarises. With them an hour, a day and a month each have up to 1500.
constexpr std::array<std::int64_t, 3> grains_ns{5 * ns_per_s, 60 * ns_per_s, 1800 * ns_per_s};

/// Whether a stream's frames are summarised at this grain. Few frames are quick to read, and not worth the space.
bool is_summarised(double frame_s, std::size_t frame_floats, std::int64_t grain_ns);

/// A frame belongs to the interval that holds its middle. Intervals are counted from 1970, in UTC.
std::int64_t interval_of(TimeSpan time, std::int64_t grain_ns);

/// Any number of a stream's frames, as two.
class Summary {
public:
    /// One frame, or what a summary has made of several.
    struct Part {
        TimeSpan time;
        double heard_ns;
        bool is_clipped;
        /// Each value by its CombineRule, or its highest if it has none. Of audio, the lowest. A complex value is the
        /// strongest, and a source's fields are those of the frame in which it was most active.
        const float* combined;
        const float* highest;
    };

    explicit Summary(const Description& stream);

    bool is_empty() const { return heard_ns_ == 0; }
    /// They repeat along a frame.
    const std::vector<CombineRule>& rules() const { return rules_; }
    std::size_t frame_floats() const { return totals_.size(); }

    void add(const Part& part);
    void add_frame(TimeSpan time, float coverage, bool is_clipped, const float* values);
    void clear() { heard_ns_ = 0; }

    /// It must not be empty. The values last until the next call.
    Part result();

private:
    void add_values(const Part& part);
    void keep_strongest(const float* values);

    std::vector<CombineRule> rules_;
    std::size_t group_floats_ = 1;  ///< So many are kept together.
    TimeSpan time_;
    double heard_ns_ = 0;
    bool is_clipped_ = false;
    std::vector<double> totals_;
    std::vector<float> combined_;
    std::vector<float> highest_;
};

}  // namespace spectrad::storage
