#include "daemon/store/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "daemon/store/folder.hpp"
#include "protocol/input_error.hpp"
#include "protocol/payload.hpp"

namespace spectrad::storage {
namespace {

constexpr std::size_t page_bytes = 1 << 20;
/// A second, by a slow clock.
constexpr std::int64_t longest_audio_row_ns = 1'100'000'000;

const char* const select_frames =
    "SELECT r.id, description, start_ns, length_ns, count, coverage, clipped, extras, data FROM frame_rows r ";
const char* const select_events =
    "SELECT r.id, description, r.start_ns, r.end_ns, channel, label, peak, low_hz, high_hz, clip, clip_start_ns, "
    "clip_length_ns, clip_gap_ns, clip_channel, clip_bytes, path, s.start_ns, s.end_ns "
    "FROM event_rows r LEFT JOIN sources s ON s.id = source ";
const char* const next_in_time =
    "WHERE stream = ?1 AND r.start_ns >= ?2 AND r.start_ns < ?4 AND (r.start_ns > ?2 OR r.id > ?3) ";

}  // namespace

Reader::Reader(std::string folder) : folder_(std::move(folder)), database_(open_to_read(folder_)) {
    if (!database_) throw InputError(folder_ + " is no store; name the folder that holds spectrad.db");
}

const Layout& Reader::layout(std::int64_t description) {
    if (const auto found = layouts_.find(description); found != layouts_.end()) return found->second;
    Database::Rows row = database_->query(
        "SELECT name, json FROM descriptions d JOIN streams s ON s.id = d.stream WHERE d.id = ?", description);
    const bool is_there = row.next();
    try {
        return layouts_
            .try_emplace(description, row.text(0), read_description(Json::parse(is_there ? row.text(1) : "")),
                         description)
            .first->second;
    } catch (const std::exception&) {
        throw Damage(folder_ + " is damaged: a stream's description cannot be read");
    }
}

std::int64_t Reader::stream_id(const std::string& name) {
    return database_->integer("SELECT id FROM streams WHERE name = ?", name).value_or(0);
}

std::vector<StreamSummary> Reader::streams() {
    std::vector<StreamSummary> all;
    Database::Rows rows = database_->query(
        "SELECT s.id, name, sum(frames), sum(bytes), max(d.id) FROM streams s JOIN descriptions d ON d.stream = s.id "
        "GROUP BY name ORDER BY name");
    while (rows.next()) {
        StreamSummary stream{
            rows.text(1), &layout(rows.integer(4)), {INT64_MAX, INT64_MIN}, rows.integer(2), rows.integer(3)};
        for (const std::string table : {"start_ns + length_ns FROM frame_rows", "end_ns FROM event_rows"}) {
            for (const std::string order : {"", "DESC"}) {
                Database::Rows row = database_->query(
                    fmt::format("SELECT description, start_ns, {} WHERE stream = ? ORDER BY start_ns {} LIMIT 1", table,
                                order),
                    rows.integer(0));
                if (!row.next()) continue;
                if (row.integer(2) >= stream.time.end_ns) stream.latest = &layout(row.integer(0));
                stream.time = {std::min(stream.time.start_ns, row.integer(1)),
                               std::max(stream.time.end_ns, row.integer(2))};
            }
        }
        if (stream.time.start_ns > stream.time.end_ns) stream.frames = 0;  // They have just been removed.
        all.push_back(stream);
    }
    return all;
}

std::vector<const Layout*> Reader::layouts(const std::string& stream, TimeSpan span) {
    const std::int64_t id = stream_id(stream);
    const bool has_changed =
        database_->integer("SELECT count(*) FROM descriptions WHERE stream = ? AND frames > 0", id) > 1;
    std::vector<const Layout*> found;
    for (const std::string table : {"frame_rows", "event_rows"}) {
        Database::Rows rows =
            database_->query("SELECT DISTINCT description FROM " + table +
                                 " WHERE stream = ? AND start_ns >= ? AND start_ns < ? ORDER BY start_ns LIMIT ?",
                             id, span.start_ns, span.end_ns, has_changed ? -1 : 1);
        while (rows.next()) found.push_back(&layout(rows.integer(0)));
    }
    const char* const earlier =
        "SELECT description FROM frame_rows WHERE stream = ?1 AND start_ns >= ?2 - ?3 AND start_ns < ?2 AND count > 1 "
        "AND start_ns + length_ns > ?2";
    if (const auto audio = database_->integer(earlier, id, span.start_ns, longest_audio_row_ns)) {
        if (std::count(found.begin(), found.end(), &layout(*audio)) == 0) found.insert(found.begin(), &layout(*audio));
    }
    return found;
}

std::optional<std::pair<std::int64_t, std::int64_t>> Reader::pass_frames(Database::Rows rows, const OnFrame& take) {
    struct Held {
        std::int64_t id;
        const Layout& layout;
        TimedFrame frame;
        std::size_t offset;
        std::int64_t count;
    };
    std::vector<Held> page;
    std::vector<float> values;
    for (Database::Rows row = std::move(rows);
         (values.size() + 32 * page.size()) * sizeof(float) < page_bytes && row.next();) {
        const Layout& own = layout(row.integer(1));
        const std::string_view data = row.bytes(8);
        const std::size_t frame_bytes = own.description.frame_floats() * (own.description.is_half ? 2 : sizeof(float));
        const std::int64_t count = row.integer(4);
        if (count < 1 || data.size() % frame_bytes != 0 ||
            data.size() / frame_bytes != static_cast<std::size_t>(count)) {
            throw Damage(folder_ + " is damaged: a frame does not fit its description");
        }
        TimedFrame frame{row.integer(2), row.integer(2) + row.integer(3), static_cast<float>(row.real(5)),
                         row.integer(6) != 0};
        if (!row.is_null(7)) frame.extras = Json::parse(row.text(7), nullptr, /*allow_exceptions=*/false);
        page.push_back({row.integer(0), own, std::move(frame), values.size(), count});
        append_values(values, data, own.description.is_half);
    }
    if (page.empty()) return std::nullopt;
    const std::pair last{page.back().frame.start_ns, page.back().id};
    for (Held& held : page) {
        const TimeSpan whole{held.frame.start_ns, held.frame.end_ns};
        for (std::int64_t index = 0; index < held.count; ++index) {
            held.frame.start_ns = index == 0 ? whole.start_ns : held.frame.end_ns;
            held.frame.end_ns = whole.start_ns + (whole.end_ns - whole.start_ns) * (index + 1) / held.count;
            held.frame.values = &values[held.offset + index * held.layout.description.frame_floats()];
            take(held.layout, held.frame, held.id);
        }
    }
    return last;
}

std::optional<std::pair<std::int64_t, std::int64_t>> Reader::pass_events(Database::Rows rows, const OnEvent& take) {
    std::vector<std::tuple<const Layout*, StoredEvent, std::int64_t>> page;
    for (Database::Rows row = std::move(rows); page.size() * sizeof(StoredEvent) < page_bytes && row.next();) {
        const auto number = [&](int column) {
            return row.is_null(column) ? NAN : static_cast<float>(row.real(column));
        };
        const StoredEvent event{
            {row.integer(2), row.integer(3), static_cast<int>(row.integer(4)), row.text(5), number(6), number(7),
             number(8), row.text(9)},
            {row.integer(10), row.integer(11), row.integer(12), static_cast<int>(row.integer(13)), row.integer(14)},
            row.text(15),
            {row.integer(16), row.integer(17)}};
        page.emplace_back(&layout(row.integer(1)), event, row.integer(0));
    }
    if (page.empty()) return std::nullopt;
    for (const auto& [own, event, id] : page) take(*own, event, id);
    return std::pair{std::get<StoredEvent>(page.back()).start_ns, std::get<std::int64_t>(page.back())};
}

void Reader::read_frames(const std::string& stream, TimeSpan span, const OnFrame& take,
                         const std::vector<const Layout*>& layouts) {
    std::string ids = "0";
    for (const Layout* each : layouts) ids += "," + std::to_string(each->id);
    const std::string sql = std::string{select_frames} + next_in_time +
                            (layouts.empty() ? "" : "AND description IN (" + ids + ") ") +
                            "AND r.id <= ?5 ORDER BY r.start_ns, r.id";
    const std::int64_t id = stream_id(stream);
    const std::optional<std::int64_t> newest = database_->integer("SELECT last_row FROM store");
    // A row of audio that starts earlier may reach into the span.
    const std::int64_t first_ns = std::max(span.start_ns, INT64_MIN + longest_audio_row_ns) - longest_audio_row_ns;
    const auto take_within = [&](const Layout& own, const TimedFrame& frame, std::int64_t row) {
        if (frame.start_ns >= span.start_ns && frame.start_ns < span.end_ns) take(own, frame, row);
    };
    for (auto at = std::make_optional(std::pair{first_ns, std::int64_t{0}}); at;) {
        at = pass_frames(database_->query(sql, id, at->first, at->second, span.end_ns, newest), take_within);
    }
}

void Reader::read_events(const std::string& stream, TimeSpan span, const OnEvent& take) {
    const std::string sql = std::string{select_events} + next_in_time + "AND r.is_open <= ?5 ORDER BY r.start_ns, r.id";
    const std::int64_t id = stream_id(stream);
    const bool are_open_ones_over = !has_writer(folder_);
    for (auto at = std::make_optional(std::pair{span.start_ns, std::int64_t{0}}); at;) {
        at = pass_events(database_->query(sql, id, at->first, at->second, span.end_ns, are_open_ones_over), take);
    }
}

bool Reader::read_event(std::int64_t id, const OnEvent& take) {
    return pass_events(database_->query(std::string{select_events} + "WHERE r.id = ?", id), take).has_value();
}

void Reader::read_gaps(const std::string& stream, TimeSpan span, const std::function<void(const GapRow&)>& take) {
    for (std::int64_t last = 0;;) {
        std::vector<GapRow> page;
        for (Database::Rows row = database_->query("SELECT g.id, name, start_ns, end_ns, cause FROM gap_rows g LEFT "
                                                   "JOIN streams s ON s.id = stream WHERE "
                                                   "g.id > ?1 AND end_ns > ?2 AND start_ns < ?3 AND (?4 = '' OR name "
                                                   "IS NULL OR name = ?4) ORDER BY g.id LIMIT 4096",
                                                   last, span.start_ns, span.end_ns, stream);
             row.next();) {
            last = row.integer(0);
            page.push_back({row.is_null(1) ? std::nullopt : std::make_optional(row.text(1)),
                            {row.integer(2), row.integer(3)},
                            row.text(4)});
        }
        if (page.empty()) return;
        for (const GapRow& gap : page) take(gap);
    }
}

void Reader::read_rows(const std::vector<std::string>& streams, std::int64_t after, std::int64_t last,
                       const OnFrame& take_frame, const OnEvent& take_event) {
    std::string ids = "0";
    for (const std::string& stream : streams) ids += "," + std::to_string(stream_id(stream));
    const std::string rest = "WHERE r.id > ? AND r.id <= ? AND +stream IN (" + ids + ") ";
    for (auto at = std::make_optional(std::pair{after, after}); at;) {
        at = pass_frames(database_->query(select_frames + rest + "ORDER BY r.id", at->second, last), take_frame);
    }
    for (auto at = std::make_optional(std::pair{after, after}); at;) {
        at = pass_events(database_->query(select_events + rest + "AND NOT r.is_open ORDER BY r.id", at->second, last),
                         take_event);
    }
}

}  // namespace spectrad::storage
