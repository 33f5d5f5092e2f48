#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "daemon/pipeline/ledger.hpp"
#include "daemon/sinks/sink.hpp"

namespace spectrad {

/// Cuts the frames that go by one name into records, and gives each its number, its time and the loss before it.
class Stamper {
public:
    using NameClip = std::function<void(const StreamInfo&, StampedEvent&)>;

    /// `lost_total` is what the input had lost before this stream came, which is no gap of its own.
    Stamper(Sink& sink, std::int64_t lost_total, NameClip name_clip = {})
        : sink_(sink), name_clip_(std::move(name_clip)), declared_lost_(lost_total) {}

    /// Frames are of this stream from now on; `seq` and the times carry on. With `gathered_frames`, every record holds
    /// that many, unless a gap, the end or a change of the stream cuts it short.
    void follow(const StreamInfo& stream, std::optional<int> gathered_frames);

    void write(TimedFrames frames);

    /// Passes on what has been gathered.
    void flush();
    /// The same, and frees what gathering takes, until it follows a stream again.
    void retire();

private:
    /// Where the latest record ended.
    struct End {
        std::int64_t next_frame;   ///< The start of the frame that would follow on.
        std::int64_t next_sample;  ///< After its last frame.
        bool is_on_grid = true;    ///< The hop and the rate are still those that it had.
    };

    void stamp(const TimedFrames& frames);
    std::optional<StampedEvent> stamp_event(const Event* event);
    /// What a record declares, at the stream's own rate.
    std::int64_t take_loss(const TimedFrames& frames);

    Sink& sink_;
    NameClip name_clip_;
    std::shared_ptr<const StreamInfo> stream_;
    std::optional<int> gathered_frames_;
    std::vector<float> gathered_;
    std::vector<Half> gathered_halves_;
    std::vector<Cell> gathered_cells_;
    TimedFrames pending_;
    std::int64_t seq_ = 0;
    std::int64_t events_ = 0;
    std::map<int, std::int64_t> event_ids_;  ///< Of each watch's latest.
    std::int64_t declared_lost_;             ///< In samples of the input.
    std::int64_t lost_total_ = 0;
    std::optional<End> end_;
    std::int64_t last_mono_ns_ = INT64_MIN;
};

}  // namespace spectrad
