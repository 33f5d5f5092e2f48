#pragma once

// The works that are streams of a graph.

#include "bench/gpu/works.hpp"
#include "dsp/cuda/gpu.hpp"
#include "dsp/graph/graph.hpp"

namespace spectrad::bench {

GraphPlan plan_streams(int rate_hz, int channels, const std::vector<StreamSpec>& streams);

/// A graph that publishes one stream, which every batch takes on by so many frames.
class Batches {
public:
    Batches(std::shared_ptr<Backend> backend, const GraphPlan& plan, int frames);

    /// Gives all of the samples, and says where the frames of the last batch are. That is whole, and stays in the slot.
    const void* start(const Arrays& arrays);

    void run_one() { graph_.collect(submit(samples_)); }
    /// With both lanes in use, as in the daemon.
    void run_many(int batches);

    std::size_t bytes_in() const { return input_.sample_bytes() * samples_; }

private:
    int submit(int samples);

    std::shared_ptr<Backend> backend_;
    InputFormat input_;
    std::int64_t usual_lead_;  ///< So many samples before a batch get the stream going.
    int samples_;
    bool is_steered_;
    Graph graph_;
    std::unique_ptr<SharedBuffer> slot_;
    std::int64_t next_sample_ = 0;
    int next_lane_ = 0;
};

/// From host memory to host memory. A lap is so many batches.
Lap travelling_lap(const Setting& setting, MemoryMode memory, const GraphPlan& plan, int frames, int calls);

/// With the samples and the frames on the GPU. The floor is that of moving them once.
Contest resident_contest(const Setting& setting, const GraphPlan& plan, int frames, int calls);

}  // namespace spectrad::bench
