#include "tools/analyze/origin.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <map>

#include "daemon/common/clock.hpp"
#include "daemon/common/folders.hpp"
#include "daemon/common/log.hpp"

namespace spectrad {
namespace {

/// Null unless `analyze` or `fft` wrote this file, since a directory may hold anything.
Json read_result_description(const std::string& path) {
    constexpr off_t max_bytes = 16 << 20;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > max_bytes) return {};
    std::ifstream file{path};
    Json description = Json::parse(file, nullptr, /*allow_exceptions=*/false);
    const bool is_result =
        description.contains("v") && description.contains("shape") && description.contains("rate_hz");
    return is_result ? std::move(description) : Json{};
}

/// Where a result is from, in words, or nothing if it is from this origin.
std::string other_origin_of(const Json& description, const Json& origin) {
    const auto is_same = [&](const char* key) {
        return origin.contains(key) ? description.contains(key) && description[key] == origin[key]
                                    : !description.contains(key);
    };
    if (is_same("source_path") && is_same("source_path_hex")) {
        if (is_same("source_bytes") && is_same("source_modified_ns")) return {};
        if (origin.contains("source_path")) {
            return fmt::format("{} as it was before it changed", origin["source_path"].get<std::string>());
        }
    }
    for (const char* key : {"source_path", "source"}) {
        if (description.contains(key) && description[key].is_string()) {
            return "another recording, " + description[key].get<std::string>();
        }
    }
    return "an unknown recording";
}

}  // namespace

Json describe_origin(const std::string& audio_path) {
    const std::string path = absolute_path(audio_path);
    struct stat status{};
    stat(path.c_str(), &status);  // Reading it tells what is wrong.
    Json origin{{"source", as_utf8(audio_path.substr(audio_path.rfind('/') + 1))},
                {"source_path", as_utf8(path)},
                {"source_bytes", status.st_size},
                {"source_modified_ns", to_ns(status.st_mtim)}};
    if (as_utf8(path) != path) {
        const std::vector<unsigned char> bytes(path.begin(), path.end());
        origin["source_path_hex"] = fmt::format("{:02x}", fmt::join(bytes, ""));
    }
    return origin;
}

Json describe_piped_origin() {
    return {{"source", "standard input"}, {"source_modified_ns", read_clock_ns(CLOCK_REALTIME)}};
}

void warn_of_other_origins(const std::string& directory, const Json& origin) {
    std::map<std::string, std::vector<std::string>> arrays_by_origin;
    for (const std::string& name : names_in(directory)) {
        const std::string stem = name.substr(0, name.rfind('.'));
        if (name != stem + ".npy") continue;
        const Json description = read_result_description(fmt::format("{}/{}.json", directory, stem));
        if (description.is_null()) continue;
        const std::string other = other_origin_of(description, origin);
        if (!other.empty()) arrays_by_origin[other].push_back(as_utf8(name));
    }
    for (const auto& [other, arrays] : arrays_by_origin) {
        log::warn("{} also holds results of {}: {}; remove them, or give each recording its own --out", directory,
                  other, fmt::format("{}", fmt::join(arrays, ", ")));
    }
}

}  // namespace spectrad
