#include "spectrad/subscriber.hpp"

#include "clients/cpp/newest.hpp"
#include "clients/cpp/sequences.hpp"

namespace spectrad {
namespace {

/// A program that uses the library cannot name ZeroMQ's own exception.
template <typename Action>
auto without_zmq_errors(const Action& action) {
    try {
        return action();
    } catch (const zmq::error_t& error) {
        const char* const remedy =
            error.num() == EMFILE ? "; raise `ulimit -n`, or join the nodes through a proxy" : "";
        throw std::runtime_error(std::string{"a subscriber's socket failed: "} + error.what() + remedy);
    }
}

}  // namespace

class __attribute__((visibility("hidden"))) Subscriber::Impl {
public:
    explicit Impl(const SubscriberOptions& options) : receiver(options) {
        if (options.newest_only) newest.emplace(receiver, options.queue_messages);
    }

    void change(const std::function<void()>& action) {
        without_zmq_errors([&] { newest ? newest->pause_for(action) : action(); });
    }

    Receiver receiver;
    std::optional<Newest> newest;
    Sequences sequences;
    std::vector<std::string> endpoints;
    std::optional<std::size_t> last_endpoint;
};

Subscriber::Subscriber(const std::string& endpoint, const SubscriberOptions& options)
    : impl_(without_zmq_errors([&] { return std::make_unique<Impl>(options); })) {
    connect(endpoint);
}

Subscriber::Subscriber(Subscriber&& other) noexcept = default;
Subscriber& Subscriber::operator=(Subscriber&& other) noexcept = default;
Subscriber::~Subscriber() = default;

void Subscriber::connect(const std::string& another_endpoint) {
    impl_->change([&] {
        if (impl_->receiver.connect(another_endpoint)) impl_->endpoints.push_back(another_endpoint);
    });
}

void Subscriber::subscribe(const std::string& stream, const std::string& node) {
    impl_->change([&] { impl_->receiver.subscribe({stream, node}); });
}

void Subscriber::unsubscribe(const std::string& stream, const std::string& node) {
    impl_->change([&] { impl_->receiver.unsubscribe({stream, node}); });
    impl_->sequences.keep_counting(impl_->receiver.subscriptions());
}

std::optional<Message> Subscriber::receive(int timeout_ms) {
    std::optional<Arrival> arrival = without_zmq_errors(
        [&] { return impl_->newest ? impl_->newest->take(timeout_ms) : impl_->receiver.receive(timeout_ms); });
    if (!arrival) return std::nullopt;
    impl_->sequences.follow(*arrival);
    impl_->last_endpoint = arrival->endpoint;
    return std::move(arrival->message);
}

std::string Subscriber::last_endpoint() const {
    const std::optional<std::size_t> last = impl_->last_endpoint;
    return last ? impl_->endpoints.at(*last) : "";
}

}  // namespace spectrad
