#include "daemon/config/network_reader.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <tuple>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"
#include "daemon/models/model_file.hpp"
#include "daemon/models/runtime.hpp"

namespace spectrad {

std::shared_ptr<const Network> NetworkReader::read(const std::string& path, const NetworkOptions& options) {
    require_runtime();
    const ModelFile file{path, max_memory_mb_ * bytes_per_mb - held_bytes_};
    held_bytes_ += file.bytes;

    // A reload knows an unchanged model by its address, and is spared building its engine again.
    static std::mutex mutex;
    static std::map<std::tuple<std::string, std::vector<Provider>, int>, std::weak_ptr<const Network>> loaded;
    const std::scoped_lock lock{mutex};
    for (auto entry = loaded.begin(); entry != loaded.end();)
        entry = entry->second.expired() ? loaded.erase(entry) : std::next(entry);
    std::weak_ptr<const Network>& known = loaded[{file.digest, options.providers, options.threads}];
    std::shared_ptr<const Network> network = known.lock();
    if (!network) known = network = load_network(path, options);
    return network;
}

std::optional<std::string> fault_of_label(const std::string& label) {
    constexpr std::size_t longest = 255;
    if (label.empty() || label.size() > longest) return fmt::format("a label has 1 to {} bytes", longest);
    if (!is_utf8(label)) return "this is not UTF-8 text; save the file as UTF-8";
    if (printable(label) != label) return "a label holds a tab or another control character; keep just the name";
    return std::nullopt;
}

std::vector<std::string> parse_labels(const std::string& bytes, const std::string& file) {
    std::vector<std::string> labels;
    int number = 0;
    for (const std::string& line : split_lines(utf16_as_utf8(bytes))) {
        ++number;
        const std::string label = trimmed(line);
        if (label.empty()) continue;
        if (const auto fault = fault_of_label(label)) throw InputError(fmt::format("{}:{}: {}", file, number, *fault));
        labels.push_back(label);
    }
    if (labels.empty()) throw InputError(file + " is empty; give a label on each line");
    return labels;
}

}  // namespace spectrad
