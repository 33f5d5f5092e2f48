#pragma once

// The reader of each section, private to this folder.

#include "daemon/config/config.hpp"
#include "daemon/config/value.hpp"

namespace spectrad {

bool is_utf8(const std::string& text);

/// With no config file, a section that names no source means the demo signal.
void read_input(Value section, const ConfigRequest& request, Config& config);

/// Those with problems included.
struct StreamNames {
    std::vector<std::string> all;
    std::vector<std::string> published;
};

StreamNames read_streams(Value section, const ConfigRequest& request, Config& config);

/// In lower case. One that is not among the `known` is rejected as not being of this `kind`, and still given.
std::optional<std::string> read_stream_name(const Value& value, const std::vector<std::string>& known,
                                            const char* kind);

/// Has these streams computed, whether or not they are published.
void keep_streams(const std::vector<std::string>& names, Config& config);

/// Nothing if there is neither a section nor a store on the command line.
std::optional<StoreSettings> read_store(Value section, const StreamNames& names, const ConfigRequest& request);

MqttSettings read_mqtt(Value section, const std::optional<StoreSettings>& store);

void read_publish(Value section, const std::vector<std::string>& published, const ConfigRequest& request,
                  PublishSettings& settings);

}  // namespace spectrad
