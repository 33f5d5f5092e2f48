#include "daemon/store/retention.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "daemon/common/text.hpp"
#include "daemon/store/folder.hpp"
#include "daemon/store/schema.hpp"
#include "dsp/schema/local_time.hpp"

namespace spectrad::storage {
namespace {

/// So many go in one step.
constexpr std::int64_t most_removed_rows = 10000;
constexpr std::int64_t most_log_bytes = 4 << 20;
/// The log's index, and the lock.
constexpr std::int64_t other_bytes = 32 << 10;

}  // namespace

void Retention::set_limits(const StoreSettings& settings) {
    settings_ = settings;
    const double room = std::min(settings.max_mb.value_or(HUGE_VAL) * bytes_per_mb, disk_bytes(settings.path) / 2);
    log_bytes_ = std::llround(std::min<double>(most_log_bytes, room / 16));
    database_.run_script(fmt::format("PRAGMA journal_size_limit = {}; PRAGMA wal_autocheckpoint = {}", log_bytes_,
                                     log_bytes_ * 3 / 4 / value("PRAGMA page_size")));
}

std::int64_t Retention::bytes() {
    return value("PRAGMA page_count") * value("PRAGMA page_size") + value("SELECT clip_bytes FROM store");
}

bool Retention::is_too_large(std::int64_t pages) {
    const std::int64_t all =
        pages * value("PRAGMA page_size") + value("SELECT clip_bytes FROM store") + log_bytes_ + other_bytes;
    return settings_.max_mb && static_cast<double>(all) > *settings_.max_mb * bytes_per_mb;
}

std::int64_t Retention::expired_row(const Ageing& ageing) {
    if (!settings_.keep_days) return 0;
    const double keep_s = *settings_.keep_days * 86400;
    const auto oldest_ns =
        ageing.trusted_ns ? std::make_optional(*ageing.trusted_ns - std::llround(keep_s * 1e9)) : std::nullopt;
    return database_
        .integer("SELECT max(last_row) FROM ages WHERE age_s < (SELECT age_s FROM store) + ? OR unix_ns < ?",
                 ageing.elapsed_s - keep_s, oldest_ns)
        .value_or(0);
}

std::optional<std::int64_t> Retention::expired_recording(const Ageing& ageing) {
    if (!settings_.keep_days) return std::nullopt;
    // A recording's date is not the daemon's, so the newest shows how late it is at least.
    const auto newest_ns = database_.integer("SELECT max(end_ns) FROM sources WHERE path > ''");
    if (!newest_ns) return std::nullopt;
    const std::int64_t now_ns = ageing.trusted_ns.value_or(*newest_ns);
    return database_.integer("SELECT id FROM sources WHERE path > '' AND end_ns < ?",
                             now_ns - std::llround(*settings_.keep_days * ns_per_day));
}

bool Retention::is_due(const Ageing& ageing) {
    const bool has_rows = value("SELECT last_row > removed_row FROM store") != 0;
    return is_roomy() ||
           (has_rows && (expired_row(ageing) > 0 || expired_recording(ageing) || is_too_large(used_pages())));
}

bool Retention::apply(const Ageing& ageing) {
    const std::int64_t last = value("SELECT last_row FROM store");
    database_.execute("UPDATE store SET age_s = age_s + ?", ageing.elapsed_s);
    // Each mark takes in later rows for a thousandth of the time that they are kept.
    const double period_s = settings_.keep_days.value_or(90) * 86.4;
    const std::int64_t marked = value("SELECT max(last_row) FROM ages");
    if (last > std::max(marked, value("SELECT removed_row FROM store"))) {
        database_.execute(
            "DELETE FROM ages WHERE last_row = ?1 AND (unix_ns IS NULL) = (?3 IS NULL) AND "
            "CAST(age_s / ?2 AS INTEGER) = (SELECT CAST(age_s / ?2 AS INTEGER) FROM store) AND "
            "(?3 IS NULL OR abs(unix_ns - ?3) < ?2 * 1e9)",
            marked, period_s, ageing.trusted_ns);
        database_.execute("INSERT INTO ages SELECT last_row, age_s, ? FROM store", ageing.trusted_ns);
    }

    const Ageing now{0, ageing.trusted_ns};
    std::int64_t removed = value("SELECT removed_row FROM store");
    const std::int64_t furthest = std::min(last, removed + most_removed_rows);
    if (const std::int64_t expired = expired_row(now); expired > 0) remove_up_to(removed = std::min(expired, furthest));
    // A step must fit the log, since the disk may have no more room.
    const std::int64_t log_pages = 1 + log_bytes_ / value("PRAGMA page_size");
    const std::int64_t least_pages = used_pages() - log_pages;
    while (removed < furthest && used_pages() > least_pages && is_too_large(used_pages())) {
        remove_up_to(removed = std::min(furthest, removed + 1 + (last - removed) / 200));
    }
    if (const auto recording = expired_recording(now)) remove_source(*recording);
    if (is_roomy()) database_.run_script(fmt::format("PRAGMA incremental_vacuum({})", 1 + log_pages / 2));
    return is_due(now);
}

bool Retention::is_roomy() {
    // Free pages are used again, so the file gives them up only to make room for clips, or for a lower limit.
    return is_too_large(value("PRAGMA page_count")) && value("PRAGMA freelist_count") > 0 &&
           value("PRAGMA auto_vacuum") == 2;
}

void Retention::remove_up_to(std::int64_t row) {
    for (const char* table : {"frame_rows", "event_rows", "gap_rows"}) {
        database_.execute(fmt::format("DELETE FROM {} WHERE id <= ?", table), row);
    }
    for (const char* table : {"summary_rows", "ages"}) {
        database_.execute(fmt::format("DELETE FROM {} WHERE last_row <= ?", table), row);
    }
    database_.execute("UPDATE store SET removed_row = max(removed_row, ?)", row);
    // The latest run says when the daemon stopped, and a recording that it has been analysed.
    database_.execute(
        "DELETE FROM sources WHERE path IS NULL AND NOT is_open AND last_row <= ? AND "
        "id < (SELECT max(id) FROM sources WHERE path IS NULL)",
        row);
}

void Retention::remove_source(std::int64_t source) {
    for (const auto& [table, row] :
         {std::pair{"frame_rows", "id"}, {"event_rows", "id"}, {"gap_rows", "id"}, {"summary_rows", "last_row"}}) {
        database_.execute(
            fmt::format("DELETE FROM {0} WHERE source = ?1 AND {1} > (SELECT after_row FROM sources WHERE id = ?1) "
                        "AND {1} <= (SELECT last_row FROM sources WHERE id = ?1)",
                        table, row),
            source);
    }
    database_.execute("DELETE FROM sources WHERE id = ?", source);
}

void Retention::shrink_log() {
    struct stat log{};
    if (stat((database_path(settings_.path) + "-wal").c_str(), &log) != 0 || log.st_size <= log_bytes_) return;
    // It must not wait for a reader.
    database_.run_script("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 2000");
}

}  // namespace spectrad::storage
