#include "daemon/store/summary_rows.hpp"

#include <cmath>
#include <optional>

#include "protocol/payload.hpp"

namespace spectrad::storage {
namespace {

/// Of one source, or of all. Gives the id of the last.
std::optional<std::int64_t> add_rows(Database& database, std::int64_t description, std::int64_t grain_ns,
                                     std::int64_t interval, std::optional<std::int64_t> source, Summary& sum) {
    static const std::string sql =
        "SELECT id, start_ns, end_ns, heard_ns, clipped, combined, highest FROM summary_rows "
        "WHERE description = ? AND grain_ns = ? AND interval = ? AND source = ifnull(?, source)";
    std::optional<std::int64_t> id;
    for (Database::Rows row = database.query(sql, description, grain_ns, interval, source); row.next();) {
        std::vector<float> values;
        values.reserve(2 * sum.frame_floats());
        for (const int column : {5, 6}) {
            if (row.bytes(column).size() != sum.frame_floats() * sizeof(float))
                throw Damage("the store is damaged: a summary does not fit its description");
            append_values(values, row.bytes(column), /*is_half=*/false);
        }
        id = row.integer(0);
        sum.add({{row.integer(1), row.integer(2)},
                 row.real(3),
                 row.integer(4) != 0,
                 values.data(),
                 &values[sum.frame_floats()]});
    }
    return id;
}

}  // namespace

void read_summaries(Database& database, std::int64_t description, std::int64_t grain_ns, std::int64_t interval,
                    Summary& sum) {
    add_rows(database, description, grain_ns, interval, std::nullopt, sum);
}

SummaryWriter::SummaryWriter(Database& database, std::int64_t description, std::int64_t source,
                             const Description& stream)
    : database_(database), description_(description), source_(source), is_half_(stream.is_half) {
    for (const std::int64_t grain_ns : grains_ns) {
        if (is_summarised(stream.frame_s, stream.frame_floats(), grain_ns))
            levels_.push_back({grain_ns, Summary{stream}});
    }
}

void SummaryWriter::add(const FrameRow& row, std::int64_t id) {
    if (levels_.empty()) return;
    for (std::size_t index = 0; index < levels_.size(); ++index) {
        const std::int64_t grain_ns = levels_[index].grain_ns;
        if (interval_of(row.time, grain_ns) != interval_of(latest_, grain_ns)) save(index);
    }
    latest_ = row.time;
    latest_id_ = id;
    values_.clear();
    append_values(values_, row.data, is_half_);
    Summary& sum = levels_.front().sum;
    const double heard_ns = row.coverage * static_cast<double>(row.time.end_ns - row.time.start_ns) / row.count;
    for (std::size_t at = 0; at < values_.size(); at += sum.frame_floats())
        sum.add({row.time, heard_ns, row.is_clipped, &values_[at], &values_[at]});
}

void SummaryWriter::finish() {
    for (std::size_t index = 0; index < levels_.size(); ++index) save(index);
}

void SummaryWriter::save(std::size_t index) {
    auto& [grain_ns, sum] = levels_[index];
    if (sum.is_empty()) return;
    if (index + 1 < levels_.size()) levels_[index + 1].sum.add(sum.result());
    const std::int64_t interval = interval_of(latest_, grain_ns);
    const std::optional<std::int64_t> id = add_rows(database_, description_, grain_ns, interval, source_, sum);
    const Summary::Part all = sum.result();
    const auto blob = [bytes = sum.frame_floats() * sizeof(float)](const float* values) {
        return Blob{{reinterpret_cast<const char*>(values), bytes}};
    };
    // An update in place dirties fewer pages than a replacement would.
    database_.execute(id ? "UPDATE summary_rows SET last_row = ?6, start_ns = ?7, end_ns = ?8, heard_ns = ?9, "
                           "clipped = ?10, combined = ?11, highest = ?12 WHERE id = ?1"
                         : "INSERT INTO summary_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      id, description_, source_, grain_ns, interval, latest_id_, all.time.start_ns, all.time.end_ns,
                      std::llround(all.heard_ns), all.is_clipped, blob(all.combined), blob(all.highest));
    sum.clear();
}

}  // namespace spectrad::storage
