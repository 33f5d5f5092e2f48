#include "daemon/store/schema.hpp"

#include <fmt/core.h>

#include <cmath>

#include "daemon/common/digest.hpp"
#include "protocol/input_error.hpp"

namespace spectrad::storage {
namespace {

constexpr std::int64_t application_id = 0x53504354;  // "SPCT"
constexpr std::int64_t schema_version = 1;

// docs/store.md describes it. It is for SQLite 3.22, which JetPack 4 has.
const char* const tables = R"(
CREATE TABLE store (
    uuid TEXT NOT NULL,
    last_row INTEGER NOT NULL DEFAULT 0,     -- Frames, events and gaps take their ids from one sequence.
    removed_row INTEGER NOT NULL DEFAULT 0,  -- All up to here have been removed.
    sent_row INTEGER NOT NULL DEFAULT 0,     -- The MQTT broker has acknowledged all up to here.
    age_s REAL NOT NULL DEFAULT 0,           -- How long daemons have run on this store.
    clip_bytes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sources (                       -- A run of the daemon, or a recording.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL UNIQUE,
    node TEXT NOT NULL,
    path TEXT,
    stamp TEXT,                              -- The file's size, date and name.
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    after_row INTEGER NOT NULL,              -- Its rows have ids above this,
    last_row INTEGER NOT NULL,               -- and up to this.
    is_open INTEGER NOT NULL
);
CREATE INDEX sources_by_path ON sources (path);
CREATE TABLE streams (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES streams,
    json TEXT NOT NULL,
    unit TEXT NOT NULL,
    frames INTEGER NOT NULL DEFAULT 0,       -- Or events.
    bytes INTEGER NOT NULL DEFAULT 0,        -- Of their values, or their clips.
    start_ns INTEGER,                        -- Its frames have all lain within these.
    end_ns INTEGER
);
CREATE TABLE places (                        -- What each value of a frame is.
    description INTEGER NOT NULL REFERENCES descriptions,
    place INTEGER NOT NULL,
    channel INTEGER,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (description, place)
) WITHOUT ROWID;
CREATE TABLE frame_rows (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES streams,
    description INTEGER NOT NULL REFERENCES descriptions,
    source INTEGER NOT NULL REFERENCES sources,
    start_ns INTEGER NOT NULL,
    length_ns INTEGER NOT NULL,
    count INTEGER NOT NULL,                  -- 1, but for audio.
    coverage REAL NOT NULL,
    clipped INTEGER NOT NULL,
    extras TEXT,                             -- The stream's other columns, in JSON.
    data BLOB NOT NULL                       -- Little-endian floats, of the description's dtype.
);
CREATE INDEX frames_by_time ON frame_rows (stream, start_ns);
CREATE TABLE summary_rows (                  -- One source's frames in one interval.
    id INTEGER PRIMARY KEY,
    description INTEGER NOT NULL REFERENCES descriptions,
    source INTEGER NOT NULL REFERENCES sources,
    grain_ns INTEGER NOT NULL,               -- The interval's length,
    interval INTEGER NOT NULL,               -- and its start over that.
    last_row INTEGER NOT NULL,               -- It is removed with this, its newest frame.
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    heard_ns INTEGER NOT NULL,
    clipped INTEGER NOT NULL,
    combined BLOB NOT NULL,                  -- Each is a frame, in float32.
    highest BLOB NOT NULL
);
CREATE INDEX summaries_by_time ON summary_rows (description, grain_ns, interval);
CREATE INDEX summaries_by_row ON summary_rows (last_row);
CREATE TABLE event_rows (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES streams,
    description INTEGER NOT NULL REFERENCES descriptions,
    source INTEGER NOT NULL REFERENCES sources,
    number INTEGER NOT NULL,                 -- The id in its messages.
    is_open INTEGER NOT NULL,                -- 1 while it is under way, and 2 while only its clip is.
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    label TEXT,
    peak REAL,
    low_hz REAL,
    high_hz REAL,
    suppressed INTEGER NOT NULL,
    clip TEXT,
    clip_start_ns INTEGER,
    clip_length_ns INTEGER,
    clip_gap_ns INTEGER,
    clip_channel INTEGER,                    -- The place of the event's channel in the clip.
    clip_bytes INTEGER NOT NULL
);
CREATE INDEX events_by_time ON event_rows (stream, start_ns);
CREATE INDEX open_events ON event_rows (source, stream, number) WHERE is_open;
CREATE TABLE gap_rows (
    id INTEGER PRIMARY KEY,
    stream INTEGER REFERENCES streams,       -- NULL for all.
    source INTEGER NOT NULL REFERENCES sources,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    cause TEXT NOT NULL
);
CREATE TABLE ages (                          -- When all rows up to one had been written.
    last_row INTEGER PRIMARY KEY,
    age_s REAL NOT NULL,
    unix_ns INTEGER                          -- If the clock was to be trusted.
);
CREATE TABLE loose_clips (path TEXT PRIMARY KEY) WITHOUT ROWID;  -- Files that no event lists, and that are to go.
CREATE TABLE float_bytes (byte BLOB PRIMARY KEY, value INTEGER NOT NULL, scale REAL NOT NULL) WITHOUT ROWID;

CREATE TRIGGER frames_added AFTER INSERT ON frame_rows BEGIN
    UPDATE descriptions SET frames = frames + new.count, bytes = bytes + length(new.data),
        start_ns = min(ifnull(start_ns, new.start_ns), new.start_ns),
        end_ns = max(ifnull(end_ns, new.start_ns), new.start_ns + new.length_ns) WHERE id = new.description;
END;
CREATE TRIGGER frames_removed AFTER DELETE ON frame_rows BEGIN
    UPDATE descriptions SET frames = frames - old.count, bytes = bytes - length(old.data) WHERE id = old.description;
END;
CREATE TRIGGER event_added AFTER INSERT ON event_rows BEGIN
    UPDATE descriptions SET frames = frames + 1, bytes = bytes + new.clip_bytes WHERE id = new.description;
    UPDATE store SET clip_bytes = clip_bytes + new.clip_bytes;
    DELETE FROM loose_clips WHERE path = new.clip;
END;
CREATE TRIGGER event_removed AFTER DELETE ON event_rows BEGIN
    UPDATE descriptions SET frames = frames - 1, bytes = bytes - old.clip_bytes WHERE id = old.description;
    UPDATE store SET clip_bytes = clip_bytes - old.clip_bytes;
    INSERT OR IGNORE INTO loose_clips SELECT old.clip WHERE old.clip IS NOT NULL;
END;
)";

// SQL cannot read a float, so `frames` looks up its first two bytes and its last two, which in a half are the same.
// The last one's `scale` has a float32's sign and most of its exponent.
const char* const views = R"(
CREATE VIEW frames AS
SELECT s.name AS stream, {start} AS start, {frame_end} AS "end", p.channel, p.name,
       CASE p.bytes WHEN 2
       THEN (b0.value + 256 * (b1.value & 3) + 1024 * ((b1.value & 124) > 0))
           * (1 << max((b1.value >> 2) & 31, 1)) * (1 - 2 * (b1.value >> 7)) / 33554432.0
       ELSE (b0.value + 256 * b1.value + 65536 * (b2.value & 127) + 8388608 * ((b3.value & 127) + (b2.value >> 7) > 0))
           * b3.scale * (1 + max(b2.value >> 7, (b3.value & 127) = 0)) END AS value,
       p.unit, r.coverage, r.clipped, r.start_ns, r.id
FROM streams s CROSS JOIN frame_rows r ON r.stream = s.id CROSS JOIN places p ON p.description = r.description
CROSS JOIN float_bytes b0 ON b0.byte = substr(r.data, p.bytes * p.place + 1, 1)
CROSS JOIN float_bytes b1 ON b1.byte = substr(r.data, p.bytes * p.place + 2, 1)
CROSS JOIN float_bytes b2 ON b2.byte = substr(r.data, p.bytes * (p.place + 1) - 1, 1)
CROSS JOIN float_bytes b3 ON b3.byte = substr(r.data, p.bytes * (p.place + 1), 1);
CREATE VIEW events AS
SELECT s.name AS stream, {start} AS start, {end} AS "end", r.channel, r.label, r.peak, d.unit, r.low_hz, r.high_hz,
       r.clip, o.path AS recording, r.is_open, r.start_ns, r.id
FROM event_rows r JOIN streams s ON s.id = r.stream JOIN descriptions d ON d.id = r.description
LEFT JOIN sources o ON o.id = r.source;
CREATE VIEW gaps AS
SELECT s.name AS stream, {start} AS start, {end} AS "end", (r.end_ns - r.start_ns) / 1e9 AS seconds, r.cause,
       r.start_ns, r.id
FROM gap_rows r LEFT JOIN streams s ON s.id = r.stream;
)";

std::string utc_sql(const std::string& ns) {
    return "strftime('%Y-%m-%dT%H:%M:%fZ', (" + ns + ") / 1e9, 'unixepoch')";
}

}  // namespace

bool has_schema(Database& database, const std::string& path) {
    const std::int64_t version = database.integer("PRAGMA user_version").value_or(0);
    if (version == 0 && database.integer("SELECT count(*) FROM sqlite_master") == 0) return false;
    if (version > schema_version) {
        throw InputError(
            fmt::format("{} is of a newer spectrad: its version is {}, and this one knows up to {}; upgrade, "
                        "or choose another folder",
                        path, version, schema_version));
    }
    if (version < 1 || database.integer("PRAGMA application_id") != application_id) {
        throw InputError(path + " is another program's database; move it away, or choose another folder");
    }
    return true;
}

void create_schema(Database& database) {
    transact(database, [&] {
        database.run_script(tables);
        database.run_script(fmt::format(views, fmt::arg("start", utc_sql("r.start_ns")),
                                        fmt::arg("end", utc_sql("r.end_ns")),
                                        fmt::arg("frame_end", utc_sql("r.start_ns + r.length_ns"))));
        database.run_script(
            fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, schema_version));
        database.execute("INSERT INTO store (uuid) VALUES (?)", random_token());
        for (int value = 0; value < 256; ++value) {
            const auto byte = static_cast<char>(value);
            database.execute("INSERT INTO float_bytes VALUES (?, ?, ?)", Blob{{&byte, 1}}, value,
                             std::ldexp(value < 128 ? 1.0 : -1.0, 2 * (value % 128) - 150));
        }
    });
}

}  // namespace spectrad::storage
