#pragma once

// A node's `_status`, as far as the monitor reads it.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "daemon/reading/description.hpp"

namespace spectrad::monitor {

struct Report {
    struct Model {
        double load;
        double skipped_s;
        double failed_steps;
    };

    std::string text;  ///< All of it, as JSON.
    std::string state;
    std::string trouble;
    std::map<std::string, int> warnings;  ///< How many there are of each kind.
    std::string backend;
    double interval_s = 1;
    std::map<std::string, double> figures;  ///< By dotted path, such as `counters.overruns`.
    std::vector<double> peaks_dbfs;
    std::vector<std::size_t> silent_channels;
    bool is_reload_rejected = false;
    std::map<std::string, Description> streams;
    std::map<std::string, Model> models;
};

/// Throws std::exception if a field has the wrong type, or passes one of the daemon's own limits.
Report read_report(const Message& status);

}  // namespace spectrad::monitor
