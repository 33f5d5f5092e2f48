#pragma once

// The fleet in words, for a health check and for the page.

#include "tools/monitor/exchange.hpp"
#include "tools/monitor/fleet.hpp"

namespace spectrad::monitor {

/// With `minds_input`, an input of zeros or one that clips fails it too.
Response health_of(const Roll& roll, bool minds_input);

/// Every node in brief, and the status of one.
Response overview_of(const Roll& roll, const std::string& chosen_node, bool has_history);

}  // namespace spectrad::monitor
