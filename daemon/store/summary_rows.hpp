#pragma once

// The table of summaries, which lets a month be drawn without reading its frames.

#include <cstdint>
#include <vector>

#include "daemon/store/database.hpp"
#include "daemon/store/rows.hpp"
#include "daemon/store/summary.hpp"

namespace spectrad::storage {

/// Adds those of one interval, from every source, to a summary of that description's frames.
void read_summaries(Database& database, std::int64_t description, std::int64_t grain_ns, std::int64_t interval,
                    Summary& sum);

/// Brings the summaries up to date with some frames of one description and source, within their transaction.
class SummaryWriter {
public:
    SummaryWriter(Database& database, std::int64_t description, std::int64_t source, const Description& stream);

    void add(const FrameRow& row, std::int64_t id);
    void finish();

private:
    /// What is new in the latest interval of one grain. It goes into the next coarser when it is saved.
    struct Level {
        std::int64_t grain_ns;
        Summary sum;
    };

    void save(std::size_t index);

    Database& database_;
    std::int64_t description_;
    std::int64_t source_;
    bool is_half_;
    std::vector<Level> levels_;  ///< The finest first.
    TimeSpan latest_;
    std::int64_t latest_id_ = 0;
    std::vector<float> values_;
};

}  // namespace spectrad::storage
