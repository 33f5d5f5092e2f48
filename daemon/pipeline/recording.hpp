#pragma once

#include <vector>

#include "daemon/pipeline/pipeline.hpp"
#include "dsp/graph/stream_type.hpp"
#include "protocol/payload.hpp"

namespace spectrad {

/// Appends to `recording`. Both arguments must outlive it.
inline OnDelivery record_into(Recording& recording, const GraphPlan& plan) {
    recording.resize(plan.streams.size());
    return [&recording, &plan](const Delivery& delivery) {
        for (std::size_t stream = 0; stream < delivery.result.streams.size(); ++stream) {
            const StreamInfo& info = plan.streams[stream].info;
            for (const FrameBlock& block : delivery.result.streams[stream]) {
                append_values(recording[stream],
                              {static_cast<const char*>(block.values()), block.count * info.frame_bytes()},
                              info.is_half);
            }
        }
    };
}

inline Recording record(Backend& backend, const PipelinePlan& plan, Source& source) {
    Recording recording;
    Pipeline{backend, plan}.run(source, record_into(recording, plan.graph));
    return recording;
}

}  // namespace spectrad
