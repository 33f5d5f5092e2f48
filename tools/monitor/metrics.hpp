#pragma once

#include "tools/monitor/fleet.hpp"

namespace spectrad::monitor {

/// Prometheus's text format, version 0.0.4.
std::string metrics_text(const Roll& roll, std::size_t views, std::uint64_t refused_messages);

}  // namespace spectrad::monitor
