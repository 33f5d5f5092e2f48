#include "daemon/sinks/zmq/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "daemon/common/descriptors.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/sinks/description.hpp"
#include "daemon/sinks/zmq/doorman.hpp"

namespace spectrad {
namespace {

constexpr int min_queued_batches = 8;
/// More than a header with the longest names takes.
constexpr double header_bytes = 1024;
/// In JSON, with its comma.
constexpr std::size_t number_bytes = 25;

}  // namespace

std::optional<int> gathered_frames(const PublishSettings& settings, const StreamInfo& stream, int batch_samples) {
    const auto message_ms = settings.message_ms.find(stream.name);
    if (message_ms == settings.message_ms.end() || !stream.has_grid()) return std::nullopt;
    const auto frames = static_cast<int>(std::lround(message_ms->second / 1000 * stream.frames_per_second()));
    if (frames <= 1 || frames < stream.usual_frames(batch_samples)) return std::nullopt;
    return frames;
}

PublishBudget publish_budget(const PublishSettings& settings, const std::vector<StreamInfo>& streams,
                             int batch_samples) {
    PublishBudget budget;
    double largest_bytes = 0;
    // Each endpoint may have a warning in it.
    double status_bytes = (11 + static_cast<double>(settings.endpoints.size())) * header_bytes / 2;
    for (const StreamInfo& stream : streams) {
        const std::optional<int> gathered = gathered_frames(settings, stream, batch_samples);
        const double bytes = static_cast<double>(stream.frame_bytes() + number_bytes * stream.columns.size()) *
                             (stream.has_grid() ? gathered.value_or(stream.max_frames(batch_samples)) : 1);
        if (gathered) budget.gather_bytes += bytes;
        largest_bytes =
            std::max(largest_bytes, (stream.events ? 2 : 1) * header_bytes +
                                        static_cast<double>(number_bytes * stream.axes.back().units.size()) + bytes);
        status_bytes += static_cast<double>(stream.name.size() + to_text(describe_stream(stream)).size() + 32);
    }
    largest_bytes = std::max(largest_bytes, status_bytes);
    QueueSize& queue = budget.queue;
    queue.least_messages = min_queued_batches * (static_cast<int>(streams.size()) + 1);
    // A message that is half written has left the queue, and is still held.
    const int fitting = static_cast<int>(settings.queue_mb * bytes_per_mb / largest_bytes) - 1;
    queue.messages = std::max(queue.least_messages, fitting);
    queue.bytes = (queue.messages + 1) * largest_bytes;
    return budget;
}

int descriptors_of(const EndpointSettings& endpoint) {
    constexpr int context = 5;  // Its own mailbox, and a mailbox and a poller for each of its two threads.
    constexpr int socket = 1;
    if (endpoint.dials_out) return context + socket + 3;  // The connection, and a pair of sockets for its events.
    const int lock = endpoint.address.path().empty() ? 0 : 1;
    const int gate = endpoint.curve ? 1 : 0;
    return context + socket + 1 + lock + gate;
}

void make_room_for_endpoints(const PublishSettings& settings) {
    raise_descriptor_limit();
    // As many are allowed for what the rest of the daemon has open as are kept spare.
    int needed = 2 * spare_descriptors();
    for (const EndpointSettings& endpoint : settings.endpoints) {
        needed += descriptors_of(endpoint) + (endpoint.dials_out ? 1 : 2);  // Its reservation, and one subscriber.
    }
    if (needed <= descriptor_limit()) return;
    throw InputError(
        fmt::format("publish: {} endpoints need {} open files, and the limit is {}; raise `ulimit -Hn`, or the "
                    "service's LimitNOFILE, or remove some endpoints",
                    settings.endpoints.size(), needed, descriptor_limit()));
}

}  // namespace spectrad
