#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "tools/monitor/feed.hpp"
#include "tools/monitor/thinner.hpp"

namespace spectrad::monitor {

/// What a browser asks for. `view` and `after` are from the previous answer, if there was one.
struct ViewRequest {
    Topic topic;
    std::optional<std::size_t> plane;  ///< Empty for the highest of all.
    std::uint64_t view = 0;
    std::uint64_t after = 0;
};

/// What the fleet knows of a stream.
struct ViewSource {
    Description stream;
    std::optional<Message> newest{};    ///< Of a slow stream, so that a new view need not wait for the next.
    std::set<std::string> twin_runs{};  ///< Of other daemons with the node's name.
};

/// The newest columns of whatever browsers are looking at. Those that look at the same share them, and nothing is kept
/// for any one browser, so one that stalls costs nothing. For any thread, but for `take`, which is the feed's.
class Views : public Consumer {
public:
    static constexpr std::size_t max_views = 32;

    Views();

    std::set<Topic> wanted() override;
    void take(const Message& message, const std::string& endpoint) override;

    /// Opens the view or keeps it open, and returns its new columns: a line of JSON, then their values as float32.
    /// Empty if it would be a view too many.
    std::optional<std::string> poll(const ViewRequest& request, ViewSource source);

    std::size_t size() const;

private:
    struct View {
        View(std::uint64_t number, const Description& description, std::optional<std::size_t> plane)
            : id(number), stream(description), thinner(stream, plane) {}

        void add(std::vector<Column> more, const Message& message);
        std::string encode(const ViewRequest& request) const;

        const std::uint64_t id;
        const Description stream;
        Thinner thinner;  ///< Only the feed changes it, outside the lock. The rest is under it.
        std::deque<Column> columns;
        std::set<std::string> twin_runs;
        std::uint64_t made = 0;
        double message_s = 0;
        std::int64_t polled_ns = 0;
    };

    mutable std::mutex mutex_;
    std::map<std::pair<Topic, std::optional<std::size_t>>, std::shared_ptr<View>> views_;
    std::uint64_t next_id_;
};

}  // namespace spectrad::monitor
