#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/store/keeper.hpp"

namespace spectrad {

/// Where the workers of `analyze` bring their rows. Whoever brings the last of a batch writes it. Its methods are for
/// any thread, and throw what the store does.
class Depot {
public:
    explicit Depot(const StoreSettings& settings);

    bool has_file(const storage::Source& recording, std::int64_t start_ns);
    /// False if that recording is there, or has been claimed.
    bool claim(const storage::Source& recording);
    /// Takes back the rows of a recording that was claimed.
    void give_up(const storage::Source& recording);
    /// The paths of those that were refused a claim because of one that was given up.
    std::vector<std::string> lost_copies();

    /// The rows take about so much memory.
    void add(storage::Changes changes, std::size_t bytes);

    /// Writes what is left, and warns of rows that `max_mb` has cost and of recordings that overlap.
    void finish();

private:
    struct Claim {
        bool is_given_up = false;
        std::vector<std::string> copies;
    };

    storage::Writer& writer() const;
    void write();

    std::mutex mutex_;  ///< Guards what follows.
    storage::Keeper keeper_;
    storage::Writer* writer_ = nullptr;    ///< Null after a failure.
    std::map<std::string, Claim> claims_;  ///< By token.
    std::deque<storage::Changes> changes_;
    std::size_t bytes_ = 0;
    std::int64_t due_ns_ = 0;
    std::optional<std::int64_t> removed_row_;
};

}  // namespace spectrad
