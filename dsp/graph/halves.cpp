#include "dsp/graph/halves.hpp"

#include "dsp/ops/halves.hpp"

namespace spectrad {
namespace {

std::int64_t saturate(Half* values, std::size_t count) {
    std::int64_t saturated = 0;
    for (Half* value = values; value != values + count; ++value) {
        const int is_infinite = (value->bits & 0x7FFFU) == half_infinity_bits ? 1 : 0;
        value->bits = static_cast<std::uint16_t>(value->bits - is_infinite);
        saturated += is_infinite;
    }
    return saturated;
}

}  // namespace

Halves::Halves(Backend& backend, const StreamInfo& info, int capacity, bool node_writes)
    : frame_values_(info.frame_floats()), node_writes_(node_writes) {
    const std::size_t bytes = info.frame_bytes() * capacity;
    if (node_writes) {
        shared_ = backend.share(flag_bytes + bytes);
    } else if (backend.processor().is_dry_run()) {
        backend.processor().allocate(bytes);
    } else {
        on_host_.resize(frame_values_ * capacity);
    }
}

FrameValues Halves::values() const {
    return {static_cast<char*>(shared_->device()) + flag_bytes, static_cast<int*>(shared_->device())};
}

void Halves::lend(int lane) {
    if (node_writes_) shared_->lend(lane, 0);
}

void Halves::take_back(int lane, int frames) {
    if (node_writes_) shared_->take_back(lane, frames > 0 ? flag_bytes + sizeof(Half) * frame_values_ * frames : 0);
}

std::int64_t Halves::finish(std::vector<FrameBlock>& blocks) {
    Half* const first =
        node_writes_ ? reinterpret_cast<Half*>(static_cast<char*>(shared_->host()) + flag_bytes) : on_host_.data();
    Half* next = first;
    for (FrameBlock& block : blocks) {
        const std::size_t count = frame_values_ * block.count;
        for (std::size_t index = 0; index < (node_writes_ ? 0 : count); ++index) {
            next[index].bits = half_bits_of(block.data[index]);
        }
        block.halves = next;
        next += count;
    }
    const bool may_have_overflowed = !node_writes_ || *static_cast<const int*>(shared_->host()) != 0;
    return may_have_overflowed ? saturate(first, next - first) : 0;
}

}  // namespace spectrad
