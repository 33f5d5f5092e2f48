#include "tools/monitor/readings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/common/clock.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::int64_t period_ns = 10 * ns_per_s;
constexpr double max_floats_per_s = 16384;
constexpr std::size_t max_gauges = 1024;

Message last_frame_of(Message message, std::size_t frame_floats) {
    // Unsigned, so that the arithmetic is defined whatever a header holds.
    const auto later = [](std::int64_t& value, std::uint64_t by) {
        value = static_cast<std::int64_t>(static_cast<std::uint64_t>(value) + by);
    };
    const auto samples = static_cast<std::uint64_t>(std::exchange(message.shape.front(), 1) - 1) *
                         static_cast<std::uint64_t>(message.hop);
    const auto rate_hz = static_cast<std::uint64_t>(message.rate_hz);
    later(message.first_sample, samples);
    later(message.time_ns, samples * std::uint64_t{ns_per_s} / rate_hz);
    message.values =
        std::vector<float>(message.values.end() - static_cast<std::ptrdiff_t>(frame_floats), message.values.end());
    message.header = std::string{};
    return message;
}

}  // namespace

Gauges gauges_of(const Description& stream) {
    if (stream.has_events) return Gauges::values;
    const auto floats = static_cast<double>(stream.frame_floats());
    const double most_floats = max_floats_per_s * std::min(stream.frame_s, 1.0);
    if (stream.look == Description::Look::classes) return floats > 64 * most_floats ? Gauges::none : Gauges::classes;
    if (stream.is_complex || floats > most_floats) return Gauges::none;
    const Axis& first = stream.axes.front();
    const Axis& last = stream.axes.back();
    if (stream.has_axes({"elevation", "azimuth"}))
        return first.is_even() || last.is_even() ? Gauges::none : Gauges::direction;
    if (stream.has_axes({"template", "shift"})) return first.labels.empty() ? Gauges::none : Gauges::scores;
    if (stream.look == Description::Look::image) return Gauges::image;
    if (stream.look == Description::Look::waveform || stream.frame_floats() > max_gauges * (last.units.empty() ? 1 : 4))
        return Gauges::none;
    if (stream.has_axes({"channel", "frequency"}) && last.scale == "log" && !last.is_even()) return Gauges::bands;
    if (stream.look == Description::Look::sources) return Gauges::sources;
    if (stream.look == Description::Look::rows) return Gauges::none;
    return stream.has_axes({"channel"}) && starts_with(stream.unit, "dB") ? Gauges::levels : Gauges::values;
}

void Readings::take(const Description& stream, const Message& message, std::int64_t now_ns) {
    ++messages;
    if (stream.has_events) {
        const std::optional<ToldEvent> event = read_event(Json::parse(message.header));
        events += event && !event->has_ended ? 1 : 0;
        if (event && (!newest_event || event->start_ns >= newest_event->start_ns)) newest_event = event;
    }
    missed_messages += message.missed;
    lost_s += static_cast<double>(message.lost_samples) / static_cast<double>(message.rate_hz);
    due_by_s_ = to_seconds(now_ns) + 5 + 3 * stream.frame_s * static_cast<double>(message.shape.front());
    if (description_ != stream.text) periods_ = {};
    description_ = stream.text;
    newest_ = last_frame_of(message, stream.frame_floats());

    const std::int64_t index = now_ns / period_ns;
    Period& period = periods_.at(index % periods_.size());
    const bool has_classes = stream.look == Description::Look::classes;
    if (period.index != index)
        period = {index, std::vector<float>(has_classes ? stream.bins : stream.planes, -INFINITY)};
    for (std::size_t at = 0; at < message.values.size(); ++at) {
        float& highest = period.highest[has_classes ? at % stream.bins : at / stream.bins % stream.planes];
        highest = std::max(highest, message.values[at]);
    }
}

const Message* Readings::newest(const Description& stream, std::int64_t now_ns) const {
    return description_ == stream.text && to_seconds(now_ns) <= due_by_s_ ? &newest_ : nullptr;
}

std::vector<float> Readings::latest(const Description& stream, std::int64_t now_ns) const {
    const Message* message = newest(stream, now_ns);
    return message != nullptr ? message->values : std::vector<float>{};
}

std::vector<float> Readings::highest(std::int64_t now_ns) const {
    // A stream that is gathered into long messages keeps its newest period.
    std::int64_t newest = 0;
    for (const Period& period : periods_) newest = std::max(newest, period.index);
    const std::int64_t oldest = std::min(newest, now_ns / period_ns - static_cast<std::int64_t>(periods_.size()) + 1);

    std::vector<float> result;
    for (const Period& period : periods_) {
        if (period.index < std::max<std::int64_t>(oldest, 0)) continue;
        result.resize(period.highest.size(), -INFINITY);
        for (std::size_t at = 0; at < result.size(); ++at) result[at] = std::max(result[at], period.highest[at]);
    }
    return result;
}

}  // namespace spectrad::monitor
