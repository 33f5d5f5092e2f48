#pragma once

// Receives what spectrad publishes. docs/cpp-subscriber.md is its manual, and docs/wire-format.md explains each field.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spectrad {

struct Message {
    std::string stream;  ///< Its topic, which may be `_status`.
    std::string node;
    std::string run;
    std::uint64_t seq = 0;
    std::string header;  ///< The whole JSON object, without its padding.

    // From the header of a data message, and zero or empty in any other.
    std::int64_t revision = 0;
    bool is_complex = false;
    std::vector<std::int64_t> shape;  ///< At least two axes, of which the first is frames.
    std::string unit;
    std::int64_t rate_hz = 0;
    std::int64_t first_sample = 0;
    std::int64_t hop = 0;
    std::int64_t span = 0;
    std::int64_t time_ns = 0;
    std::int64_t mono_ns = 0;
    std::int64_t lost_samples = 0;
    std::int64_t lost_total = 0;
    std::int64_t clipped_total = 0;
    double first_hz = 0;  ///< Spectra only.
    double bin_hz = 0;    ///< Spectra only.

    std::vector<float> values;  ///< Row-major, and in pairs if complex. They always fit `shape`. Halves are widened.

    /// Messages of this node and stream that this subscriber missed just before. 0 in the first after subscribing, and
    /// in the first of a run.
    std::uint64_t missed = 0;
    /// The node's run has changed since the previous message of this stream.
    bool restarted = false;
    /// When it came out of the socket, on this machine's CLOCK_MONOTONIC.
    std::int64_t arrived_ns = 0;

    bool is_data() const { return !stream.empty() && stream.front() != '_'; }
};

struct SubscriberOptions {
    /// Keeps only the newest message of each node and stream, for a reader that is slower than the streams.
    bool newest_only = false;
    /// For CURVE, give both: this subscriber's .key_secret file, and the .key file of what it connects to.
    std::string key_file{};
    std::string server_key_file{};
    /// How many messages may wait for `receive`, for each endpoint.
    int queue_messages = 1000;
};

/// Connects in the background, and again after a restart or a refused key. It receives nothing until it subscribes.
/// For one thread at a time. Every failure is a std::runtime_error.
class __attribute__((visibility("default"))) Subscriber {
public:
    /// `endpoint` is tcp://HOST:PORT or ipc://PATH. Nothing need be listening there yet.
    explicit Subscriber(const std::string& endpoint, const SubscriberOptions& options = {});
    Subscriber(Subscriber&& other) noexcept;
    Subscriber& operator=(Subscriber&& other) noexcept;
    ~Subscriber();

    /// Receives from there too, with the same options and subscriptions.
    void connect(const std::string& another_endpoint);

    /// An empty `stream` means all, `_status` among them, and an empty `node` any. Saying it twice changes nothing.
    void subscribe(const std::string& stream, const std::string& node = {});

    /// Undoes the `subscribe` that had the same arguments, if there was one.
    void unsubscribe(const std::string& stream, const std::string& node = {});

    /// Empty if nothing comes in time, or perhaps sooner if a signal does. A negative timeout has no end.
    /// Throws if what comes is not a spectrad message, and can then be called again.
    std::optional<Message> receive(int timeout_ms);

    /// That which the latest message came from, as it was given. Empty before the first.
    std::string last_endpoint() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace spectrad
