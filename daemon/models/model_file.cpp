// The runtime opens whatever file a tensor names, so the model's protobuf is walked first. The field numbers are those
// of onnx.proto.

#include "daemon/models/model_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "daemon/common/digest.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/folders.hpp"
#include "daemon/common/text.hpp"
#include "protocol/text_file.hpp"

namespace spectrad {
namespace {

/// The messages that can lead to a tensor, and the texts that matter.
enum class Part { model, training, function, graph, node, attribute, sparse, tensor, entry, operator_name, key, value };

const std::map<std::pair<Part, std::uint64_t>, Part>& parts_by_field() {
    static const std::map<std::pair<Part, std::uint64_t>, Part> parts{
        {{Part::model, 7}, Part::graph},         {{Part::model, 20}, Part::training},
        {{Part::model, 25}, Part::function},     {{Part::training, 1}, Part::graph},
        {{Part::training, 2}, Part::graph},      {{Part::function, 7}, Part::node},
        {{Part::function, 11}, Part::attribute}, {{Part::graph, 1}, Part::node},
        {{Part::graph, 5}, Part::tensor},        {{Part::graph, 15}, Part::sparse},
        {{Part::node, 4}, Part::operator_name},  {{Part::node, 5}, Part::attribute},
        {{Part::attribute, 5}, Part::tensor},    {{Part::attribute, 6}, Part::graph},
        {{Part::attribute, 10}, Part::tensor},   {{Part::attribute, 11}, Part::graph},
        {{Part::attribute, 22}, Part::sparse},   {{Part::attribute, 23}, Part::sparse},
        {{Part::sparse, 1}, Part::tensor},       {{Part::sparse, 2}, Part::tensor},
        {{Part::tensor, 13}, Part::entry},       {{Part::entry, 1}, Part::key},
        {{Part::entry, 2}, Part::value}};
    return parts;
}

[[noreturn]] void refuse_damage() {
    throw InputError("is damaged, cut short, or no ONNX model; copy it again, or convert it to ONNX");
}

std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
    refuse_damage();
}

/// Adds the files that this message names.
void find_weights(Part part, std::string_view bytes, int depth, std::set<std::string>& files) {
    constexpr int deepest = 100;  // As in protobuf.
    enum WireType { varint = 0, eight_bytes = 1, counted = 2, four_bytes = 5 };
    std::map<Part, std::string_view> texts;  // The last of a repeated field holds.
    while (!bytes.empty()) {
        const std::uint64_t tag = take_varint(bytes);
        const std::uint64_t type = tag & 7U;
        std::uint64_t size = type == eight_bytes ? 8 : 0;
        if (type == four_bytes) size = 4;
        if (type == varint) take_varint(bytes);
        if (type == counted) size = take_varint(bytes);
        const bool is_known = type == varint || type == counted || size > 0;
        if (!is_known || tag > UINT32_MAX || size > bytes.size() || depth > deepest) refuse_damage();
        const auto inner = parts_by_field().find({part, tag >> 3U});
        if (type == counted && inner != parts_by_field().end()) {
            texts[inner->second] = bytes.substr(0, size);
            if (inner->second < Part::operator_name)
                find_weights(inner->second, texts[inner->second], depth + 1, files);
        }
        bytes.remove_prefix(size);
    }
    if (part == Part::model && texts.count(Part::graph) == 0) refuse_damage();
    if (texts[Part::key] == "location") files.emplace(texts[Part::value]);
    if (texts[Part::operator_name] == "EPContext") {
        throw InputError("holds a compiled engine, which is code and not data; give the model that it was made from");
    }
}

struct stat status_of_file(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) throw InputError(fmt::format("cannot read {}: {}", path, errno_text()));
    if (!S_ISREG(status.st_mode)) throw InputError(path + " is not an ordinary file; name one");
    return status;
}

}  // namespace

ModelFile::ModelFile(const std::string& path, double most_bytes) {
    const auto count = [&](const struct stat& status) {
        bytes += static_cast<double>(status.st_size);
        if (bytes <= most_bytes) return;
        throw InputError(
            fmt::format("{} takes {}, which passes compute.max_memory_mb; raise that", path, format_bytes(bytes)));
    };
    count(status_of_file(path));
    Digest sum;
    std::set<std::string> weights;
    try {
        const std::string content = read_text_file(path, static_cast<std::size_t>(bytes), std::nullopt);
        find_weights(Part::model, content, 0, weights);
        sum.add(content);
    } catch (const InputError& error) {
        throw InputError(path + " " + error.what());
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("cannot read {}: {}", path, error.what()));
    }

    const std::string folder = path.substr(0, path.rfind('/') + 1) + "./";
    const std::string inside = absolute_path(folder);
    for (const std::string& name : weights) {
        const std::string real = absolute_path(folder + name);
        // With a star, the runtime takes the name for an address in memory.
        const bool is_plain = !starts_with(name, "/") && name.find('*') == std::string::npos;
        const struct stat status = status_of_file(is_plain ? folder + name : path);
        if (!is_plain || !starts_with(real, inside == "/" ? inside : inside + "/")) {
            throw InputError(fmt::format("{} reads {}, which is outside its folder; save it with its weights beside it",
                                         path, name));
        }
        count(status);
        sum.add(
            fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    }
    digest = sum.text();
}

}  // namespace spectrad
