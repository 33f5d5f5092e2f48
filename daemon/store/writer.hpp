#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "daemon/store/folder.hpp"
#include "daemon/store/retention.hpp"
#include "daemon/store/rows.hpp"
#include "daemon/store/summary_rows.hpp"

namespace spectrad::storage {

/// How far a broker has taken the rows of one store.
struct SentMark {
    std::string uuid;
    std::int64_t row = 0;
};

/// A store that is open for writing, on one thread. After any of its methods has thrown, open it anew.
class Writer {
public:
    /// The folder's lock must be held. It clears up after a writer that was killed, but for `own_token`'s rows.
    /// Throws Damage, InputError if the database is not for this release, or whatever the disk says.
    Writer(const StoreSettings& settings, const std::string& own_token);

    /// Of the same path.
    void set_limits(const StoreSettings& settings);

    /// Writes the first so many, all or none, and returns once that would survive a power cut. It also removes a share
    /// of what is past the limits, and says whether there is more of that.
    bool write(const std::deque<Changes>& changes, std::size_t count, const Ageing& ageing, const SentMark& sent = {});

    /// After a write: removes the files of the clips that have gone. If it throws, the write still stands.
    void tidy();

    /// Whether a write would do more than age the store.
    bool has_work(const Ageing& ageing, const SentMark& sent);

    /// Whether a recording is there whole: by its path, stamp and start, or by its token. The second notes a new path.
    bool has_file(const Source& recording, std::int64_t start_ns);
    bool has_content(const Source& recording);

    Database& database() { return database_; }
    Retention& retention() { return retention_; }

private:
    /// A stream's place in two tables, and what its description says.
    struct Ids {
        std::int64_t stream;
        std::int64_t description;
        Description read;
    };

    void clear_up(const std::string& own_token);
    void place_clips(const std::deque<Changes>& changes, std::size_t count);
    void remove_loose_clips();
    void add(const Changes& changes);
    std::int64_t open_source(const Source& source);
    void add_row(std::int64_t source, const FrameRow& row);
    void add_row(std::int64_t source, const EventRow& row);
    void add_row(std::int64_t source, const GapRow& row);
    void add_row(std::int64_t /*source*/, const StreamRow& row) { ids_of(row.stream); }
    std::int64_t stream_id(const std::string& name);
    const Ids& ids_of(const std::shared_ptr<const Stream>& stream);

    std::string folder_;
    Database database_;
    Retention retention_;
    std::int64_t last_row_ = 0;
    std::map<std::shared_ptr<const Stream>, Ids> ids_;  ///< Within one write.
    std::map<std::string, bool> is_placed_;             ///< Likewise, by clip.
    std::map<std::int64_t, SummaryWriter> summaries_;   ///< Within one source's changes, by description.
    std::vector<std::string> removed_clips_;            ///< That are still listed as loose.
};

}  // namespace spectrad::storage
