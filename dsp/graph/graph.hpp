#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "dsp/backend/backend.hpp"
#include "dsp/graph/analyzer_thread.hpp"
#include "dsp/graph/clip_marks.hpp"
#include "dsp/graph/halves.hpp"
#include "dsp/graph/host_runner.hpp"
#include "dsp/graph/rings.hpp"
#include "dsp/graph/shared_spectra.hpp"

namespace spectrad {

/// What one batch produced. It is valid until its lane is used again.
struct BatchResult {
    /// In the plan's order. A stream has one block or none, but for events, and frames on either side of a gap.
    std::vector<std::vector<FrameBlock>> streams;
    std::vector<ChannelStats> channels;
    int suppressed_events = 0;
    std::int64_t saturated = 0;      ///< Values that were too large for float16.
    std::int64_t background_ns = 0;  ///< Of processor time, on analyzers' own threads.
    std::vector<const SlowAccount*> slow_nodes;
};

/// Takes batches of raw input through every node of a plan, on one back end.
/// Batches alternate between the lanes, and a lane is collected before it is submitted to again.
/// One thread may submit while another collects. Neither allocates.
class Graph {
public:
    /// Allocates and plans everything, but shares the nodes that a `predecessor` has already. That must have the same
    /// back end, input and batch, and may be running on other threads meanwhile.
    Graph(Backend& backend, const GraphPlan& plan, int batch_samples, const Graph* predecessor = nullptr);

    /// Carries on from the predecessor's last batch, once both lanes have been collected. Shared nodes notice nothing,
    /// changed ones pick up where their namesakes left off, and new ones start here. The predecessor must take no more
    /// batches.
    void take_over(const Graph& predecessor);

    /// Runs every analyzer once, so that the lazy loading of its kernels is paid for before audio is waiting.
    void warm_up();

    /// Behind a live input, batches wait neither for slow host nodes nor for analyzers that have threads. Call it while
    /// none is under way.
    void set_live(bool is_live) { is_live_ = is_live; }

    /// Queues up to `batch_samples` samples. If they do not follow on from the previous batch, there was a gap. Only
    /// the last of an input may be empty: it gives every frame that has been waiting for later audio. The CPU must
    /// leave `slot` alone until the lane is collected.
    void submit(int lane, SharedBuffer& slot, std::int64_t first_sample, int samples, bool is_last = false,
                const WallClock& clock = {});

    /// Waits for the lane's batch, and runs the host nodes on it.
    const BatchResult& collect(int lane) { return collect(lane, is_live_); }

    /// Once both lanes have been collected: no audio will come before `next_sample`, or without that ever. Gives the
    /// frames of the intervals and events that then end, but for those of the nodes that a `successor` shares.
    const BatchResult& close(std::optional<std::int64_t> next_sample, const WallClock& clock,
                             const Graph* successor = nullptr);

    /// Holds on its slow nodes, which need nothing else of it. Letting go of the last waits for the step under way.
    std::vector<std::shared_ptr<HostRunner>> slow_nodes() const;

private:
    /// A frame node, and how far it has read.
    struct Reader {
        std::shared_ptr<FrameNode> node;
        FrameLink link;
    };

    /// One node of the plan, with whichever of the three runs it.
    struct Member {
        ResolvedStream plan;
        std::optional<std::size_t> published;  ///< Its place in the results.
        std::size_t source = 0;                ///< A ring for an analyzer, and a member for the others.
        bool goes_to_host = false;
        bool is_read = false;     ///< By another node.
        bool is_closing = false;  ///< From `close` until its batch is collected.
        std::shared_ptr<Analyzer> analyzer{};
        std::shared_ptr<AnalyzerThread> thread{};
        std::shared_ptr<Reader> reader{};
        std::shared_ptr<HostRunner> host{};
        std::shared_ptr<ClipMarks> clip_marks{};
        std::shared_ptr<SharedSpectra> spectra{};
        const Steering* steering = nullptr;
    };

    /// One member's frames of one batch, and the memory that holds them: whichever suits their way.
    struct Output {
        Output(Backend& backend, const Member& member, int batch_samples);

        std::unique_ptr<SharedBuffer> shared;
        std::optional<DeviceArray<float>> on_device;
        std::vector<float> on_host;
        std::optional<Halves> halves;
        std::optional<FrameOutput> frames;
    };

    /// What each lane has of its own, so that one result can be read while the next is written.
    struct LaneState {
        std::unique_ptr<SharedBuffer> tallies;
        std::vector<Output> outputs;  ///< By member.
        RawBatch raw;
        HostTurn turn;
        BatchResult result;
    };

    void add_member(const ResolvedStream& plan, std::optional<std::size_t> published, const Graph* predecessor);
    std::size_t index_of(const ResolvedStream& plan) const;
    bool has(const ResolvedStream& plan) const { return index_of(plan) < members_.size(); }
    /// Gives the analyzers of one framing their spectra in common, and puts them next to each other in the order.
    void group_by_framing();
    /// How many samples before the swap a changed analyzer starts, so as to go on from its namesake.
    static std::int64_t overlap_with_namesake(const StreamInfo& info, const Graph& predecessor);

    /// A batch's operations come between these two, and what reads its audio after `decode`.
    void begin_batch(int lane, SharedBuffer* slot, std::int64_t first_sample, int samples);
    void decode(int lane, SharedBuffer& slot, int samples, bool is_last, const WallClock& clock);
    void end_batch(int lane, SharedBuffer* slot);

    const BatchResult& collect(int lane, bool is_live);
    /// Waits for the analyzers that have threads, and passes their frames on.
    void catch_up(int lane, bool follows_gap);
    void restart(std::int64_t first_sample, bool is_first);
    /// Before a gap, gives the analyzers whatever audio the stages are holding back.
    void release_held(int lane);
    void run_analyzers(int lane);
    void run_readers(int lane);
    static void sum_tallies(LaneState& state);
    AudioBlock block_for(const Member& member) const;

    Backend& backend_;
    InputFormat input_;
    int batch_samples_;
    Rings rings_;
    std::vector<Member> members_;         ///< Each after all that it needs.
    std::vector<std::size_t> analyzers_;  ///< In the order in which they run.
    std::array<LaneState, lane_count> lanes_;
    std::optional<std::int64_t> next_sample_;
    bool is_live_ = false;
};

}  // namespace spectrad
