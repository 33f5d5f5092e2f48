#include "tools/monitor/feed.hpp"

#include "daemon/common/notice.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {

Feed::Feed(const std::vector<std::string>& endpoints, const SubscriberOptions& options, Consumer& consumer)
    : subscriber_(endpoints.at(0), options), consumer_(consumer) {
    for (std::size_t index = 1; index < endpoints.size(); ++index) subscriber_.connect(endpoints[index]);
    thread_ = std::thread{[this] { run(); }};
}

Feed::~Feed() {
    is_stopping_ = true;
    thread_.join();
}

void Feed::run() {
    constexpr int turn_ms = 50;
    Notice complaints;
    std::int64_t next_turn_ns = 0;
    while (!is_stopping_) {
        try {
            if (const std::int64_t now_ns = mono_now_ns(); now_ns >= next_turn_ns) {
                next_turn_ns = now_ns + turn_ms * ns_per_ms;
                follow(consumer_.wanted());
                complaints.tend();
            }
            if (const std::optional<Message> message = subscriber_.receive(turn_ms))
                consumer_.take(*message, subscriber_.last_endpoint());
        } catch (const std::exception& error) {
            ++refused_messages_;
            complaints.post(log::Level::warning, "ignored a message: " + printable(error.what()));
        }
    }
}

void Feed::follow(std::set<Topic> wanted) {
    for (const Topic& topic : topics_) {
        if (wanted.count(topic) == 0) subscriber_.unsubscribe(topic.stream, topic.node);
    }
    for (const Topic& topic : wanted) {
        if (topics_.count(topic) == 0) subscriber_.subscribe(topic.stream, topic.node);
    }
    topics_ = std::move(wanted);
}

}  // namespace spectrad::monitor
