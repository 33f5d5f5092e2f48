#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <set>
#include <stdexcept>
#include <utility>

#include "daemon/sinks/dispatcher.hpp"
#include "daemon/sinks/queued_sink.hpp"
#include "daemon/sinks/zmq/wire.hpp"
#include "dsp/cpu/cpu_backend.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/level/level.hpp"
#include "dsp/nodes/registry.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/holes.hpp"

namespace spectrad::test {
namespace {

class FunctionSink final : public Sink {
public:
    explicit FunctionSink(std::function<void(const Record&)> function) : function_(std::move(function)) {}
    void take(const Record& record) override { function_(record); }

private:
    std::function<void(const Record&)> function_;
};

ParsedMessage as_message(const Record& record) {
    const std::string fields = header_fields(record, "run", members_of(constant_fields(*record.stream, record.hop)));
    const zmq::message_t bytes =
        encode_message(topic_prefix(record.stream->name, "n"), fields, record.values, record.bytes());
    return ParsedMessage{decode_message(bytes.data<char>(), bytes.size())};
}

/// The daemon's way from a batch of silence to the sinks, on one thread.
class Route {
public:
    static constexpr int rate_hz = 16000;
    static constexpr int batch_samples = 400;

    explicit Route(std::vector<Sink*> sinks) : dispatcher_(std::move(sinks)) {}

    void load(const std::vector<StreamSpec>& streams, std::optional<int> gathered = {}) {
        const GraphPlan plan = plan_of({rate_hz, 4, {}}, streams);
        auto graph = std::make_unique<Graph>(*backend_, plan, batch_samples, graph_.get());
        if (graph_) {
            dispatcher_.dispatch({{}, graph_->close(std::nullopt, nominal_clock(rate_hz), graph.get()), 0, 0}, ledger_);
            graph->take_over(*graph_);
        }
        graph_ = std::move(graph);
        std::vector<StreamInfo> infos = plan.infos();
        for (StreamInfo& info : infos) info.revision = loads_;
        ++loads_;
        ledger_.follow(plan);
        dispatcher_.follow(infos, ledger_.counters().lost_samples,
                           [&](const StreamInfo& stream) { return stream.has_grid() ? gathered : std::nullopt; });
    }

    void hear(int samples) {
        Batch batch;
        batch.first_sample = std::exchange(next_sample_, next_sample_ + samples);
        batch.samples = samples;
        graph_->submit(0, *slot_, batch.first_sample, samples, /*is_last=*/false, nominal_clock(rate_hz));
        const Delivery delivery{batch, graph_->collect(0), 0, 0};
        ledger_.record(delivery);
        dispatcher_.dispatch(delivery, ledger_);
    }

    void lose(int samples) { next_sample_ += samples; }

private:
    std::unique_ptr<Backend> backend_ = make_cpu_backend();
    std::unique_ptr<SharedBuffer> slot_ = backend_->share(sizeof(std::int32_t) * 4 * batch_samples);
    std::unique_ptr<Graph> graph_;
    Ledger ledger_;
    Dispatcher dispatcher_;
    int loads_ = 0;
    std::int64_t next_sample_ = 0;
};

using Sinks = CpuOnly;

TEST(Examples, HaveEveryType) {
    std::set<std::string> shown;
    for (const StreamSpec& stream : streams_of_every_type(16000)) shown.insert(stream.kind.type());
    for (const StreamType& type : stream_types()) EXPECT_EQ(shown.count(type.name), 1U) << type.name;
}

/// Those of every type, of which some are missing or have other settings, or read what does.
std::vector<StreamSpec> varied_streams(Dice& dice) {
    std::vector<StreamSpec> streams = streams_of_every_type(Route::rate_hz);
    for (StreamSpec& stream : streams) {
        stream.publish = dice.roll(0, 5) > 0;
        if (dice.roll(0, 2) > 0) continue;
        if (stream.channels.size() > 1) std::swap(stream.channels[0], stream.channels[1]);
        if (stream.name == "slower") stream.rate_hz = 12000;
        if (stream.name == "spectrum") stream.kind = SpectrumSpec{64 << dice.roll(0, 3), 64, 30 * dice.roll(1, 4)};
        if (stream.name == "level") stream.kind = LevelSpec{Weighting::z, 100, 3000, {10.0 * dice.roll(1, 9)}};
    }
    return streams;
}

TEST_F(Sinks, NoStreamHasAnUndeclaredHoleThroughRandomGapsAndReloads) {
    HoleWitness witness;
    FunctionSink sink{[&](const Record& record) { witness.take(as_message(record)); }};
    Route route{{&sink}};
    Dice dice{1};
    for (int round = 0; round < 25; ++round) {
        route.load(varied_streams(dice), dice.flip() ? std::make_optional(dice.roll(2, 500)) : std::nullopt);
        for (int batch = dice.roll(1, 60); batch > 0; --batch) {
            if (dice.roll(0, 30) == 0) route.lose(dice.flip() ? dice.roll(1, 100) : dice.roll(1000, 9000));
            route.hear(dice.roll(1, Route::batch_samples));
        }
    }
    EXPECT_EQ(witness.holes.size(), streams_of_every_type(Route::rate_hz).size() - 2);  // All but the events.
}

TEST_F(Sinks, ALevelDeclaresAGapOnTheMessageAfterItsHole) {
    std::vector<std::pair<std::int64_t, std::int64_t>> declared;  // The interval, and the loss.
    FunctionSink sink{[&](const Record& record) {
        const std::int64_t interval = (record.first_sample - record.stream->first_sample) / record.stream->hop;
        if (record.lost_samples > 0) declared.emplace_back(interval, record.lost_samples);
    }};
    Route route{{&sink}};
    route.load({{"level", LevelSpec{Weighting::z, 100, 3000, {25}}}});
    for (int batch = 0; batch < 60; ++batch) {
        if (batch == 30) route.lose(4000);
        route.hear(400);
    }
    EXPECT_EQ(declared, (decltype(declared){{40, 4000}}));
}

TEST_F(Sinks, OneThatBlocksForAMinuteCostsTheOthersNothingAndItsDropsAreCounted) {
    std::promise<void> release;
    std::vector<std::int64_t> blocked_seqs;
    FunctionSink blocked{[&, released = release.get_future().share()](const Record& record) {
        released.wait();
        blocked_seqs.push_back(record.seq);
    }};
    QueuedSink queue{blocked, 103000, QueuedSink::WhenFull::drop};
    std::int64_t samples = 0;
    FunctionSink other{[&](const Record& record) { samples += record.count; }};
    Route route{{&queue, &other}};
    route.load({{"audio", AudioSpec{}}});

    constexpr int batches = 60 * Route::rate_hz / Route::batch_samples;
    for (int batch = 0; batch < batches; ++batch) route.hear(Route::batch_samples);
    EXPECT_EQ(samples, 60 * Route::rate_hz);
    release.set_value();
    queue.finish();
    route.hear(Route::batch_samples);
    queue.finish();
    // A record is 6400 bytes and a little, so the queue held fifteen.
    EXPECT_EQ(queue.dropped(), batches - 15);
    ASSERT_EQ(blocked_seqs.size(), 16U);
    EXPECT_EQ(blocked_seqs[14], 14);
    EXPECT_EQ(blocked_seqs[15], batches);
}

TEST_F(Sinks, OneThatIsWaitedForMissesNothingAndPassesOnItsError) {
    std::int64_t next_seq = 0;
    FunctionSink picky{[&](const Record& record) {
        EXPECT_EQ(record.seq, next_seq++);
        if (record.seq == 200) throw std::runtime_error("the disk is full");
    }};
    QueuedSink queue{picky, 1, QueuedSink::WhenFull::wait};
    Route route{{&queue}};
    route.load({{"audio", AudioSpec{}}});
    for (int batch = 0; batch <= 200; ++batch) route.hear(10);
    EXPECT_THROW(queue.finish(), std::runtime_error);
    EXPECT_EQ(queue.dropped(), 0);
}

}  // namespace

}  // namespace spectrad::test
