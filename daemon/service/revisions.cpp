#include "daemon/service/revisions.hpp"

#include <fmt/format.h>

#include <utility>

namespace spectrad {

std::vector<StreamInfo> Revisions::follow(const GraphPlan& plan, const PublishSettings& settings, Revise revise) {
    std::map<std::string, Entry> earlier = std::exchange(current_, {});
    std::vector<StreamInfo> streams;
    std::vector<std::string> changes;
    for (const ResolvedStream& stream : plan.streams) {
        const std::string& name = stream.info.name;
        Entry& entry = current_[name] = {stream, std::nullopt};
        if (settings.message_ms.count(name) > 0) entry.message_ms = settings.message_ms.at(name);

        const auto before = earlier.find(name);
        const bool is_added = before == earlier.end();
        const bool is_same = !is_added && before->second.stream == stream &&
                             before->second.stream.info.is_half == stream.info.is_half &&
                             before->second.message_ms == entry.message_ms;
        if (!is_same) changes.push_back((is_added ? "added " : "changed ") + name);
        earlier.erase(name);

        const auto [revision, is_first] = revisions_.emplace(name, 0);
        if (!is_first && (revise == Revise::all || (revise == Revise::changed && !is_same))) ++revision->second;
        streams.push_back(stream.info);
        streams.back().revision = revision->second;
    }
    for (const auto& removed : earlier) changes.push_back("removed " + removed.first);
    summary_ = changes.empty() ? "no stream changed" : fmt::format("{}", fmt::join(changes, ", "));
    return streams;
}

}  // namespace spectrad
