#include "tools/monitor/history/history.hpp"

#include <sys/stat.h>

#include <cstring>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/log.hpp"
#include "daemon/store/folder.hpp"
#include "daemon/store/schema.hpp"
#include "tools/monitor/history/answers.hpp"

namespace spectrad::monitor {
namespace {

Response list_streams(storage::Reader& store, bool serves_audio) {
    Json streams = Json::array();
    for (const storage::StreamSummary& stream : store.streams()) {
        const Description& latest = stream.latest->description;
        streams.push_back({{"name", stream.name},
                           {"type", latest.type},
                           {"has_events", latest.has_events},
                           {"is_audible", is_audible(latest)},
                           {"has_frequencies", latest.axes.back().name == "frequency"},
                           {"frame_s", latest.frame_s},
                           {"channels", stream.latest->table.channels},
                           {"end_s", stream.frames > 0 ? Json(to_seconds(stream.time.end_ns)) : Json()}});
    }
    return {200, to_text({{"streams", streams}, {"serves_audio", serves_audio}}), "application/json"};
}

}  // namespace

Response History::operator()(const Request& request) const {
    const std::string what = request.path.substr(std::strlen(prefix));
    if (what == "clip" && !serves_audio) return {403, audio_refusal};
    const auto store = std::make_shared<storage::Reader>(folder);
    if (what == "streams") return list_streams(*store, serves_audio);
    if (what == "frames") return draw_frames(*store, request);
    if (what == "events") return list_events(*store, request);
    if (what == "spectrogram") return draw_clip(*store, request);
    if (what == "clip") return send_clip(*store, request);
    if (what == "csv") return send_csv(store, request, serves_audio);
    return {404, "There is no such page.\n"};
}

void check_store(const std::string& folder) {
    // The daemon makes the folder, but not its parent.
    const std::string parent = folder.substr(0, folder.rfind('/', folder.find_last_not_of('/')) + 1) + ".";
    struct stat status{};
    if (folder.empty() || (stat(folder.c_str(), &status) != 0 && stat(parent.c_str(), &status) != 0) ||
        !S_ISDIR(status.st_mode)) {
        throw InputError("--store: '" + folder + "' is no folder; name the one that holds spectrad.db");
    }
    storage::refuse_foreign_store(folder);
    if (access(storage::database_path(folder).c_str(), R_OK) == 0) return;
    log::warn("cannot read a store in {} yet: {}; the history will be shown once there is one", folder, errno_text());
}

}  // namespace spectrad::monitor
