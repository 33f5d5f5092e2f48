#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/monitor/readings.hpp"

namespace spectrad::monitor {

/// One daemon, as it was last heard.
struct Voice {
    std::string endpoint;
    std::string run;
    std::string told_state;
    double interval_s = 1;
    std::int64_t heard_ns = 0;

    double age_s(std::int64_t now_ns) const;
    bool is_overdue(std::int64_t now_ns) const { return age_s(now_ns) > 5 * interval_s; }
    /// Its own, or `silent` if that is overdue and was not `stopped`.
    std::string state(std::int64_t now_ns) const;
    bool is_alive(std::int64_t now_ns) const { return !is_overdue(now_ns) && told_state != "stopped"; }
};

struct Trouble {
    /// A `fault` fails the health check, and one of the `input` only where that is asked for.
    enum class Kind { fault, input, warning };

    Kind kind;
    std::string words;
};

/// All that is known under one node's name.
struct Station : Voice {
    Report report;
    std::map<std::string, Readings> readings;  ///< Of the streams that feed metrics.
    std::uint64_t restarts = 0;
    std::size_t cost_bytes = 0;
    std::string replaced_run;            ///< If this is heard again, it belongs to another daemon of the same name.
    std::map<std::string, Voice> twins;  ///< Such daemons, by endpoint. Their frames are ignored.
    std::map<std::size_t, std::int64_t> clipped_ns;  ///< By channel, when it last reached full scale.

    bool is_running(std::int64_t now_ns) const { return state(now_ns) == "running"; }
    bool is_healthy(std::int64_t now_ns) const { return is_running(now_ns) && twins.empty(); }

    /// Makes this the node's voice, or else one of its twins. Says whether it is the first.
    bool hear(const Voice& voice);
    /// Of its own voice.
    void take(Report newest);

    /// The gravest first.
    std::vector<Trouble> troubles(std::int64_t now_ns) const;
};

}  // namespace spectrad::monitor
