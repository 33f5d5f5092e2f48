#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dsp/ops/values.hpp"
#include "dsp/schema/stream_info.hpp"

namespace spectrad {

/// Consecutive frames.
struct FrameRun {
    std::int64_t first_sample = 0;
    int count = 0;
};

/// The same, with their values.
struct FrameBlock : FrameRun {
    const float* data = nullptr;
    const Cell* cells = nullptr;  ///< [frames, columns], in host memory.
    bool predates_gap = false;    ///< They come after the latest gap, but it is for later frames to declare that.
    // Of a lone frame on the wall clock.
    std::int64_t own_hop = 0;
    std::int64_t heard_until = 0;
    const Event* event = nullptr;  ///< That a lone frame tells of.
    const Half* halves = nullptr;  ///< Of a stream that is delivered so. It may then have no `data`.

    /// As they are delivered.
    const void* values() const { return halves != nullptr ? static_cast<const void*>(halves) : data; }
    std::int64_t hop(std::int64_t usual) const { return own_hop > 0 ? own_hop : usual; }
    /// Where a frame that followed on would start.
    std::int64_t next_sample(std::int64_t usual_hop) const { return first_sample + count * hop(usual_hop); }
};

/// Where a node puts the frames of one batch. Only the constructor allocates.
class FrameOutput {
public:
    /// The node writes at `values`, and floats are read at `readable` once the batch is done. In a dry run, both are
    /// null.
    FrameOutput(const StreamInfo& info, int capacity, FrameValues values, const float* readable);
    /// Where both are the same.
    FrameOutput(const StreamInfo& info, int capacity, float* values)
        : FrameOutput(info, capacity, {values, nullptr}, values) {}

    /// Room for so many more frames, which may be none. Throws if that is more than the node said it might give.
    float* add(std::int64_t first_sample, int count) { return add({{first_sample, count}}); }
    /// For frames like these, but for their values and cells.
    float* add(FrameBlock frames);
    /// For a node that `can_write_halves`.
    FrameValues add_values(std::int64_t first_sample, int count);
    /// Copies all that another holds. Both are in host memory.
    void append(const FrameOutput& other);

    /// Of the frame that was added last, or of one in `blocks`.
    Cell* last_cells() { return cells_.data() + (used_ - 1) * blank_.size(); }
    Cell* cells_of(const FrameBlock& block) { return cells_.data() + (block.cells - cells_.data()); }

    /// Holds for the frames that are added from now on.
    void set_predates_gap(bool predates) { predates_gap_ = predates; }

    /// Of events that a limit has left out.
    void count_suppressed() { ++suppressed_; }
    int suppressed() const { return suppressed_; }

    void clear();
    const std::vector<FrameBlock>& blocks() const { return blocks_; }
    int used() const { return used_; }
    std::size_t used_bytes() const { return used_ * frame_floats_ * sizeof(float); }

    /// One of `blocks`, where the node wrote it.
    FrameBlock as_written(FrameBlock block) const {
        block.data = values_.floats() + (block.data - readable_);
        return block;
    }

private:
    std::string name_;
    std::int64_t hop_;
    bool has_grid_;
    std::size_t frame_floats_;
    int capacity_;
    FrameValues values_;
    const float* readable_;
    std::vector<Cell> blank_;
    std::vector<Cell> cells_;
    std::vector<FrameBlock> blocks_;
    std::vector<Event> events_;
    int used_ = 0;
    int suppressed_ = 0;
    bool predates_gap_ = false;
};

}  // namespace spectrad
