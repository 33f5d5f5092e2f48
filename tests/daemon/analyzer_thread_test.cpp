// An analyzer whose work comes in bursts, on the CPU behind a live input.

#include <cstring>
#include <mutex>

#include "dsp/cpu/cpu_backend.hpp"
#include "dsp/graph/threads.hpp"
#include "dsp/nodes/bands/bands.hpp"
#include "dsp/nodes/level/level.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

constexpr int thread_rate_hz = 8000;
constexpr int thread_batch = 80;

/// Its first block takes long on any machine, and later ones wait for a gate.
class Laggard final : public Analyzer {
public:
    Laggard(std::shared_ptr<Analyzer> inner, std::mutex& gate) : inner_(std::move(inner)), gate_(gate) {}

    void restart(std::int64_t first_sample) override { inner_->restart(first_sample); }
    void resume(Queue& queue, std::int64_t first_sample, FrameOutput& out) override {
        inner_->resume(queue, first_sample, out);
    }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        if (block.first_sample == 0) {
            for (const std::int64_t until_ns = thread_time_ns() + 3000000; thread_time_ns() < until_ns;) continue;
        } else {
            const std::scoped_lock passing{gate_};
        }
        inner_->process(queue, block, out);
    }

private:
    std::shared_ptr<Analyzer> inner_;
    std::mutex& gate_;
};

struct LaggardSpec {
    StreamKind inner;
    std::mutex* gate;

    static constexpr const char* type = "laggard";
    StreamInfo describe(const Inputs& inputs) const { return inner.describe(inputs); }
    std::unique_ptr<Analyzer> build(const BuildContext& context) const {
        const std::shared_ptr<GraphNode> node = inner.build(context);
        return std::make_unique<Laggard>(std::static_pointer_cast<Analyzer>(node), *gate);
    }
};

/// A stream's frames, and the gaps that each is said to follow.
struct Heard {
    Frames frames;
    std::map<std::int64_t, int> gaps;
};

class AnalyzerThreads : public testing::Test {
protected:
    void SetUp() override {
        if (!has_cpu_backend()) GTEST_SKIP() << "this build has no FFTW";
        backend = make_cpu_backend();
        slot = backend->share(sizeof(std::int32_t) * thread_batch);
    }

    void start(const StreamKind& kind, bool is_live) {
        plan = plan_of(audio, {{"slow", LaggardSpec{kind, &gate}}, {"quick", SpectrumSpec{16, 16, 80}}});
        graph = std::make_unique<Graph>(*backend, plan, thread_batch);
        graph->set_live(is_live);
        heard = {};
        next_sample = gaps = 0;
    }

    void hear(std::int64_t first_sample, bool is_last = false) {
        gaps += std::exchange(next_sample, first_sample + thread_batch) != first_sample ? 1 : 0;
        std::memcpy(slot->host(), &raw.at(sizeof(std::int32_t) * first_sample), sizeof(std::int32_t) * thread_batch);
        graph->submit(0, *slot, first_sample, thread_batch, is_last);
        take(graph->collect(0));
    }

    void take(const BatchResult& result) {
        for (const int stream : {0, 1}) {
            add_frames(heard.at(stream).frames, plan.streams[stream].info, result.streams[stream]);
            for (const FrameBlock& block : result.streams[stream]) {
                for (int frame = 0; frame < block.count; ++frame) {
                    heard.at(stream).gaps[block.first_sample + frame * plan.streams[stream].info.hop] =
                        gaps - (block.predates_gap ? 1 : 0);
                }
            }
        }
    }

    const reference::Audio audio{thread_rate_hz, 1, reference::noise(40000, 1, 24, 1).values};
    const std::vector<std::uint8_t> raw = reference::encode(audio, SampleFormat::s32_le);
    const BandsSpec bands{1, Weighting::z, 500, 2000, {20}};
    std::mutex gate;
    std::unique_ptr<Backend> backend;
    std::unique_ptr<SharedBuffer> slot;
    GraphPlan plan;
    std::unique_ptr<Graph> graph;
    std::array<Heard, 2> heard;
    std::int64_t next_sample = 0;
    int gaps = 0;
};

TEST_F(AnalyzerThreads, HoldUpNoOtherStreamAndGiveTheirFramesOnceTheInputIsAway) {
    start(bands, /*is_live=*/true);
    std::unique_lock closed{gate};
    for (int batch = 0; batch < 20; ++batch) hear(next_sample);
    EXPECT_EQ(heard[0].frames.size(), 0U);
    EXPECT_EQ(heard[1].frames.size(), 20U);
    closed.unlock();
    take(graph->close(next_sample, {}));
    const StreamInfo& slow = plan.streams[0].info;
    EXPECT_EQ(static_cast<std::int64_t>(heard[0].frames.size()), slow.frames_of(next_sample - slow.end_padding));
}

TEST_F(AnalyzerThreads, ChangeNoFrameThroughGapsAndReloads) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::array<Heard, 2> runs;
        for (const bool is_live : {false, true}) {
            Dice dice{seed};
            start(seed % 2 == 0 ? StreamKind{bands} : StreamKind{LevelSpec{Weighting::a, 10, {}, {50}}}, is_live);
            for (hear(0); next_sample < 38000;) {
                const int roll = dice.roll(0, 60);
                hear(next_sample + (roll == 0 ? dice.roll(1, 1500) : 0));
                if (roll != 1) continue;
                auto successor = std::make_unique<Graph>(*backend, plan, thread_batch, graph.get());
                take(graph->close(std::nullopt, {}, successor.get()));
                successor->take_over(*graph);
                graph = std::move(successor);
            }
            hear(next_sample, /*is_last=*/true);
            runs.at(is_live ? 1 : 0) = heard[0];
        }
        EXPECT_GT(runs[0].frames.size(), 50U) << seed;
        EXPECT_EQ(runs[1].frames, runs[0].frames) << seed;
        EXPECT_EQ(runs[1].gaps, runs[0].gaps) << seed;
    }
}

}  // namespace
}  // namespace spectrad::test
