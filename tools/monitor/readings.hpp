#pragma once

#include <array>
#include <vector>

#include "daemon/reading/told_event.hpp"
#include "tools/monitor/report.hpp"

namespace spectrad::monitor {

/// The metrics that a stream's values become. That goes by its axes, and they must be few and slow.
enum class Gauges { none, levels, bands, direction, scores, sources, image, classes, values };
Gauges gauges_of(const Description& stream);

/// What has come of one such stream.
class Readings {
public:
    /// `stream` must describe the message.
    void take(const Description& stream, const Message& message, std::int64_t now_ns);

    /// The newest frame, as a message of its own. Null if it is overdue, or of another revision.
    const Message* newest(const Description& stream, std::int64_t now_ns) const;
    /// Its values, or none.
    std::vector<float> latest(const Description& stream, std::int64_t now_ns) const;

    /// Each plane's or class's highest value in the last 60 to 70 s, so that an event between two scrapes is not lost.
    std::vector<float> highest(std::int64_t now_ns) const;

    std::uint64_t messages = 0;
    std::uint64_t events = 0;
    std::uint64_t missed_messages = 0;
    double lost_s = 0;
    std::optional<ToldEvent> newest_event;

private:
    struct Period {
        std::int64_t index = -1;
        std::vector<float> highest;
    };

    std::string description_;
    Message newest_;
    std::array<Period, 7> periods_;
    double due_by_s_ = 0;
};

}  // namespace spectrad::monitor
