#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/store/reader.hpp"
#include "daemon/store/summary.hpp"
#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// The stretch of one stored stream that a request names, cut into equal intervals.
class Period {
public:
    /// Takes `stream`, the times `from` and `to`, and optionally the time `at` and the most `columns`.
    Period(storage::Reader& store, const Request& request);

    const std::string& stream() const { return layout_->name; }
    TimeSpan span() const { return span_; }
    std::int64_t step_ns() const { return step_ns_; }
    /// As storage::interval_of counts them.
    std::int64_t first_interval() const { return first_; }
    std::int64_t intervals() const { return last_ + 1 - first_; }

    /// What the stream was like at `at`, or else at the end.
    const storage::Layout& layout() const { return *layout_; }
    /// Those of the span with its axes and unit. It comes first.
    const std::vector<const storage::Layout*>& alike_layouts() const { return alike_; }

    /// Each interval's frames of those layouts as one, in order. A long frame that reaches in from outside comes too,
    /// though it `is_inside` a neighbouring period.
    using Take = std::function<void(const storage::Summary::Part&, bool is_inside)>;
    void read(const Take& take);

    /// From the first to the last frame of any other layout that starts within a time.
    std::optional<TimeSpan> other_frames(TimeSpan time);

    /// The gaps within it: their `count`, their `seconds` in all, and the `longest`. Each is shown to `notice` too.
    Json describe_gaps(const std::function<void(const storage::GapRow&)>& notice);

private:
    const storage::Layout& layout_at(const std::string& name, std::int64_t at_ns);
    void sort_layouts();
    bool is_summarised(const Description& stream) const;

    storage::Reader& store_;
    TimeSpan span_;
    std::int64_t stream_id_;
    const storage::Layout* layout_;
    std::int64_t step_ns_;
    std::int64_t first_;
    std::int64_t last_;
    std::vector<const storage::Layout*> alike_;
    TimeSpan plain_frames_{INT64_MAX, INT64_MIN};  ///< Those of them that are not summarised lie within this.
    std::string other_layouts_;                    ///< Their ids, each after a comma.
};

}  // namespace spectrad::monitor
