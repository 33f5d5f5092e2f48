#include "daemon/sinks/mqtt/connection.hpp"

#include <fmt/core.h>
#include <mosquitto.h>

#include <mutex>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "protocol/text_file.hpp"

namespace spectrad {
namespace {

/// A broker that has gone silent is left after twice this.
constexpr int keep_alive_s = 10;
constexpr std::int64_t greeting_ns = 30 * ns_per_s;

mosquitto* new_client(const std::string& id, void* owner) {
    static std::mutex mutex;  // Older releases seed and count without a lock.
    const std::scoped_lock lock{mutex};
    [[maybe_unused]] static const int once = mosquitto_lib_init();
    mosquitto* client = mosquitto_new(id.c_str(), /*clean_session=*/true, owner);
    if (client == nullptr) throw std::runtime_error(errno_text());
    return client;
}

std::string read_password(const std::string& path) {
    std::string bytes;
    try {
        bytes = read_text_file(path, 4096, 2);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("cannot read mqtt.password_file: {}", error.what()));
    }
    const std::vector<std::string> lines = split_lines(utf16_as_utf8(bytes));
    return lines.empty() ? "" : lines.front();
}

}  // namespace

MqttConnection::MqttConnection(const MqttSettings& settings, const std::string& client_id, const MqttMessage& will)
    : client_(new_client(client_id, this), mosquitto_destroy) {
    mosquitto* client = client_.get();
    mosquitto_connect_callback_set(
        client, [](mosquitto*, void* self, int code) { static_cast<MqttConnection*>(self)->verdict_ = code; });
    mosquitto_publish_callback_set(client, [](mosquitto*, void* self, int number) {
        static_cast<MqttConnection*>(self)->acknowledged_.insert(number);
    });
    mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
        std::string& complaint = static_cast<MqttConnection*>(self)->complaint_;
        if (level == MOSQ_LOG_ERR && complaint.empty()) complaint = text;
    });
    int version = MQTT_PROTOCOL_V311;
    check(mosquitto_opts_set(client, MOSQ_OPT_PROTOCOL_VERSION, &version));
    check(mosquitto_max_inflight_messages_set(client, 1000));
    check(mosquitto_will_set(client, will.topic.c_str(), static_cast<int>(will.payload.size()), will.payload.data(), 1,
                             will.is_retained));
    set_credentials(settings);
    check(mosquitto_connect(client, settings.host.c_str(), settings.port, keep_alive_s));
    for (const std::int64_t deadline_ns = mono_now_ns() + greeting_ns; verdict_ != 0; serve(100)) {
        if (mono_now_ns() > deadline_ns) throw std::runtime_error("it does not answer");
    }
}

void MqttConnection::set_credentials(const MqttSettings& settings) {
    const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    if (settings.has_tls) {
        // The library checks the certificate and the name in it, unless it is told not to.
        check(mosquitto_tls_set(client_.get(), or_null(settings.ca_file),
                                settings.ca_file.empty() ? "/etc/ssl/certs" : nullptr, or_null(settings.cert_file),
                                or_null(settings.key_file), [](char*, int, int, void*) { return 0; }));
    }
    if (settings.username.empty()) return;
    const std::string password = settings.password_file.empty() ? "" : read_password(settings.password_file);
    check(mosquitto_username_pw_set(client_.get(), settings.username.c_str(), or_null(password)));
}

int MqttConnection::publish(const MqttMessage& message) {
    int number = 0;
    check(mosquitto_publish(client_.get(), &number, message.topic.c_str(), static_cast<int>(message.payload.size()),
                            message.payload.data(), 1, message.is_retained));
    return number;
}

void MqttConnection::serve(int timeout_ms) {
    check(mosquitto_loop(client_.get(), timeout_ms, 1));
}

void MqttConnection::say_goodbye() {
    mosquitto_disconnect(client_.get());
    mosquitto_loop(client_.get(), 0, 1);
}

void MqttConnection::check(int code) const {
    if (code == MOSQ_ERR_SUCCESS && verdict_.value_or(0) == 0) return;
    constexpr int keep_alive_error = 19;  // Which 1.4 lacks, and 2.0 has no words for.
    std::string cause = code == MOSQ_ERR_ERRNO ? errno_text() : mosquitto_strerror(code);
    if (code == MOSQ_ERR_EAI) cause = "its name cannot be looked up";
    if (code == keep_alive_error) cause = "it does not answer";
    if (!complaint_.empty()) cause = complaint_;
    if (verdict_.value_or(0) != 0) cause = mosquitto_connack_string(verdict_.value_or(0));
    if (!cause.empty() && cause.back() == '.') cause.pop_back();
    throw std::runtime_error(cause);
}

}  // namespace spectrad
