#include "dsp/backend/joiner.hpp"

#include <utility>

namespace spectrad {

void Joiner::run(const Operation& operation) {
    const auto* fused = std::get_if<FusedOp>(&operation);
    if (fused != nullptr && fused_ && fused_->absorb(*fused)) return;
    if (fused != nullptr && !fused_ && !beams_) {
        fused_ = *fused;
        return;
    }
    const auto* frame = std::get_if<FrameOp>(&operation);
    if (frame != nullptr && decode_ && !fused_ && launcher_.can_join(*decode_, *frame)) {
        launcher_.launch(*decode_, *frame);
        decode_.reset();
        return;
    }
    const auto* interleave = std::get_if<InterleaveOp>(&operation);
    if (interleave != nullptr && beams_ && interleave->audio.ring.data == beams_->overlap.out.data) {
        launcher_.launch(*beams_, *interleave);
        beams_.reset();
        return;
    }

    if (decode_) decode_->history = decode_->samples;  // What follows may read any of them.
    flush();
    if (fused != nullptr) {
        fused_ = *fused;
    } else if (const auto* decode = std::get_if<DecodeOp>(&operation)) {
        decode_ = *decode;
    } else if (const auto* beams = std::get_if<SmallBeamOp>(&operation)) {
        beams_ = *beams;
    } else {
        launcher_.launch(operation);
    }
}

void Joiner::flush() {
    if (const std::optional<SmallBeamOp> beams = std::exchange(beams_, std::nullopt)) return launcher_.launch(*beams);
    const std::optional<DecodeOp> decode = std::exchange(decode_, std::nullopt);
    const std::optional<FusedOp> fused = std::exchange(fused_, std::nullopt);
    if (decode && fused && launcher_.can_join(*decode, *fused)) return launcher_.launch(*decode, *fused);
    if (decode) launcher_.launch(*decode);
    if (fused) launcher_.launch(*fused);
}

}  // namespace spectrad
