#pragma once

// What a page is told of a stream, live or stored.

#include <string>
#include <vector>

#include "tools/monitor/thinner.hpp"

namespace spectrad::monitor {

Json encode_layout(const Description& stream, const Thinner& thinner);
Json encode_event(const TimedEvent& event);

/// Columns on their way to a page: a line of JSON, then their values as float32.
struct EncodedColumns {
    Json header{{"columns", Json::array()}};
    std::string values{};

    /// Gives its entry in the header.
    Json& add(const Column& column);
    std::string text() const { return to_text(header) + "\n" + values; }
};

}  // namespace spectrad::monitor
