#include "protocol/decode.hpp"

#include <algorithm>
#include <limits>

#include "protocol/payload.hpp"

namespace spectrad {
namespace {

void require(bool condition, const std::string& complaint) {
    if (!condition) throw std::runtime_error("not a spectrad message: " + complaint);
}

void require_fields(const Json& header, std::initializer_list<const char*> keys,
                    bool (Json::*has_type)() const noexcept) {
    for (const char* key : keys) {
        require(header.contains(key) && (header[key].*has_type)(),
                std::string{key} + " is missing or of the wrong type");
    }
}

/// Checks a data header, and returns the size of the payload that it promises.
double promised_bytes(const Json& header) {
    require_fields(header, {"dtype", "unit"}, &Json::is_string);
    require_fields(header, {"shape"}, &Json::is_array);
    require_fields(header, {"first_sample", "time_ns", "mono_ns"}, &Json::is_number_integer);
    require_fields(header, {"rate_hz", "hop", "span", "lost_samples", "lost_total", "clipped_total"},
                   &Json::is_number_unsigned);
    if (header.contains("bin_hz")) require_fields(header, {"first_hz", "bin_hz"}, &Json::is_number);
    require(header["rate_hz"] != 0, "its rate is 0");
    require(header["dtype"] == "<f2" || header["dtype"] == "<f4" || header["dtype"] == "<c8", "its dtype is unknown");
    require(header["shape"].size() >= 2, "its shape is too short");

    double bytes = header["dtype"].get<std::string>().back() - '0';
    for (const Json& extent : header["shape"]) {
        require(extent.is_number_unsigned() && extent != 0, "its shape is not made of positive integers");
        bytes *= extent.get<double>();
    }
    return bytes;
}

/// Printing or copying a value recurses, and each key of an object is compared with all those before it. The parser's
/// own callback could count these, but with one it takes quadratic time over an array of objects.
void require_modest_header(const char* begin, const char* end) {
    constexpr int max_depth = 16;
    constexpr int max_keys = 8192;  // 128 for each stream of the largest status.
    int depth = 0;
    int keys = 0;
    bool is_in_string = false;
    bool is_escaped = false;
    for (const char* at = begin; at != end && depth <= max_depth && keys <= max_keys; ++at) {
        if (*at == '"' && !is_escaped) is_in_string = !is_in_string;
        is_escaped = *at == '\\' && !is_escaped;
        if (is_in_string) continue;
        if (*at == '[' || *at == '{') ++depth;
        if ((*at == ']' || *at == '}') && depth > 0) --depth;
        if (*at == ':') ++keys;
    }
    require(depth <= max_depth, "its header is nested too deeply");
    require(keys <= max_keys, "its header has too many fields");
}

Json parse_header(const char* begin, const char* end) {
    require_modest_header(begin, end);
    Json header = Json::parse(begin, end, nullptr, /*allow_exceptions=*/false);
    require(header.is_object(), "its header is not a JSON object");
    require(header.contains("v") && header["v"] == 1, "its version is not 1");
    require_fields(header, {"node", "run"}, &Json::is_string);
    require_fields(header, {"seq"}, &Json::is_number_unsigned);
    return header;
}

std::int64_t integer_field(const Json& header, const char* key) {
    const Json& value = header[key];
    constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
    require(!value.is_number_unsigned() || value.get<std::uint64_t>() <= largest, "a count is too large");
    return value.get<std::int64_t>();
}

void copy_data_fields(const Json& header, Message& message) {
    if (header.contains("revision")) {
        require_fields(header, {"revision"}, &Json::is_number_unsigned);
        message.revision = integer_field(header, "revision");
    }
    message.is_complex = header["dtype"] == "<c8";
    header["shape"].get_to(message.shape);
    header["unit"].get_to(message.unit);
    message.rate_hz = integer_field(header, "rate_hz");
    message.first_sample = integer_field(header, "first_sample");
    message.hop = integer_field(header, "hop");
    message.span = integer_field(header, "span");
    message.time_ns = integer_field(header, "time_ns");
    message.mono_ns = integer_field(header, "mono_ns");
    message.lost_samples = integer_field(header, "lost_samples");
    message.lost_total = integer_field(header, "lost_total");
    message.clipped_total = integer_field(header, "clipped_total");
    if (header.contains("bin_hz")) {
        header["first_hz"].get_to(message.first_hz);
        header["bin_hz"].get_to(message.bin_hz);
    }
}

}  // namespace

std::string topic_prefix(const std::string& topic, const std::string& node) {
    return topic + "\n" + (node.empty() ? "" : R"({"v":1,"node":)" + to_text(node) + ",");
}

std::string to_text(const Json& value, int indent) {
    return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Message decode_message(const char* bytes, std::size_t size) {
    const char* end = bytes + size;
    const char* name_end = std::find(bytes, end, '\n');
    require(name_end != bytes && name_end != end, "it has no name");
    const char* header_end = std::find(name_end + 1, end, '\n');
    require(header_end != end, "it has no header");

    const Json header = parse_header(name_end + 1, header_end);
    Message message;
    message.stream.assign(bytes, name_end);
    header["node"].get_to(message.node);
    header["run"].get_to(message.run);
    header["seq"].get_to(message.seq);
    message.header.assign(name_end + 1, header_end);
    message.header.erase(message.header.find_last_not_of(' ') + 1);
    if (message.is_data()) {
        const auto payload_bytes = static_cast<std::size_t>(end - header_end - 1);
        require(promised_bytes(header) == static_cast<double>(payload_bytes), "its payload does not fit its shape");
        copy_data_fields(header, message);
        append_values(message.values, {header_end + 1, payload_bytes}, header["dtype"] == "<f2");
    }
    return message;
}

}  // namespace spectrad
