// Every type of stream must give the frames that it gives for the whole audio at once, however that audio arrives.

#include "dsp/nodes/spectrum/spectrum.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/examples.hpp"

namespace spectrad::test {
namespace {

/// Of a stream's RMS value. The same sums in another order, or on another chip, round differently. A logarithm, or a
/// phase, of a nearly empty bin magnifies that.
constexpr double reordering_tolerance = 5e-4;

class Continuity : public EveryBackend {
protected:
    static constexpr int rate_hz = 22050;
    static constexpr int samples = 30000;

    std::vector<Frames> whole() { return run_graph(*open_baseline(), plan, audio, {{0, samples}}).streams; }

    static testing::AssertionResult are_among(const Frames& frames, const Frames& all) {
        const std::vector<float> values = values_in(all);
        const double limit =
            reordering_tolerance * std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                                             static_cast<double>(values.size()));
        std::vector<std::vector<double>> rows;
        for (const auto& frame : frames) {
            if (all.count(frame.first) == 0) return testing::AssertionFailure() << frame.first << " is off the grid";
            rows.emplace_back(all.at(frame.first).begin(), all.at(frame.first).end());
        }
        return are_near(frames, rows, limit);
    }

    /// Whether a frame, with so many input samples on either side, lies within a run. The ends are no gaps.
    static bool lies_within(const StreamInfo& stream, std::int64_t start, const std::vector<Piece>& runs, int margin) {
        const double first = static_cast<double>(start) / stream.delay.ratio - margin;
        const double last = static_cast<double>(start + stream.span - 1) / stream.delay.ratio + margin;
        return std::any_of(runs.begin(), runs.end(), [&](const Piece& run) {
            const std::int64_t end = run.first_sample + run.samples;
            return (run.first_sample == 0 || first >= static_cast<double>(run.first_sample)) &&
                   (end == samples || last < static_cast<double>(end));
        });
    }

    /// More than the filters of any chain of stages here reach.
    static constexpr int stage_reach = 300;

    const reference::Audio audio{rate_hz, 4, reference::noise(samples, 4, 24, 1).values};
    const GraphPlan plan = plan_of(audio, streams_on_grids(rate_hz));
};

INSTANTIATE_TEST_SUITE_P(On, Continuity, testing::ValuesIn(all_backends()), backend_test_name);

TEST_P(Continuity, BatchesChangeNothing) {
    const std::vector<Frames> all = whole();
    for (unsigned seed = 0; seed < 3; ++seed) {
        const GraphRun run = run_graph(backend(), plan, audio, Dice{seed}.pieces(samples, 0));
        for (std::size_t index = 0; index < all.size(); ++index) {
            const StreamInfo& stream = plan.streams[index].info;
            SCOPED_TRACE(stream.name + ", seed " + std::to_string(seed));
            EXPECT_EQ(run.streams[index].size(), all[index].size());
            EXPECT_TRUE(are_among(run.streams[index], all[index]));
        }
    }
}

TEST_P(Continuity, AGapCostsTheFramesThatTouchItAndChangesNoOther) {
    const std::vector<Frames> all = whole();
    for (unsigned seed = 10; seed < 14; ++seed) {
        const std::vector<Piece> pieces = Dice{seed}.pieces(samples, 2);
        const std::vector<Piece> runs = unbroken_runs(pieces);
        GraphRun run = run_graph(backend(), plan, audio, pieces);
        for (std::size_t index = 0; index < all.size(); ++index) {
            const StreamInfo& stream = plan.streams[index].info;
            if (stream.type == "filter" || stream.type == "meter") continue;  // They start afresh, as their tests show.
            SCOPED_TRACE(stream.name + ", seed " + std::to_string(seed));
            Frames& frames = run.streams[index];
            const int margin = plan.streams[index].origin ? stage_reach : 0;
            for (const auto& frame : all[index]) {
                // Whisper's last frame is dropped, so each frame waits for the middle of the next.
                const int wait = stream.end_padding < 0 ? static_cast<int>(stream.hop) : 0;
                if (lies_within(stream, frame.first, runs, margin + wait)) {
                    ASSERT_EQ(frames.count(frame.first), 1U) << frame.first;
                } else if (stream.has_coverage()) {
                    frames.erase(frame.first);
                } else if (!lies_within(stream, frame.first, runs, 0)) {
                    ASSERT_EQ(frames.count(frame.first), 0U) << frame.first;
                }
            }
            EXPECT_TRUE(are_among(frames, all[index]));
        }
    }
}

TEST_P(Continuity, StreamsThatAReloadKeepsNoticeNothing) {
    const std::vector<Frames> all = whole();
    std::vector<StreamSpec> more = streams_on_grids(rate_hz);
    more.push_back({"long", SpectrumSpec{8192, 8192, 8192}, "slower"});
    const GraphPlan other = plan_of(audio, more);
    for (const auto& [before, after] : {std::pair{&plan, &other}, {&other, &plan}}) {
        std::map<std::string, Frames> frames =
            run_with_reload(backend(), *before, *after, audio, 333, 333 * std::int64_t{41});
        for (std::size_t index = 0; index < all.size(); ++index) {
            const std::string& name = plan.streams[index].info.name;
            EXPECT_EQ(frames[name].size(), all[index].size()) << name;
            EXPECT_TRUE(are_among(frames[name], all[index])) << name;
        }
    }
}

TEST_P(Continuity, StreamsThatAReloadAddsStartOnTheirGrid) {
    constexpr int swap_at = 333 * 41;
    const std::vector<Frames> all = whole();
    std::map<std::string, Frames> frames =
        run_with_reload(backend(), plan_of(audio, {{"other", SpectrumSpec{}}}), plan, audio, 333, swap_at);
    for (std::size_t index = 0; index < all.size(); ++index) {
        const StreamInfo& stream = plan.streams[index].info;
        if (stream.type == "filter" || stream.type == "meter") continue;
        Frames& later = frames[stream.name];
        for (const auto& frame : all[index]) {
            if (lies_within(stream, frame.first, {{swap_at, samples - swap_at}}, stage_reach)) {
                ASSERT_EQ(later.count(frame.first), 1U) << stream.name << ' ' << frame.first;
            } else if (stream.has_coverage()) {
                later.erase(frame.first);
            }
        }
        EXPECT_TRUE(are_among(later, all[index])) << stream.name;
    }
}

TEST_P(Continuity, AnInputShorterThanAnyFilterGivesTheFramesThatItsLengthPromises) {
    for (const int length : {1, 2, 150, 301, 1700}) {
        const GraphRun run = run_graph(backend(), plan, audio, even_pieces(0, length, 100));
        for (std::size_t index = 0; index < plan.streams.size(); ++index) {
            const StreamInfo& stream = plan.streams[index].info;
            if (stream.name == "faster") continue;  // Its length is rounded up twice.
            const auto resampled = divide_up<std::int64_t>(std::int64_t{length} * stream.rate_hz, rate_hz);
            EXPECT_EQ(run.streams[index].size(), stream.frames_of(resampled)) << stream.name << ", " << length;
        }
    }
}

}  // namespace
}  // namespace spectrad::test
