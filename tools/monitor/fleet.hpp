#pragma once

#include <map>
#include <mutex>

#include "tools/monitor/feed.hpp"
#include "tools/monitor/station.hpp"

namespace spectrad::monitor {

struct Roll {
    std::map<std::string, Station> stations;  ///< By node name.
    std::set<std::string> unheard;            ///< Endpoints.
};

/// The latest word of every node. For any thread.
class Fleet : public Consumer {
public:
    explicit Fleet(const std::vector<std::string>& endpoints) : roll_{{}, {endpoints.begin(), endpoints.end()}} {}

    std::set<Topic> wanted() override;
    void take(const Message& message, const std::string& endpoint) override;

    /// Calls `reader` with the roll, which holds still until it returns.
    template <typename Reader>
    auto read(const Reader& reader) const {
        const std::scoped_lock lock{mutex_};
        return reader(roll_);
    }

private:
    void take_status(const Message& message, const std::string& endpoint);
    void forget_stopped_twins(const std::string& endpoint);
    void make_room(const std::string& node, std::size_t cost_bytes);

    mutable std::mutex mutex_;
    Roll roll_;
};

}  // namespace spectrad::monitor
