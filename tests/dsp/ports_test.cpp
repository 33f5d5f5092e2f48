// The ports of the graph, through types that exist only here.

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <utility>

#include "dsp/backend/device_array.hpp"
#include "dsp/graph/steering.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/mix/mix.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Ports);

/// Lets a test hold a node up.
std::mutex turnstile;
std::atomic<bool> has_reached_turnstile{false};

/// The sum of the first value of so many frames, for every frame of the source that has them before it.
struct SumSpec {
    int frames = 1;
    int backlog = 0;
    int steering_delay = 0;
    int copies = 1;  ///< More is a bug.

    class Node final : public HostNode {
    public:
        Node(const SumSpec& spec, const StreamInfo& source)
            : frames_(spec.frames), copies_(spec.copies), hop_(source.hop), floats_(source.frame_floats()) {}

        void process(const HostBlock& in, FrameOutput& out) override {
            has_reached_turnstile = true;
            const std::scoped_lock lock{turnstile};
            for (int last = std::max(0, frames_ - 1 - in.history); last < in.count; ++last) {
                const int first = last + 1 - frames_;
                float sum = 0;
                for (int frame = first; frame <= last; ++frame) sum += in.data[frame * floats_];
                *out.add(in.first_sample + first * hop_, copies_) = sum;
            }
        }

    private:
        int frames_;
        int copies_;
        std::int64_t hop_;
        std::int64_t floats_;
    };

    static constexpr const char* type = "sum";
    StreamInfo describe(const Inputs& inputs) const {
        const StreamInfo& source = inputs.source->info;
        StreamInfo info;
        info.axes = {Axis::labelled("metric", {"sum"})};
        info.hop = source.hop;
        info.span = (frames - 1) * source.hop + source.span;
        info.history = frames - 1;
        info.backlog = backlog;
        info.steering_delay = steering_delay;
        return info;
    }
    std::unique_ptr<HostNode> build(const BuildContext& context) const {
        return std::make_unique<Node>(*this, context.plan.source->info);
    }
};

/// An event for each sample that is above 0.9.
struct PeakSpec {
    struct Node final : HostNode {
        void process(const HostBlock& in, FrameOutput& out) override {
            for (int sample = 0; sample < in.count; ++sample) {
                if (in.data[sample] > 0.9F) *out.add(in.first_sample + sample, 1) = in.data[sample];
            }
        }
    };

    static constexpr const char* type = "peak";
    static StreamInfo describe(const Inputs& /*inputs*/) {
        StreamInfo info;
        info.port = Port::events;
        info.axes = {Axis::labelled("metric", {"peak"})};
        return info;
    }
    static std::unique_ptr<HostNode> build(const BuildContext& /*context*/) { return std::make_unique<Node>(); }
};

/// Passes one channel while its steerer's value is positive, and silence otherwise.
struct GateSpec {
    class Node final : public Stage {
    public:
        explicit Node(const BuildContext& context)
            : rate_hz_(context.audio.rate_hz), rows_(context.processor, context.audio.rows()) {}
        int history() const override { return 0; }
        std::int64_t restart(std::int64_t first_sample) override { return first_sample; }

        int process(Queue& queue, const AudioBlock& in, const Ring& out, int position) override {
            for (std::int64_t sample = in.first_sample; sample < in.end_sample();) {
                const Steering::Setting setting = in.steering->at(sample, rate_hz_);
                const std::int64_t end = std::min(setting.until, in.end_sample());
                const bool is_open = setting.frame != nullptr && *setting.frame > 0;
                queue.run(RingCopyOp{.from = {is_open ? in.ring : Ring{}, rows_.data(), 1, in.position_of(sample)},
                                     .samples = static_cast<int>(end - sample),
                                     .to = out,
                                     .position = out.wrap(position + static_cast<int>(sample - in.first_sample))});
                sample = end;
            }
            return in.samples;
        }

    private:
        int rate_hz_;
        DeviceArray<int> rows_;
    };

    static constexpr const char* type = "gate";
    static StreamInfo describe(const Inputs& inputs) { return describe_audio(inputs.audio.mixed_into(1)); }
    static std::unique_ptr<Stage> build(const BuildContext& context) { return std::make_unique<Node>(context); }
};

/// Sixteen bits, so that float sums of a few are exact.
reference::Audio coarse_noise() {
    return reference::noise(20000, 1, 16, 1);
}

TEST_P(Ports, AHostNodeHasItsHistoryWhateverTheBatchesAndNoneAcrossAGap) {
    const reference::Audio audio = coarse_noise();
    // The second is slow, but from a file it skips nothing.
    const GraphPlan plan = plan_of(audio, {{"quick", SumSpec{5}}, {"slow", SumSpec{3, 10}, "quick"}});
    const std::vector<Piece> pieces = Dice{1}.pieces(audio.samples(), 3);
    const GraphRun run = run_graph(backend(), plan, audio, pieces);
    std::array<Frames, 2> due;
    for (const Piece& piece : unbroken_runs(pieces)) {
        for (std::int64_t start = piece.first_sample; start + 5 <= piece.first_sample + piece.samples; ++start) {
            due[0][start] = {static_cast<float>(std::accumulate(&audio.values[start], &audio.values[start] + 5, 0.0))};
            if (start < piece.first_sample + 2) continue;
            due[1][start - 2] = {due[0][start - 2][0] + due[0][start - 1][0] + due[0][start][0]};
        }
    }
    EXPECT_TRUE(run.streams[0] == due[0]);
    EXPECT_TRUE(run.streams[1] == due[1]);
}

TEST_P(Ports, EventsComeOneByOneAtTheirOwnSamples) {
    const reference::Audio audio = coarse_noise();
    Frames due;
    for (std::int64_t sample = 0; sample < audio.samples(); ++sample) {
        if (audio.at(sample, 0) > 0.9) due[sample] = {static_cast<float>(audio.at(sample, 0))};
    }
    EXPECT_TRUE(frames_of(backend(), audio, {"peaks", PeakSpec{}}) == due);
}

TEST_P(Ports, ASlowNodeBehindALiveInputFallsBehindAloneAndThenSkipsToTheNewest) {
    constexpr int batch = 100;
    const GraphPlan plan = plan_of(coarse_noise(), {{"audio", AudioSpec{}}, {"slow", SumSpec{1, 450}}});
    Graph graph{backend(), plan, batch};
    const std::unique_ptr<SharedBuffer> slot = backend().share(plan.input.sample_bytes() * batch);
    std::array<Frames, 2> frames;
    graph.set_live(true);
    std::unique_lock held{turnstile};
    has_reached_turnstile = false;
    for (int index = 0; index < 50; ++index) {
        while (index == 1 && !has_reached_turnstile) std::this_thread::yield();
        if (index == 49) held.unlock();
        graph.submit(0, *slot, std::int64_t{batch} * index, batch, /*is_last=*/index == 49);
        const BatchResult& result = graph.collect(0);
        for (const int stream : {0, 1})
            add_frames(frames.at(stream), plan.streams[stream].info, result.streams[stream]);
    }
    EXPECT_EQ(frames[0].size(), 5000U);
    // The frame that it was held up in, and no more than its backlog and a batch before the end.
    EXPECT_EQ(frames[1].erase(0), 1U);
    ASSERT_FALSE(frames[1].empty());
    const std::int64_t resumed = frames[1].begin()->first;
    EXPECT_GE(resumed, 5000 - 550);
    EXPECT_EQ(frames[1].size(), 5000 - resumed);
}

TEST_P(Ports, SteeringDependsOnTheSampleAloneAndNeverOnTheBatches) {
    const reference::Audio audio = coarse_noise();
    constexpr int delay = 900;
    StreamSpec gate{"gate", GateSpec{}};
    gate.steered_by = "steerer";
    const GraphPlan plan = plan_of(audio, {{"steerer", SumSpec{1, 0, delay}, "input", {}, false}, gate});
    ASSERT_EQ(plan.longest_batch(), delay / 3);
    for (const int batch : {7, 64, delay / 3}) {
        const std::vector<Piece> pieces = even_pieces({{0, 9000}, {9100, 5000}}, batch);
        const Frames frames = run_graph(backend(), plan, audio, pieces).streams[0];
        ASSERT_EQ(frames.size(), 14000U);
        for (const auto& [sample, values] : frames) {
            const std::int64_t steerer = sample - delay - 1;
            const bool is_open = steerer >= (sample < 9000 ? 0 : 9100) && audio.at(steerer, 0) > 0;
            ASSERT_EQ(values[0], is_open ? audio.at(sample, 0) : 0) << sample << " in batches of " << batch;
        }
    }
    EXPECT_THROW(Graph(backend(), plan, delay / 3 + 1), std::logic_error);
}

TEST_P(Ports, ANodeIsHeldToItsCapacity) {
    EXPECT_THROW(frames_of(backend(), coarse_noise(), {"sum", SumSpec{1, 0, 0, 1000}}), std::logic_error);
}

TEST(PortPlans, RefuseWhatDoesNotFit) {
    const auto problem = [](const std::vector<StreamSpec>& streams) {
        return resolve({}, {}, streams).problems.at(0).message;
    };
    EXPECT_EQ(problem({{"peaks", PeakSpec{}}, {"sum", SumSpec{}, "peaks"}}),
              "a sum reads frames, and peaks gives events");
    EXPECT_EQ(problem({{"sum", SumSpec{}}, {"mix", MixSpec{}, "sum"}}).find("sum is not audio"), 0U);
    EXPECT_EQ(
        problem({{"sum", SumSpec{}}, {"gate", GateSpec{}, "input", {}, true, {}, "sum"}}).find("sum cannot steer"), 0U);
}

TEST(Specs, DifferIfAnyMemberDoes) {
    EXPECT_EQ(members::count<SpectrumSpec>(), 10U);
    EXPECT_EQ(members::count<MelSpec>(), 16U);
    const StreamKind plain{SumSpec{}};
    EXPECT_TRUE(plain == SumSpec{});
    for (int SumSpec::* member : {&SumSpec::frames, &SumSpec::backlog, &SumSpec::steering_delay, &SumSpec::copies}) {
        SumSpec other;
        ++(other.*member);
        EXPECT_FALSE(plain == other);
    }
    EXPECT_FALSE(plain == PeakSpec{});
}

}  // namespace

}  // namespace spectrad::test
