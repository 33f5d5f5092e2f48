#include "daemon/reading/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "daemon/common/text.hpp"
#include "daemon/reading/released.hpp"
#include "daemon/reading/sources.hpp"

namespace spectrad {
namespace {

constexpr std::size_t most_planes = 1 << 16;
constexpr std::size_t most_bins = 1 << 23;

Axis read_axis(const Json& fields, std::size_t size) {
    if (size < 1 || size > most_bins) throw std::runtime_error("a stream's frame_shape is past the limits");
    Axis axis = Axis::even(fields.at("name"), static_cast<int>(size), fields.value("first", 0.0),
                           fields.value("step", 1.0), fields.value("unit", ""));
    axis.values = fields.value("values", axis.values);
    axis.labels = fields.value("labels", axis.labels);
    axis.units = fields.value("units", axis.units);
    axis.scale = fields.value("scale", "");
    for (const std::size_t listed : {axis.values.size(), axis.labels.size(), axis.units.size()}) {
        if (listed != 0 && listed != size) throw std::runtime_error("a stream's axis does not fit its frame_shape");
    }
    return axis;
}

bool runs_along(const Axis& last, std::size_t axes) {
    if (last.name == "frequency" || last.name == "azimuth") return true;
    return axes > 1 && last.labels.empty() && last.name != "shift" && last.name != "channel";
}

bool holds_sources(const Description& stream) {
    return stream.has_axes({"source", "field"}) && !stream.is_complex &&
           stream.axes.back().labels == SourceSlot::labels();
}

bool is_image(const Description& stream) {
    const auto rises = [](const Axis& axis) { return axis.is_even() && axis.step > 0; };
    return stream.has_axes({"y", "x"}) && !stream.is_complex && starts_with(stream.unit, "dB") &&
           std::all_of(stream.axes.begin(), stream.axes.end(), rises);
}

bool holds_classes(const Description& stream) {
    const Axis& last = stream.axes.back();
    return stream.has_axes({"channel", "class"}) && !stream.is_complex && (!last.labels.empty() || last.size <= 8);
}

/// Such as 4000 for 3981 Hz. Bands that are no thirds of an octave keep three digits.
std::string nominal_frequency(double hz) {
    constexpr std::array<double, 10> thirds{1, 1.25, 1.6, 2, 2.5, 3.15, 4, 5, 6.3, 8};
    const double decade = std::pow(10, std::floor(std::log10(hz) + 1e-9));
    const double third = 10 * std::log10(hz / decade);
    const bool is_third = std::abs(third - std::round(third)) < 1e-3 && third < 9.5;
    return fmt::format("{:.10g}",
                       decade * (is_third ? thirds.at(std::lround(third)) : std::round(100 * hz / decade) / 100));
}

}  // namespace

bool Description::has_axes(const std::vector<std::string>& names) const {
    const auto is_named = [](const Axis& each, const std::string& name) { return each.name == name; };
    return std::equal(axes.begin(), axes.end(), names.begin(), names.end(), is_named);
}

bool Description::describes(const Message& message) const {
    return message.revision == revision && message.is_complex == is_complex &&
           message.values.size() == static_cast<std::size_t>(message.shape.front()) * frame_floats();
}

Description read_description(Json fields) {
    if (!fields.contains("axes")) add_axes_of_version_1(fields);
    Description stream;
    stream.text = to_text(fields);
    stream.type = fields.value("type", "");
    stream.unit = fields.value("unit", "");
    stream.weighting = fields.value("weighting", "");
    stream.revision = fields.value("revision", std::int64_t{0});
    stream.is_half = fields.value("dtype", "") == "<f2";
    stream.is_complex = fields.value("dtype", "") == "<c8";
    stream.rate_hz = std::max(fields.value("rate_hz", 1.0), 1.0);
    stream.frame_s = fields.value("hop", 1.0) / stream.rate_hz;
    stream.combine = fields.value("combine", stream.combine);
    stream.has_events = fields.value("port", "") == "events";
    stream.columns = fields.value("columns", stream.columns);

    const auto shape = fields.at("frame_shape").get<std::vector<std::size_t>>();
    if (shape.empty() || fields["axes"].size() != shape.size()) throw std::runtime_error("a stream has too few axes");
    for (std::size_t index = 0; index < shape.size(); ++index) {
        stream.axes.push_back(read_axis(fields["axes"].at(index), shape[index]));
        stream.planes *= std::exchange(stream.bins, shape[index]);
        if (stream.planes > most_planes) throw std::runtime_error("a stream's frame_shape is past the limits");
    }
    if (runs_along(stream.axes.back(), shape.size())) stream.look = Description::Look::rows;
    if (holds_sources(stream)) stream.look = Description::Look::sources;
    if (holds_classes(stream)) stream.look = Description::Look::classes;
    if (is_image(stream)) stream.look = Description::Look::image;
    if (fields.value("port", "") == "audio") stream.look = Description::Look::waveform;
    if (shape.size() == 1 && stream.look != Description::Look::rows) std::swap(stream.planes, stream.bins);
    if (stream.planes > most_planes) throw std::runtime_error("a stream's frame_shape is past the limits");
    return stream;
}

double place_on(const Axis& axis, std::size_t index) {
    const double value = axis.at(index);
    return axis.is_even() && std::abs(value) < 1e-9 * std::abs(axis.step) ? 0 : value;
}

std::string place_name(const Axis& axis, std::size_t index) {
    if (!axis.labels.empty()) return axis.labels[index];
    const double value = place_on(axis, index);
    return axis.scale == "log" && value > 0 ? nominal_frequency(value) : fmt::format("{:.10g}", value);
}

std::string place_name(const std::vector<Axis>& axes, std::size_t index) {
    std::string name;
    for (auto axis = axes.rbegin(); axis != axes.rend(); index /= axis->size, ++axis) {
        const bool is_named = axis->name == "source" || axis->name == "y" || axis->name == "x";
        name.insert(0, (is_named ? axis->name : "") + place_name(*axis, index % axis->size) +
                           (axis == axes.rbegin() ? "" : "_"));
    }
    return name;
}

}  // namespace spectrad
