#include "daemon/sinks/description.hpp"

#include <cmath>
#include <utility>

namespace spectrad {
namespace {

/// Without a fraction if it has none, so that a channel's number can be used as an index.
Json axis_number(double value) {
    return value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json describe_axis(const Axis& axis) {
    Json fields{{"name", axis.name}};
    if (!axis.unit.empty()) fields["unit"] = axis.unit;
    if (axis.is_even()) fields.update({{"first", axis_number(axis.first)}, {"step", axis_number(axis.step)}});
    for (const double value : axis.values) fields["values"].push_back(axis_number(value));
    if (!axis.labels.empty()) fields["labels"] = axis.labels;
    if (!axis.units.empty()) fields["units"] = axis.units;
    if (!axis.scale.empty()) fields["scale"] = axis.scale;
    return fields;
}

/// Version 1 gives some axes under names of their own too.
void add_released_axes(Json& description, const StreamInfo& stream) {
    for (const auto& [name, key] :
         {std::pair{"frequency", "centers_hz"}, {"azimuth", "azimuths_deg"}, {"elevation", "elevations_deg"}}) {
        const Axis* axis = stream.axis(name);
        if (axis != nullptr && !axis->values.empty()) description[key] = axis->values;
    }
    if (const Axis* axis = stream.axis("template")) description["templates"] = axis->labels;
}

}  // namespace

const char* dtype_of(const StreamInfo& stream) {
    if (stream.is_half) return "<f2";
    return stream.is_complex ? "<c8" : "<f4";
}

Json constant_fields(const StreamInfo& stream, std::int64_t hop) {
    Json fields{{"revision", stream.revision},
                {"dtype", dtype_of(stream)},
                {"unit", stream.unit},
                {"rate_hz", stream.rate_hz},
                {"hop", hop},
                {"span", stream.span - stream.hop + hop}};
    if (const Axis* axis = stream.axis("frequency"); axis != nullptr && axis->is_even()) {
        fields.update({{"first_hz", axis->first}, {"bin_hz", axis->step}});
    }
    if (!stream.weighting.empty()) fields["weighting"] = stream.weighting;
    if (!stream.axes.back().units.empty()) fields["units"] = stream.axes.back().units;
    if (stream.is_on_clock) fields["align"] = "clock";
    for (const auto& [key, figure] : stream.header_figures) fields[key] = figure;
    return fields;
}

Json describe_stream(const StreamInfo& stream) {
    Json description{{"type", stream.type},         {"port", name_of(stream.port)},
                     {"channels", stream.channels}, {"input_channels", stream.input_channels},
                     {"mixed", stream.is_mixed},    {"frame_shape", stream.frame_shape()},
                     {"axes", Json::array()},       {"columns", Json::array()}};
    for (const Axis& axis : stream.axes) description["axes"].push_back(describe_axis(axis));
    for (const Column& column : stream.columns) description["columns"].push_back(column.name);
    for (const Combine way : stream.combine) description["combine"].push_back(name_of(way));
    add_released_axes(description, stream);
    for (const auto& [key, list] : stream.description_lists) description[key] = list;
    description.update(constant_fields(stream, stream.hop));
    return description;
}

}  // namespace spectrad
