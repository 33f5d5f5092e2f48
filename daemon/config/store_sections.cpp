#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"
#include "protocol/decode.hpp"

namespace spectrad {
namespace {

std::vector<std::string> read_stream_list(const Value& list, const std::vector<std::string>& known, const char* kind) {
    std::vector<std::string> names;
    for (const Value& item : list.items()) {
        if (const std::optional<std::string> name = read_stream_name(item, known, kind)) names.push_back(*name);
    }
    if (names.empty() && !list.is_rejected()) {
        list.reject(fmt::format("missing; give a list of streams, such as [{}]", known.empty() ? "" : known.front()));
    }
    return names;
}

/// Says whether only this machine can reach it. Nothing that may be a password is repeated in a message.
bool read_broker(const Value& value, MqttSettings& mqtt) {
    mqtt.broker = value.text("mqtt://127.0.0.1:1883");
    mqtt.has_tls = starts_with(lower_case(mqtt.broker), "mqtts://");
    const std::size_t start = mqtt.broker.find("://");
    if (mqtt.broker.find('@') != std::string::npos) {
        value.reject("holds a user's name or password; give those in username and password_file");
    } else if (mqtt.has_tls || starts_with(lower_case(mqtt.broker), "mqtt://")) {
        std::string place = mqtt.broker.substr(start + 3);
        if (!place.empty() && place.back() == '/') place.pop_back();
        if (place.find(':') == std::string::npos || place.back() == ']') place += mqtt.has_tls ? ":8883" : ":1883";
        try {
            const Address address{"tcp://" + place};
            // A certificate is for the name.
            mqtt.host = starts_with(lower_case(place), "localhost:") ? "localhost" : address.host();
            mqtt.port = address.port();
            if (mqtt.host != "*") return address.is_local();
        } catch (const InputError&) {
            mqtt.host.clear();
        }
    }
    if (!value.is_rejected()) value.reject("give mqtt://HOST:PORT, or for TLS mqtts://HOST:PORT");
    return true;
}

std::string read_file_name(const Value& value) {
    const std::optional<std::string> name = value.text();
    if (!name) return "";
    std::string path = value.path_of(*name);
    if (access(path.c_str(), R_OK) != 0) value.reject(fmt::format("cannot read that file: {}", errno_text()));
    return path;
}

void read_credentials(Value& section, MqttSettings& mqtt) {
    for (const auto& [key, path] :
         {std::pair{"ca_file", &mqtt.ca_file}, {"cert_file", &mqtt.cert_file}, {"key_file", &mqtt.key_file}}) {
        *path = read_file_name(section[key]);
        if (!path->empty() && !mqtt.has_tls) section[key].reject("applies only to TLS; write the broker as mqtts://");
    }
    if (mqtt.cert_file.empty() != mqtt.key_file.empty()) {
        section[mqtt.key_file.empty() ? "key_file" : "cert_file"].reject("missing; cert_file and key_file go together");
    }
    mqtt.username = section["username"].text().value_or("");
    mqtt.password_file = read_file_name(section["password_file"]);
    if (mqtt.username.empty() && !mqtt.password_file.empty())
        section["username"].reject("missing; a password needs it");
}

}  // namespace

std::optional<StoreSettings> read_store(Value section, const StreamNames& names, const ConfigRequest& request) {
    if (!section.is_written() && !request.store) return std::nullopt;
    StoreSettings store;
    const Value path = section["path"];
    store.path = path.path_of(path.text("/var/lib/spectrad" + (request.instance ? "/" + *request.instance : "")));
    store.streams =
        section.is_written() ? read_stream_list(section["streams"], names.all, "a stream") : names.published;
    const Range any_days{1e-6, 36500};
    const Range any_mb{1, 1 << 30};
    store.keep_days = section["keep_days"].number(any_days, 90);
    store.max_mb = section["max_mb"].number(any_mb, 2000);
    store.sync_s = section["sync_s"].number({0.01, 3600}, store.sync_s);
    section.reject_unknown_keys();
    if (!request.audio_file) return store;
    if (!request.store) return std::nullopt;
    // Whoever analyses old recordings wants the results, however old.
    store.path = *request.store;
    store.keep_days.reset();
    if (!section["max_mb"].is_written()) store.max_mb.reset();
    return store;
}

MqttSettings read_mqtt(Value section, const std::optional<StoreSettings>& store) {
    MqttSettings mqtt;
    const bool is_local = read_broker(section["broker"], mqtt);
    if (!section["allow_insecure"].flag(false) && !is_local && !mqtt.has_tls) {
        section["broker"].reject(
            "this would put measurements on the network unencrypted; use mqtts://, or set mqtt.allow_insecure: true");
    }
    read_credentials(section, mqtt);
    if (const Value streams = section["streams"]; store) {
        mqtt.streams = read_stream_list(streams, store->streams, "one of store.streams");
    } else {
        section.reject("MQTT sends from the store, so that an outage loses nothing; add a `store` section");
    }
    if (std::count(mqtt.streams.begin(), mqtt.streams.end(), "status") > 0) {
        section["streams"].reject("the topic `status` tells whether the node is online; rename that stream");
    }
    mqtt.prefix = section["prefix"].text(mqtt.prefix);
    if (mqtt.prefix.find_first_of("+#") != std::string::npos || mqtt.prefix.front() == '$' ||
        mqtt.prefix.back() == '/' || as_utf8(printable(mqtt.prefix)) != mqtt.prefix || mqtt.prefix.size() > 255) {
        section["prefix"].reject(
            "give up to 255 bytes of plain text without + or #, a $ at the start or a / at the end");
    }
    mqtt.home_assistant = section["home_assistant"].flag(mqtt.home_assistant);
    section.reject_unknown_keys();
    return mqtt;
}

}  // namespace spectrad
