#include "dsp/graph/frame_output.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace spectrad {

FrameOutput::FrameOutput(const StreamInfo& info, int capacity, FrameValues values, const float* readable)
    : name_(info.name),
      hop_(info.hop),
      has_grid_(info.has_grid()),
      frame_floats_(info.frame_floats()),
      capacity_(values.data != nullptr ? capacity : 0),
      values_(values),
      readable_(readable),
      cells_(info.columns.size() * capacity_),
      events_(info.events ? capacity_ : 0) {
    for (const Column& column : info.columns) blank_.push_back(column.blank);
    constexpr int most_runs = 16;  // A gap makes three, and a slow node's catching up twice that.
    blocks_.reserve(has_grid_ ? most_runs : capacity_);
}

float* FrameOutput::add(FrameBlock frames) {
    const int count = std::exchange(frames.count, 0);
    const std::size_t offset = used_ * frame_floats_;
    float* const room = values_.is_half() ? nullptr : values_.floats() + offset;
    if (count == 0) return room;
    frames.predates_gap = frames.predates_gap || predates_gap_;
    const bool follows = has_grid_ && !blocks_.empty() && blocks_.back().predates_gap == frames.predates_gap &&
                         blocks_.back().next_sample(hop_) == frames.first_sample;
    if (used_ + count > capacity_ || (!follows && blocks_.size() == blocks_.capacity()) || (!has_grid_ && count > 1)) {
        throw std::logic_error("stream " + name_ + " gave more frames at once than it has room for");
    }
    Cell* cells = cells_.data() + used_ * blank_.size();
    frames.data = values_.is_half() ? nullptr : readable_ + offset;
    frames.cells = cells;
    if (frames.event != nullptr) frames.event = &(events_.at(used_) = *frames.event);
    if (!follows) blocks_.push_back(frames);
    for (int frame = 0; frame < count && !blank_.empty(); ++frame)
        cells = std::copy(blank_.begin(), blank_.end(), cells);
    blocks_.back().count += count;
    used_ += count;
    return room;
}

FrameValues FrameOutput::add_values(std::int64_t first_sample, int count) {
    const std::size_t offset = used_ * frame_floats_;
    float* const floats = add(first_sample, count);
    if (!values_.is_half()) return {floats, nullptr};
    return {static_cast<Half*>(values_.data) + offset, values_.has_overflowed};
}

void FrameOutput::append(const FrameOutput& other) {
    for (const FrameBlock& block : other.blocks_) {
        std::copy_n(block.data, block.count * frame_floats_, add(block));
        std::copy_n(block.cells, block.count * blank_.size(), last_cells() - (block.count - 1) * blank_.size());
    }
}

void FrameOutput::clear() {
    blocks_.clear();
    used_ = suppressed_ = 0;
    predates_gap_ = false;
}

}  // namespace spectrad
