#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"

namespace spectrad {
namespace {

constexpr std::size_t max_endpoints = 64;

std::vector<Value> endpoint_items(const Value& list) {
    std::vector<Value> items = list.items();
    if (items.size() <= max_endpoints) return items;
    list.reject(fmt::format("there are {}, and the limit is {}; remove some", items.size(), max_endpoints));
    return {};
}

/// What `read` makes of the file that a value names, or an empty result if either is wrong.
template <typename Read>
auto read_key_file(const Value& value, Read read, std::optional<int> patience_s) -> decltype(read({}, {})) {
    try {
        if (const std::optional<std::string> path = value.text()) {
            return read(value.path_of(*path), patience_s);
        }
    } catch (const InputError& error) {
        value.reject(error.what());
    }
    return {};
}

/// The keys of `publish.curve`, for each endpoint that uses them.
class CurveSection {
public:
    CurveSection(Value section, std::optional<int> patience_s)
        : clients_(section["clients"]), proxy_key_(section["proxy_key"]) {
        const Value key = section["key"];
        if (!key.is_written()) key.reject("missing; name this node's .key_secret file, from `spectrad keygen`");
        curve_.own = read_key_file(key, read_key_pair, patience_s);
        curve_.server_key = read_key_file(proxy_key_, read_public_key, patience_s);
        for (const Value& item : clients_.items()) {
            curve_.client_keys.insert(read_key_file(item, read_public_key, patience_s));
        }
        section.reject_unknown_keys();
    }

    Curve for_endpoint(bool dials_out) const {
        const Value& needed = dials_out ? proxy_key_ : clients_;
        if ((!needed.is_written() || needed.is(Node::Kind::empty)) && !needed.is_rejected()) {
            needed.reject(dials_out ? "missing; to connect with CURVE, name the proxy's .key file"
                                    : "missing; list the .key file of each subscriber that may connect");
        }
        return dials_out ? Curve{curve_.own, curve_.server_key} : Curve{curve_.own, {}, curve_.client_keys};
    }

private:
    Value clients_;
    Value proxy_key_;
    Curve curve_;
};

class EndpointReader {
public:
    EndpointReader(Value& section, const std::vector<std::string>& published, std::optional<int> patience_s,
                   std::vector<EndpointSettings>& endpoints)
        : published_(published), allow_insecure_(section["allow_insecure"].flag(false)), endpoints_(endpoints) {
        if (const Value curve = section["curve"]; curve.is_written()) curve_.emplace(curve, patience_s);
    }

    /// An address, or a section with `address`, `streams` and `curve`.
    void read(Value item, bool dials_out) {
        if (!item.is(Node::Kind::map)) return add(item, dials_out, std::nullopt, curve_.has_value());
        const Value address = item["address"];
        if (!address.is_written()) address.reject(fmt::format("missing; give one such as {}", default_endpoint));
        const auto streams = read_stream_list(item["streams"]);
        const bool uses_curve = read_curve_switch(item["curve"]);

        add(address, dials_out, streams, uses_curve);
        item.reject_unknown_keys();
    }

    /// A section with `address`, `stream` and `tags`.
    void read_gnuradio(Value item) {
        if (!item.is(Node::Kind::map)) {
            return item.reject("expected a section, such as {address: tcp://127.0.0.1:5556, stream: spectrum}");
        }
        const Value address = item["address"];
        const Value stream = item["stream"];
        const std::optional<Address> parsed = read_address(address);
        const std::optional<std::string> name = read_published(stream);
        const GnuRadioSettings gnuradio{item["tags"].flag(false)};
        if (!parsed && !address.is_rejected()) address.reject("missing; give one such as tcp://127.0.0.1:5556");
        if (!name && !stream.is_rejected()) stream.reject("missing; name the one stream that this endpoint carries");
        item.reject_unknown_keys();
        if (!parsed || !name) return;
        if (!parsed->is_local() && !allow_insecure_) {
            address.reject(
                fmt::format("{} would put microphone data on the network unencrypted, since GNU Radio has no CURVE; "
                            "use 127.0.0.1 or ipc, or set publish.allow_insecure: true",
                            parsed->text()));
        }
        endpoints_.push_back({*parsed, false, std::vector<std::string>{*name}, std::nullopt, gnuradio});
    }

    void add_default() { endpoints_.push_back({Address{default_endpoint}, false, std::nullopt, keys(true, false)}); }

private:
    bool read_curve_switch(const Value& value) const {
        // Reading it as a flag would repeat it in the message, and it may be a key.
        if (value.is(Node::Kind::scalar) && value.text("").size() > std::strlen("false")) {
            value.reject("expected true or false; key files are named under publish.curve");
            return false;
        }
        const bool uses_curve = value.flag(curve_.has_value());
        if (uses_curve && !curve_) value.reject("there are no keys; give them under publish.curve");
        return uses_curve;
    }

    std::optional<Curve> keys(bool uses_curve, bool dials_out) const {
        return uses_curve && curve_ ? std::optional<Curve>{curve_->for_endpoint(dials_out)} : std::nullopt;
    }

    std::optional<std::vector<std::string>> read_stream_list(const Value& list) const {
        if (!list.is_written()) return std::nullopt;
        if (list.is(Node::Kind::empty)) list.reject("has no value; list streams, or write [] for _status alone");
        std::vector<std::string> streams;
        for (const Value& item : list.items()) {
            if (const std::optional<std::string> name = read_published(item)) streams.push_back(*name);
        }
        return streams;
    }

    std::optional<std::string> read_published(const Value& value) const {
        return read_stream_name(value, published_, "a published stream");
    }

    std::optional<Address> read_address(const Value& value) const {
        const std::optional<std::string> text = value.text();
        if (!text) return std::nullopt;
        try {
            Address address{*text, value.directory()};
            const auto is_same = [&](const EndpointSettings& other) { return other.address.text() == address.text(); };
            if (std::any_of(endpoints_.begin(), endpoints_.end(), is_same)) {
                value.reject(fmt::format("{} is used twice; keep one", address.text()));
            }
            return address;
        } catch (const InputError& error) {
            value.reject(error.what());
            return std::nullopt;
        }
    }

    void add(const Value& value, bool dials_out, const std::optional<std::vector<std::string>>& streams,
             bool uses_curve) {
        const std::optional<Address> address = read_address(value);
        if (!address) return;
        check(value, *address, dials_out, uses_curve);
        endpoints_.push_back({*address, dials_out, streams, keys(uses_curve, dials_out)});
    }

    void check(const Value& value, const Address& address, bool dials_out, bool uses_curve) const {
        if (!address.is_local() && !uses_curve && !allow_insecure_) {
            value.reject(
                fmt::format("{} would put microphone data on the network unencrypted; use 127.0.0.1 or ipc, set "
                            "up publish.curve, or set publish.allow_insecure: true",
                            address.text()));
        }
        if (dials_out && starts_with(address.text(), "tcp://*")) {
            value.reject("* is only for bind; name the proxy's host");
        }
    }

    const std::vector<std::string>& published_;
    bool allow_insecure_;
    std::optional<CurveSection> curve_;
    std::vector<EndpointSettings>& endpoints_;
};

}  // namespace

void read_publish(Value section, const std::vector<std::string>& published, const ConfigRequest& request,
                  PublishSettings& settings) {
    const Value bind = section["bind"];
    const Value connect = section["connect"];
    const Value gnuradio = section["gnuradio"];
    settings.queue_mb = section["queue_mb"].number({0, 1 << 16}, settings.queue_mb);
    settings.status_interval_s = section["status_interval_s"].number({0.01, 86400}, settings.status_interval_s);

    EndpointReader reader{section, published, request.patience_s, settings.endpoints};
    if (!bind.is_written() || bind.is(Node::Kind::empty)) {
        bind.note(default_endpoint);
        reader.add_default();
    }
    for (const Value& item : endpoint_items(bind)) reader.read(item, false);
    for (const Value& item : endpoint_items(connect)) reader.read(item, true);
    for (const Value& item : endpoint_items(gnuradio)) reader.read_gnuradio(item);
    if (settings.endpoints.empty() && !bind.is_rejected() && !connect.is_rejected() && !gnuradio.is_rejected()) {
        bind.reject("there is nowhere to publish; give an address here or under connect");
    }
    section.reject_unknown_keys();
}

}  // namespace spectrad
