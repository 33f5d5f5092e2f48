#pragma once

#include <cstdint>
#include <functional>
#include <string>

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
    std::int64_t last_interval() const { return last_; }

    /// What the stream was like at `at`, or else at the end.
    const storage::Layout& layout() const { return *layout_; }

    /// Each interval's frames as one, in order. Those whose axes or unit differ from the layout's are left out.
    void read(const std::function<void(const storage::Summary::Part&)>& take);

    /// Whether any that `read` leaves out starts within a time.
    bool has_other_frames(TimeSpan time);

    /// The gaps within it: their `count`, their `seconds` in all, and the `longest`. Each is shown to `notice` too.
    Json describe_gaps(const std::function<void(TimeSpan)>& notice);

private:
    const storage::Layout& layout_at(const std::string& name, std::int64_t at_ns);
    bool is_summarised(const Description& stream) const;

    storage::Reader& store_;
    TimeSpan span_;
    std::int64_t stream_id_;
    const storage::Layout* layout_;
    std::int64_t step_ns_;
    std::int64_t first_;
    std::int64_t last_;
    std::string other_layouts_;  ///< Their ids, each after a comma.
};

}  // namespace spectrad::monitor
