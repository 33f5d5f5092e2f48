#include "tools/analyze/depot.hpp"

#include <utility>

#include "daemon/common/clock.hpp"
#include "daemon/common/log.hpp"

namespace spectrad {
namespace {

const char* const removed_row_sql = "SELECT removed_row FROM store";

}  // namespace

Depot::Depot(const StoreSettings& settings)
    : keeper_(settings, "", [](const std::string& news) { log::warn("{}", news); }), due_ns_(mono_now_ns() + ns_per_s) {
    // It is not opened anew, which would clear away the recordings that are under way.
    keeper_.use([this](storage::Writer& writer) { writer_ = &writer; });
    removed_row_ = writer().database().integer(removed_row_sql);
}

storage::Writer& Depot::writer() const {
    if (writer_ == nullptr) throw std::runtime_error("the store has failed");
    return *writer_;
}

bool Depot::has_file(const storage::Source& recording, std::int64_t start_ns) {
    const std::scoped_lock lock{mutex_};
    return writer().has_file(recording, start_ns);
}

bool Depot::claim(const storage::Source& recording) {
    const std::scoped_lock lock{mutex_};
    if (writer().has_content(recording)) return false;
    const auto [claim, is_new] = claims_.try_emplace(recording.token);
    if (!is_new) claim->second.copies.push_back(recording.path.value_or(""));
    return is_new;
}

void Depot::give_up(const storage::Source& recording) {
    storage::Source failed = recording;
    failed.state = storage::Source::State::failed;
    if (failed.heard) add({failed}, 0);
    const std::scoped_lock lock{mutex_};
    claims_.at(recording.token).is_given_up = true;
}

std::vector<std::string> Depot::lost_copies() {
    const std::scoped_lock lock{mutex_};
    std::vector<std::string> paths;
    for (const auto& entry : claims_) {
        const Claim& claim = entry.second;
        if (claim.is_given_up) paths.insert(paths.end(), claim.copies.begin(), claim.copies.end());
    }
    return paths;
}

void Depot::add(storage::Changes changes, std::size_t bytes) {
    constexpr std::size_t batch_bytes = 4 << 20;
    const std::scoped_lock lock{mutex_};
    changes_.push_back(std::move(changes));
    bytes_ += bytes;
    if (bytes_ > batch_bytes || mono_now_ns() > due_ns_) write();
}

void Depot::write() {
    storage::Writer& store = writer();
    writer_ = nullptr;
    for (bool has_more = true; has_more; changes_.clear()) {
        has_more = store.write(changes_, changes_.size(), {});
        store.tidy();
    }
    writer_ = &store;
    bytes_ = 0;
    due_ns_ = mono_now_ns() + ns_per_s;
}

void Depot::finish() {
    const std::scoped_lock lock{mutex_};
    write();
    storage::Database& database = writer().database();
    if (database.integer(removed_row_sql) != removed_row_) {
        log::warn(
            "the oldest rows were removed, to keep within store.max_mb; raise it or leave it out, and run this again");
    }
    // A start is known to a second.
    storage::Database::Rows rows =
        database.query("SELECT path, start_ns, end_ns FROM sources WHERE path > '' ORDER BY start_ns");
    std::pair<std::string, std::int64_t> before{"", INT64_MIN};
    for (; rows.next(); before = {rows.text(0), rows.integer(2)}) {
        if (rows.integer(1) + 2 * ns_per_s >= before.second) continue;
        return log::warn("{} and {} overlap in time, and so may others; give each recorder a store of its own",
                         before.first, rows.text(0));
    }
}

}  // namespace spectrad
