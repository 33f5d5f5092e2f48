#include "daemon/capture/file/start_time.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <array>
#include <vector>

#include "daemon/capture/file/guano.hpp"
#include "daemon/common/time_text.hpp"

namespace spectrad::audio_file {
namespace {

/// One of POSIX's extended regular expressions.
class Pattern {
public:
    explicit Pattern(const std::string& text) { regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_ICASE); }
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;
    ~Pattern() { regfree(&compiled_); }

    /// The first match and its groups, or none.
    std::vector<std::string> find(const std::string& text) const {
        std::array<regmatch_t, 12> spans{};
        if (text.empty() || regexec(&compiled_, text.c_str(), spans.size(), spans.data(), 0) != 0) return {};
        std::vector<std::string> groups;
        groups.reserve(spans.size());
        for (const regmatch_t& span : spans)
            groups.push_back(span.rm_so < 0 ? "" : text.substr(span.rm_so, span.rm_eo - span.rm_so));
        return groups;
    }

private:
    regex_t compiled_{};
};

std::optional<std::int64_t> time_in_guano(const std::string& text) {
    const std::string stamp = guano_fields(text)["timestamp"];
    return stamp.find(':') != std::string::npos ? parse_time(stamp) : std::nullopt;
}

std::optional<std::int64_t> time_of_audiomoth(const std::string& comment) {
    static const Pattern pattern{
        R"(Recorded at ([0-9:.]+) ([0-9]{2})/([0-9]{2})/([0-9]{4}) \(UTC(([+-])([0-9]{1,2})(:[0-9]{2})?)?\))"};
    const std::vector<std::string> part = pattern.find(comment.substr(0, 1024));
    if (part.empty()) return std::nullopt;
    const std::string offset = part[5].empty() ? "Z" : fmt::format("{}{:0>2}{}", part[6], part[7], part[8]);
    return parse_time(fmt::format("{}-{}-{} {}{}", part[4], part[3], part[2], part[1], offset));
}

/// Such as 20240903_202615, or 2021-10-11_13-11-09.
std::optional<std::int64_t> time_in_digits(const std::string& text) {
    static const Pattern pattern{
        "(^|[^0-9])(19[7-9][0-9]|20[0-9]{2})[-_.:/ ]?([01][0-9])[-_.:/ ]?([0-3][0-9])[-_.T$ ]?"
        "([0-2][0-9])[-_.: ]?([0-5][0-9])[-_.: ]?([0-5][0-9])(Z|[+][01][0-9][034][05]([^0-9]|$)|[^0-9]|$)"};
    const std::vector<std::string> part = pattern.find(text);
    if (part.empty()) return std::nullopt;
    const std::string offset = part[8] == "Z" || part[8].size() >= 5 ? part[8].substr(0, 5) : "";
    return parse_time(fmt::format("{}-{}-{} {}:{}:{}{}", part[2], part[3], part[4], part[5], part[6], part[7], offset));
}

}  // namespace

Metadata read_metadata(const Decoder& decoder, const std::string& path) {
    const char* comment = sf_get_string(decoder.sound(), SF_STR_COMMENT);
    Metadata metadata{guano_text(decoder.sound()), comment != nullptr ? comment : "", "",
                      path.substr(path.rfind('/') + 1)};
    if (SF_BROADCAST_INFO info{}; sf_command(decoder.sound(), SFC_GET_BROADCAST_INFO, &info, sizeof info) == SF_TRUE) {
        metadata.origination = std::string(&info.origination_date[0], sizeof info.origination_date) + " " +
                               std::string(&info.origination_time[0], sizeof info.origination_time);
    }
    return metadata;
}

std::optional<std::int64_t> start_time(const Metadata& metadata) {
    std::optional<std::int64_t> start_ns = time_in_guano(metadata.guano);
    if (!start_ns) start_ns = time_in_guano(metadata.comment);  // As in a FLAC clip.
    if (!start_ns) start_ns = time_of_audiomoth(metadata.comment);
    if (!start_ns) start_ns = time_in_digits(metadata.origination);
    return start_ns ? start_ns : time_in_digits(metadata.name);
}

}  // namespace spectrad::audio_file
