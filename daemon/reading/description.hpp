#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dsp/schema/axes.hpp"
#include "protocol/decode.hpp"

namespace spectrad {

/// One stream of any daemon, as its `_status` describes it. A frame is taken as `planes` rows of `bins` values.
struct Description {
    /// How its frames are best shown.
    enum class Look {
        waveform,  ///< Audio.
        rows,      ///< Along the last axis, such as frequency.
        lanes,     ///< A line over time for each value.
        sources,   ///< A SourceSlot in each plane.
        image,     ///< Decibels on an even grid, with a plane for each y.
        classes,   ///< Scores that have names, or are few, with a plane for each channel.
    };

    std::string text;  ///< All of it, as JSON, with axes even if the daemon gave none.
    std::string type;  ///< Only to be shown.
    std::string unit;
    std::string weighting;  ///< Empty if it has none.
    std::int64_t revision = 0;
    bool is_complex = false;
    bool is_half = false;
    double rate_hz = 1;
    double frame_s = 1;
    std::vector<Axis> axes;
    std::vector<std::string> columns;
    std::vector<std::string> combine;  ///< For each place on the last axis, for all, or for none.
    bool has_events = false;
    Look look = Look::lanes;
    std::size_t planes = 1;
    std::size_t bins = 1;

    const Axis* axis(const std::string& name) const { return find_axis(axes, name); }
    /// Whether these are its axes, in this order.
    bool has_axes(const std::vector<std::string>& names) const;
    std::size_t frame_floats() const { return planes * bins * (is_complex ? 2 : 1); }

    /// Of one of a frame's values.
    const std::string& unit_at(std::size_t index) const {
        const std::vector<std::string>& units = axes.back().units;
        return units.empty() ? unit : units[index % units.size()];
    }

    /// Around a reload, a message can be newer or older than the status.
    bool describes(const Message& message) const;
};

/// Throws std::exception if a field has the wrong type, or passes one of the daemon's own limits.
Description read_description(Json fields);

/// As Axis::at, but exactly 0 where the steps of an even axis miss that by rounding.
double place_on(const Axis& axis, std::size_t index);

/// What a place on an axis is called: its label, or its value. A band's is its nominal frequency.
std::string place_name(const Axis& axis, std::size_t index);

/// The same for a value among those that some axes span, with `_` between them. A source and a coordinate follow
/// the name of their axis, as in `source0_id` and `y-0.5_x0.25`.
std::string place_name(const std::vector<Axis>& axes, std::size_t index);

}  // namespace spectrad
