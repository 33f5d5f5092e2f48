#include "daemon/sinks/zmq/publisher.hpp"

#include <algorithm>

#include "daemon/common/digest.hpp"
#include "daemon/common/log.hpp"
#include "daemon/sinks/zmq/budget.hpp"
#include "daemon/sinks/zmq/gnuradio.hpp"

namespace spectrad {

Publisher::Publisher() : run_(random_token()) {}

void Publisher::configure(const PublishSettings& settings, const std::vector<StreamInfo>& streams, int batch_samples) {
    if (endpoints_.empty()) make_room_for_endpoints(settings);
    node_ = settings.node;
    status_prefix_ = topic_prefix(status_topic, node_);
    is_patient_ = settings.is_patient;

    for (const StreamInfo& stream : streams) {
        Topic& topic = topics_[stream.name];
        if (topic.stream) warn_of_new_items(*topic.stream, stream);
        topic.stream = std::make_shared<StreamInfo>(stream);
    }
    streams_ = streams;

    const QueueSize queue = publish_budget(settings, streams, batch_samples).queue;
    for (const EndpointSettings& wanted : settings.endpoints) {
        const auto open = std::find_if(endpoints_.begin(), endpoints_.end(), [&](const Endpoint& endpoint) {
            return endpoint.address().text() == wanted.address.text();
        });
        if (open != endpoints_.end()) {
            open->reconfigure(wanted, queue);
        } else {
            endpoints_.emplace_back(wanted, queue);
        }
    }
}

bool Publisher::resize_queues() {
    bool must_reconnect = false;
    for (Endpoint& endpoint : endpoints_) must_reconnect = endpoint.resize_queue() || must_reconnect;
    return must_reconnect;
}

void Publisher::warn_of_new_items(const StreamInfo& before, const StreamInfo& stream) const {
    for (const Endpoint& endpoint : endpoints_) {
        if (!endpoint.gnuradio() || !endpoint.carries(stream)) continue;
        const bool has_tags = endpoint.gnuradio()->has_tags;
        const std::string settings = gnuradio_block_settings(stream, has_tags);
        if (settings == gnuradio_block_settings(before, has_tags)) continue;
        log::warn("the items on {} have changed; restart GNU Radio's flow graph with {}", endpoint.address().text(),
                  settings);
    }
}

void Publisher::take(const Record& record) {
    const StreamInfo& stream = *record.stream;
    if (!stream.is_published) return;
    Topic& topic = topics_[stream.name];
    if (topic.stream != record.stream || stream.is_on_clock) {
        topic = {record.stream, topic_prefix(stream.name, node_), members_of(constant_fields(stream, record.hop))};
    }
    zmq::message_t message;
    for (Endpoint& endpoint : endpoints_) {
        if (!endpoint.wants(stream, topic.prefix)) continue;
        if (const auto& gnuradio = endpoint.gnuradio()) {
            zmq::message_t items = encode_for_gnuradio(record, gnuradio->has_tags);
            endpoint.send(items, is_patient_);
            continue;
        }
        if (message.empty()) {
            message = encode_message(topic.prefix, header_fields(record, run_, topic.constants), record.values,
                                     record.bytes());
        }
        endpoint.send(message, is_patient_);
    }
}

void Publisher::publish_status(const Json& fields) {
    for (Endpoint& endpoint : endpoints_) send_status(endpoint, fields);
}

void Publisher::send_status(Endpoint& endpoint, Json fields) {
    if (endpoint.gnuradio()) return;
    for (const StreamInfo& stream : streams_) {
        const std::string& name = stream.name;
        if (!endpoint.carries(stream) && fields.contains("streams") && fields["streams"].contains(name)) {
            fields["streams"][name]["carried"] = false;
        }
    }
    const std::string identity = members_of({{"run", run_}, {"seq", endpoint.take_status_seq()}});
    zmq::message_t message = encode_message(status_prefix_, identity + "," + members_of(fields), nullptr, 0);
    endpoint.send(message, is_patient_);
}

void Publisher::tend(const Status& status) {
    for (Endpoint& endpoint : endpoints_) {
        if (endpoint.tend(status_prefix_)) send_status(endpoint, status());
    }
}

std::vector<std::string> Publisher::troubles() const {
    std::vector<std::string> troubles;
    for (const Endpoint& endpoint : endpoints_) {
        if (!endpoint.trouble().empty()) troubles.push_back(endpoint.trouble());
    }
    return troubles;
}

bool Publisher::has_subscriber() const {
    for (const StreamInfo& stream : streams_) {
        const auto wants = [&](const Endpoint& endpoint) {
            return endpoint.wants(stream, topic_prefix(stream.name, node_));
        };
        if (std::any_of(endpoints_.begin(), endpoints_.end(), wants)) return true;
    }
    return false;
}

void Publisher::close(const std::function<bool()>& is_in_a_hurry) {
    constexpr int step_ms = 10;
    int waited_ms = 0;
    for (Endpoint& endpoint : endpoints_) {
        for (; is_patient_ && !is_in_a_hurry() && endpoint.is_awaited(waited_ms); waited_ms += step_ms) {
            sleep_ms(step_ms);
        }
        endpoint.close();
    }
    endpoints_.clear();  // Only now, so that they all linger at once.
}

}  // namespace spectrad
