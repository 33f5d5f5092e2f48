// A model behind a live input, with networks that stall or fail on cue.

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "daemon/common/clock.hpp"
#include "daemon/service/model_watch.hpp"
#include "dsp/cpu/cpu_backend.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/examples.hpp"

namespace spectrad::test {
namespace {

struct MoodyNetwork final : Network {
    enum class Mood { willing, stalling, failing };

    struct Call final : NetworkCall {
        explicit Call(const MoodyNetwork& of) : network(of) {}

        void run() override {
            ++network.runs;
            while (network.mood == Mood::stalling && !is_interrupted) std::this_thread::yield();
            if (is_interrupted) ++network.interrupted_runs;
            if (network.mood == Mood::failing || is_interrupted) throw std::runtime_error("no");
        }
        void set_interrupted(bool is) override { is_interrupted = is; }

        const MoodyNetwork& network;
        std::atomic<bool> is_interrupted{false};
    };

    MoodyNetwork() {
        inputs = {{"x", Element::float32, {100}}};
        outputs = {{"y", Element::float32, {1}, std::vector<char>(sizeof(float))}};
    }
    std::unique_ptr<NetworkCall> bind(std::vector<Tensor>& /*given*/, std::vector<Tensor>& /*taken*/) const override {
        return std::make_unique<Call>(*this);
    }

    std::atomic<Mood> mood{Mood::willing};
    mutable std::atomic<int> runs{0};
    mutable std::atomic<int> interrupted_runs{0};
};

/// At 1 kHz, with a batch and a window of 0.1 s.
class SlowModels : public testing::Test {
protected:
    using Mood = MoodyNetwork::Mood;

    void SetUp() override {
        if (!has_cpu_backend()) GTEST_SKIP() << "this build has no FFTW";
        backend = make_cpu_backend();
        slot = backend->share(100 * sizeof(std::int32_t));
        graph = std::make_unique<Graph>(*backend, plan, 100);
    }

    void hear(bool is_last = false, bool is_live = true) {
        graph->set_live(is_live);
        graph->submit(0, *slot, std::exchange(next_sample, next_sample + 100), 100, is_last);
        take(graph->collect(0));
    }

    void take(const BatchResult& result) {
        add_frames(frames, plan.streams[0].info, result.streams[0]);
        watch.record(result.slow_nodes, ns_per_s);
    }

    /// Gives a batch to the worker, and returns once that is in the network.
    void begin_step() {
        const int runs = network->runs;
        hear();
        while (network->runs == runs) std::this_thread::yield();
    }

    const std::shared_ptr<MoodyNetwork> network = std::make_shared<MoodyNetwork>();
    const GraphPlan plan = plan_of({1000, 1, {}}, {{"moody", ModelSpec{network}}});
    std::unique_ptr<Backend> backend;
    std::unique_ptr<SharedBuffer> slot;
    std::unique_ptr<Graph> graph;
    std::int64_t next_sample = 0;
    Frames frames;
    ModelWatch watch;
};

TEST_F(SlowModels, OneThatNeverReturnsHoldsUpNeitherBatchesNorTheEndAndAllIsCountedAsSkipped) {
    network->mood = Mood::stalling;
    begin_step();
    for (int batch = 1; batch < 100; ++batch) hear(/*is_last=*/batch == 99);
    EXPECT_TRUE(frames.empty());
    EXPECT_NEAR(watch.accounts().at(0).skipped_s, 10, 1e-9);
    EXPECT_EQ(watch.accounts().at(0).failed_steps, 0);
    EXPECT_NE(watch.warnings(60 * ns_per_s).at(0).find("moody is too slow"), std::string::npos);
    EXPECT_TRUE(watch.warnings(61 * ns_per_s).empty());
}

TEST_F(SlowModels, AReloadEndsOneInMidStep) {
    network->mood = Mood::stalling;
    begin_step();
    graph.reset();
    EXPECT_EQ(network->interrupted_runs, 1);
}

TEST_F(SlowModels, AStepThatFailsIsCountedAndLeftOut) {
    network->mood = Mood::failing;
    begin_step();
    while (watch.accounts().at(0).failed_steps == 0) take(graph->close(next_sample, {}));
    network->mood = Mood::willing;
    hear();
    while (frames.empty()) take(graph->close(next_sample, {}));
    EXPECT_EQ(frames.begin()->first, 100);
    EXPECT_EQ(watch.warnings(0), std::vector<std::string>{"the model of stream moody failed: no"});
}

TEST_F(SlowModels, FromAFileAStepThatFailsIsAnError) {
    network->mood = Mood::failing;
    EXPECT_THROW(hear(/*is_last=*/false, /*is_live=*/false), StepFailure);
}

}  // namespace
}  // namespace spectrad::test
