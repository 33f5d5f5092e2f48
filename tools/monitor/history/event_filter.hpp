#pragma once

#include <optional>
#include <string>

#include "daemon/common/clock.hpp"
#include "daemon/reading/table.hpp"
#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// Passes the events that have a request's `label` and `channel`, and reach its `least_peak` and `least_s`.
class EventFilter {
public:
    explicit EventFilter(const Request& request)
        : label_(request.text("label")),
          channel_(request.whole_number("channel")),
          least_peak_(request.number("least_peak")),
          least_s_(request.number("least_s").value_or(0)) {}

    bool passes(const TimedEvent& event) const {
        return (label_.empty() || event.label == label_) &&
               (!channel_ || static_cast<std::uint64_t>(event.channel) == *channel_) &&
               (!least_peak_ || event.peak >= static_cast<float>(*least_peak_)) &&
               to_seconds(event.end_ns - event.start_ns) >= least_s_;
    }

private:
    std::string label_;
    std::optional<std::uint64_t> channel_;
    std::optional<double> least_peak_;
    double least_s_;
};

}  // namespace spectrad::monitor
