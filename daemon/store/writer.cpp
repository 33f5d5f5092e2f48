#include "daemon/store/writer.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdlib>
#include <utility>

#include "daemon/common/folders.hpp"
#include "daemon/store/schema.hpp"

namespace spectrad::storage {
namespace {

/// A larger one would take too long to read at each start.
constexpr off_t most_checked_bytes = 64 << 20;
/// The view `frames` leaves out a stream with more values than this in a frame.
constexpr std::size_t most_places = 20000;

const char* const whole_recordings =
    "SELECT path FROM sources WHERE NOT is_open AND after_row >= (SELECT removed_row FROM store) AND ";

void check_wholeness(Database& database, const std::string& path) {
    if (struct stat status{}; stat(path.c_str(), &status) != 0 || status.st_size > most_checked_bytes) return;
    Database::Rows verdict = database.query("PRAGMA quick_check(1)");
    if (verdict.next() && verdict.text(0) != "ok") throw Damage(path + " is damaged: it fails SQLite's check");
}

void add_places(Database& database, std::int64_t id, const Description& stream) {
    if (stream.has_events || stream.look == Description::Look::waveform || stream.frame_floats() > most_places) return;
    const Table table{stream};
    std::int64_t place = 0;
    for (const std::string& channel : table.channels) {
        for (std::size_t value = 0; value < table.row_floats(); ++value, ++place) {
            const std::size_t index = table.is_complex ? value / 2 : value;
            const char* part = value % 2 == 0 ? " real" : " imaginary";
            database.execute("INSERT INTO places VALUES (?, ?, nullif(?, ''), ?, ?, ?)", id, place, channel,
                             table.titles[index] + (table.is_complex ? part : ""), stream.unit_at(index),
                             stream.is_half ? 2 : 4);
        }
    }
}

}  // namespace

Writer::Writer(const StoreSettings& settings, const std::string& own_token)
    : folder_(settings.path), database_(database_path(folder_), Database::Access::write), retention_(database_) {
    const std::string path = database_path(folder_);
    try {
        const bool is_new = !has_schema(database_, path);
        check_wholeness(database_, path);
        if (is_new) database_.run_script("PRAGMA auto_vacuum = INCREMENTAL");
        database_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
        database_.run_script("PRAGMA secure_delete = OFF");  // Debian's default would write every removed page again.
        if (is_new) create_schema(database_);
        if (is_new) sync_folder(folder_);
        set_limits(settings);
        transact(database_, [&] { clear_up(own_token); });
    } catch (const std::exception&) {
        database_.abandon();
        throw;
    }
    remove_unfinished_clips(folder_);
    tidy();
}

void Writer::set_limits(const StoreSettings& settings) {
    retention_.set_limits(settings);
}

void Writer::clear_up(const std::string& own_token) {
    std::vector<std::int64_t> ids;
    const auto list = [&](const char* sql) {
        ids.clear();
        for (Database::Rows rows = database_.query(sql, own_token); rows.next();) ids.push_back(rows.integer(0));
    };
    list("SELECT id FROM sources WHERE is_open AND path IS NOT NULL AND token != ?");
    for (const std::int64_t source : ids) retention_.remove_source(source);
    // An event that was under way ends where it was last heard of.
    list(
        "SELECT e.id FROM event_rows e INDEXED BY open_events LEFT JOIN sources s ON s.id = e.source "
        "WHERE e.is_open AND s.token IS NOT ? ORDER BY e.id");
    for (const std::int64_t id : ids) {
        database_.execute("UPDATE store SET last_row = last_row + 1");
        database_.execute("UPDATE event_rows SET id = (SELECT last_row FROM store), is_open = 0 WHERE id = ?", id);
    }
    database_.execute(
        "UPDATE sources SET is_open = 0, last_row = (SELECT last_row FROM store) WHERE is_open AND token != ?",
        own_token);
}

bool Writer::has_file(const Source& recording, std::int64_t start_ns) {
    return database_
        .integer(whole_recordings + std::string{"path = ? AND stamp = ? AND start_ns = ?"}, recording.path,
                 recording.stamp, start_ns)
        .has_value();
}

bool Writer::has_content(const Source& recording) {
    std::string known_path;
    if (Database::Rows row = database_.query(whole_recordings + std::string{"token = ?"}, recording.token); row.next())
        known_path = row.text(0);
    if (!known_path.empty() && access(known_path.c_str(), F_OK) != 0) {
        database_.execute("UPDATE sources SET path = ?, stamp = ? WHERE token = ?", recording.path, recording.stamp,
                          recording.token);
    }
    return !known_path.empty();
}

bool Writer::has_work(const Ageing& ageing, const SentMark& sent) {
    return database_.integer("SELECT 1 FROM store WHERE uuid = ? AND sent_row < ?", sent.uuid, sent.row) ||
           database_.integer("SELECT 1 FROM event_rows INDEXED BY open_events WHERE is_open") ||
           retention_.is_due(ageing);
}

bool Writer::write(const std::deque<Changes>& changes, std::size_t count, const Ageing& ageing, const SentMark& sent) {
    place_clips(changes, count);
    bool has_more = false;
    transact(database_, [&] {
        for (const std::string& clip : removed_clips_)
            database_.execute("DELETE FROM loose_clips WHERE path = ?", clip);
        last_row_ = database_.integer("SELECT last_row FROM store").value_or(0);
        for (std::size_t index = 0; index < count; ++index) add(changes[index]);
        database_.execute("UPDATE store SET last_row = ?", last_row_);
        database_.execute("UPDATE store SET sent_row = max(sent_row, ?) WHERE uuid = ?", sent.row, sent.uuid);
        has_more = retention_.apply(ageing);
    });
    ids_.clear();
    is_placed_.clear();
    removed_clips_.clear();
    return has_more;
}

void Writer::tidy() {
    remove_loose_clips();
    retention_.shrink_log();
}

void Writer::place_clips(const std::deque<Changes>& changes, std::size_t count) {
    std::vector<const EventRow*> events;
    for (std::size_t index = 0; index < count; ++index) {
        for (const Row& row : changes[index].rows) {
            const auto* event = std::get_if<EventRow>(&row);
            if (event != nullptr && event->place_clip) events.push_back(event);
        }
    }
    if (events.empty()) return;
    // A file is loose until its event is written, so that a power cut in between leaves none that is never removed.
    transact(database_, [&] {
        for (const std::string& clip : std::exchange(removed_clips_, {})) {
            database_.execute("DELETE FROM loose_clips WHERE path = ?", clip);
        }
        for (const EventRow* row : events)
            database_.execute("INSERT OR IGNORE INTO loose_clips VALUES (?)", row->event.clip);
    });
    for (const EventRow* row : events) is_placed_[row->event.clip] = row->place_clip(folder_);
}

void Writer::remove_loose_clips() {
    removed_clips_.clear();
    for (Database::Rows rows = database_.query("SELECT path FROM loose_clips"); rows.next();) {
        if (remove_clip(folder_, rows.text(0))) removed_clips_.push_back(rows.text(0));
    }
}

void Writer::add(const Changes& changes) {
    const Source& source = changes.source;
    if (!source.heard && changes.rows.empty()) return;
    const std::int64_t id = open_source(source);
    for (const Row& row : changes.rows) std::visit([&](const auto& each) { this->add_row(id, each); }, row);
    for (auto& summaries : std::exchange(summaries_, {})) summaries.second.finish();
    const TimeSpan heard = source.heard.value_or(TimeSpan{});
    database_.execute("UPDATE sources SET start_ns = ?, end_ns = ?, last_row = ?, is_open = ? WHERE id = ?",
                      heard.start_ns, heard.end_ns, last_row_, source.state == Source::State::open, id);
    database_.execute(
        "UPDATE event_rows INDEXED BY open_events SET end_ns = ?1 WHERE is_open AND source = ?2 AND is_open = 1 "
        "AND end_ns < ?1",
        heard.end_ns, id);
    if (source.state == Source::State::failed) retention_.remove_source(id);
    if (source.state != Source::State::whole || !source.path) return;
    // The same file, before it grew or was mended, or as it was taken in another time zone.
    const char* const sql = "SELECT id FROM sources WHERE path = ? AND (start_ns = ? OR stamp = ?) AND id != ?";
    while (const auto earlier = database_.integer(sql, source.path, heard.start_ns, source.stamp, id))
        retention_.remove_source(*earlier);
}

std::int64_t Writer::open_source(const Source& source) {
    const char* const remains = "SELECT id FROM sources WHERE token = ? AND NOT is_open AND path IS NOT NULL";
    if (const auto id = database_.integer(remains, source.token)) retention_.remove_source(*id);
    if (const auto id = database_.integer("SELECT id FROM sources WHERE token = ?", source.token)) return *id;
    const auto stopped_ns = database_.integer("SELECT end_ns FROM sources WHERE path IS NULL ORDER BY id DESC LIMIT 1");
    const std::int64_t id = database_.insert("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, 0, 0, ?5, ?5, 1)",
                                             source.token, source.node, source.path, source.stamp, last_row_);
    if (!source.path && source.heard && stopped_ns > 0 && stopped_ns < source.heard->start_ns) {
        add_row(id, GapRow{std::nullopt, {stopped_ns.value_or(0), source.heard->start_ns}, "stopped"});
    }
    return id;
}

void Writer::add_row(std::int64_t source, const FrameRow& row) {
    static const std::string sql = "INSERT INTO frame_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const Ids& ids = ids_of(row.stream);
    database_.execute(sql, ++last_row_, ids.stream, ids.description, source, row.time.start_ns,
                      row.time.end_ns - row.time.start_ns, row.count, row.coverage, row.is_clipped, row.extras,
                      Blob{row.data});
    summaries_.try_emplace(ids.description, database_, ids.description, source, ids.read)
        .first->second.add(row, last_row_);
}

void Writer::add_row(std::int64_t source, const EventRow& row) {
    const Ids& ids = ids_of(row.stream);
    const TimedEvent& event = row.event;
    const bool has_clip = row.place_clip && is_placed_[event.clip];
    const auto of_clip = [&](auto value) { return has_clip ? std::make_optional(value) : std::nullopt; };
    // As a float prints, and not with the digits that a double would add.
    const auto plain = [](float value) { return std::strtod(fmt::format("{}", value).c_str(), nullptr); };
    database_.execute(
        "DELETE FROM event_rows INDEXED BY open_events WHERE is_open AND source = ? AND stream = ? AND number = ?",
        source, ids.stream, row.number);
    database_.execute(
        "INSERT INTO event_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ++last_row_, ids.stream, ids.description, source, row.number,
        row.awaits_clip ? 2 : static_cast<int>(row.is_open), event.start_ns, event.end_ns, event.channel,
        as_utf8(event.label), plain(event.peak), plain(event.low_hz), plain(event.high_hz), row.suppressed,
        of_clip(event.clip), of_clip(row.clip.start_ns), of_clip(row.clip.length_ns), of_clip(row.clip.gap_ns),
        of_clip(row.clip.channel), has_clip ? row.clip.bytes : 0);
}

void Writer::add_row(std::int64_t source, const GapRow& row) {
    const auto stream = row.stream ? std::make_optional(stream_id(*row.stream)) : std::nullopt;
    database_.execute("INSERT INTO gap_rows VALUES (?, ?, ?, ?, ?, ?)", ++last_row_, stream, source, row.time.start_ns,
                      row.time.end_ns, row.cause);
}

std::int64_t Writer::stream_id(const std::string& name) {
    const std::optional<std::int64_t> id = database_.integer("SELECT id FROM streams WHERE name = ?", name);
    return id ? *id : database_.insert("INSERT INTO streams (name) VALUES (?)", name);
}

const Writer::Ids& Writer::ids_of(const std::shared_ptr<const Stream>& stream) {
    if (const auto found = ids_.find(stream); found != ids_.end()) return found->second;
    const std::int64_t id = stream_id(stream->name);
    auto known =
        database_.integer("SELECT id FROM descriptions WHERE stream = ? AND json = ?", id, stream->description);
    Description description = read_description(Json::parse(stream->description));
    if (!known) {
        known = database_.insert("INSERT INTO descriptions (stream, json, unit) VALUES (?, ?, ?)", id,
                                 stream->description, description.unit);
        add_places(database_, *known, description);
    }
    return ids_[stream] = {id, *known, std::move(description)};
}

}  // namespace spectrad::storage
