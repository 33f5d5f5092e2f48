#include "daemon/sinks/mqtt/dialler.hpp"

#include <algorithm>
#include <thread>

#include "daemon/common/clock.hpp"
#include "daemon/common/future.hpp"

namespace spectrad {

std::unique_ptr<MqttConnection> MqttDialler::poll() {
    constexpr std::int64_t longest_pause_ns = 5 * ns_per_s;
    constexpr std::size_t most_tries = 32;  // The kernel gives one up after about two minutes.
    const auto ended = std::find_if(tries_.begin(), tries_.end(), [](const auto& each) { return is_ready(each); });
    if (ended != tries_.end()) {
        auto result = std::move(*ended);
        tries_.erase(ended);
        std::unique_ptr<MqttConnection> connection = result.get();
        tries_.clear();
        pause_ns_ = ns_per_s;
        return connection;
    }
    const bool is_unanswered = !tries_.empty();
    if (mono_now_ns() - began_ns_ < (is_unanswered ? longest_pause_ns : pause_ns_) || tries_.size() >= most_tries)
        return nullptr;
    began_ns_ = mono_now_ns();
    pause_ns_ = std::clamp(2 * pause_ns_, ns_per_s / 2, longest_pause_ns);
    std::packaged_task<std::unique_ptr<MqttConnection>()> attempt{
        [settings = settings_, id = client_id_, will = will_] {
            return std::make_unique<MqttConnection>(settings, id, will);
        }};
    auto result = attempt.get_future();
    std::thread{std::move(attempt)}.detach();
    tries_.push_back(std::move(result));
    if (is_unanswered) throw std::runtime_error("it does not answer");
    return nullptr;
}

}  // namespace spectrad
