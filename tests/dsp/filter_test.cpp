#include "dsp/reference/filter.hpp"

#include "daemon/pipeline/ledger.hpp"
#include "dsp/nodes/filter/filter.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/fft.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Filters);

/// Responses of noise, each of its own length.
FilterSpec random_filter(Dice& dice, int inputs, int outputs, int most_taps) {
    std::vector<Clip> responses;
    for (int output = 0; output < outputs; ++output) {
        const int taps = dice.roll(1, most_taps);
        responses.push_back(reference::clip_of(reference::noise(taps, inputs, 24, dice.roll(0, 9999)), 0, taps));
    }
    return {Clips{responses}};
}

/// Against the convolution of the piece alone, as if silence came before it.
double filter_error(const Frames& frames, const FilterSpec& spec, const reference::Audio& audio, Piece piece) {
    return reference::relative_error(values_in(frames, piece), reference::filter(spec, part_of(audio, piece)).values);
}

TEST_P(Filters, AreDirectConvolutionWhateverTheBatchesAndRestartAfterEachGap) {
    for (unsigned seed = 0; seed < 16; ++seed) {
        Dice dice{seed};
        const reference::Audio audio = reference::noise(6000, 3, 24, seed);
        const std::vector<int> channels = dice.channels(3);
        const FilterSpec spec =
            random_filter(dice, static_cast<int>(channels.size()), dice.roll(1, 3), seed % 4 == 0 ? 3 : 2500);
        const std::vector<Piece> pieces = dice.pieces(audio.samples(), static_cast<int>(seed % 3));
        const GraphRun run = run_graph(backend(), plan_of(audio, {{"f", spec, "input", channels}}), audio, pieces);
        for (const Piece& piece : unbroken_runs(pieces)) {
            EXPECT_LE(filter_error(run.streams[0], spec, pick(audio, channels), piece), filter_tolerance)
                << "seed " << seed;
        }
    }
}

TEST_P(Filters, TakeBatchesOfOneSampleOrOfManyBlocks) {
    for (const auto& [samples, batch_samples] : {std::pair{300, 1}, {5000, 5000}}) {
        Dice dice{1};
        const reference::Audio audio = reference::noise(samples, 2, 24, 1);
        const FilterSpec spec = random_filter(dice, 2, 5, 200);
        const GraphRun run =
            run_graph(backend(), plan_of(audio, {{"f", spec}}), audio, even_pieces(0, samples, batch_samples));
        EXPECT_LE(filter_error(run.streams[0], spec, audio, {0, samples}), filter_tolerance) << batch_samples;
    }
}

TEST_P(Filters, OfManyPartitionsAreTheSameThoughTheirTailsAreSummedAhead) {
    for (const int batch_samples : {64, 50, 23}) {
        Dice dice{static_cast<unsigned>(batch_samples)};
        const reference::Audio audio = reference::noise(5000, 3, 24, 1);
        const int taps = 64 * dice.roll(12, 19) - dice.roll(0, 63);
        std::vector<Clip> responses(5);
        for (unsigned seed = 0; seed < responses.size(); ++seed)
            responses[seed] = reference::clip_of(reference::noise(taps, 3, 24, seed), 0, taps);
        const FilterSpec spec{Clips{responses}};
        std::vector<Piece> pieces = even_pieces(0, 5000, batch_samples);
        pieces.erase(pieces.begin() + 2500 / batch_samples);
        const GraphRun run = run_graph(backend(), plan_of(audio, {{"f", spec}}), audio, pieces);
        for (const Piece& piece : unbroken_runs(pieces)) {
            EXPECT_LE(filter_error(run.streams[0], spec, audio, piece), filter_tolerance) << batch_samples;
        }
    }
}

TEST_P(Filters, HoldOnlyTheirFirst20MsAndGiveUpThoseBeforeAGap) {
    Dice dice{4};
    const reference::Audio audio = reference::noise(480, 1, 24, 4);
    const GraphPlan plan = plan_of(audio, {{"f", random_filter(dice, 1, 1, 50)}});
    const std::unique_ptr<SharedBuffer> slot = backend().share(480 * plan.input.sample_bytes());
    Graph graph{backend(), plan, 480};
    Ledger ledger{plan};
    struct Step {
        std::int64_t first_sample;
        int before_gap;
        int given;
        std::int64_t lost_before_gap;  ///< Of what comes before the gap, which must not declare that.
    };
    for (const Step& step : {Step{0, 0, 0, 0},
                             {480, 0, 960, 0},
                             {960, 0, 480, 0},
                             {1500, 0, 0, 60},
                             {2000, 480, 0, 60},
                             {2480, 0, 960, 80}}) {
        graph.submit(0, *slot, step.first_sample, 480);
        const BatchResult& result = graph.collect(0);
        Batch batch;
        batch.first_sample = step.first_sample;
        batch.samples = 480;
        ledger.record({batch, result, 0, 0});
        const FrameBlock block = result.streams[0].empty() ? FrameBlock{} : result.streams[0].at(0);
        EXPECT_LE(result.streams[0].size(), 1U);
        EXPECT_EQ(block.predates_gap ? block.count : 0, step.before_gap) << step.first_sample;
        EXPECT_EQ(block.predates_gap ? 0 : block.count, step.given) << step.first_sample;
        EXPECT_EQ(ledger.timed(block, batch, 0).lost_total, step.lost_before_gap) << step.first_sample;
    }
}

TEST_P(Filters, FeedOtherStreamsAndEachOther) {
    Dice dice{2};
    const reference::Audio audio = reference::noise(5000, 3, 24, 2);
    const FilterSpec first = random_filter(dice, 2, 3, 700);
    const FilterSpec second = random_filter(dice, 2, 1, 700);
    const SpectrumSpec spectrum{512, 512, 200, Window::hann, Output::magnitude};
    const GraphPlan plan = plan_of(audio, {{"first", first, "input", {2, 0}, false},
                                           {"second", second, "first", {1, 2}},
                                           {"spectrum", spectrum, "first", {2}}});
    const GraphRun run = run_graph(backend(), plan, audio, even_pieces(0, 5000, 487));
    const reference::Audio filtered = reference::filter(first, pick(audio, {2, 0}));
    EXPECT_LE(filter_error(run.streams[0], second, pick(filtered, {1, 2}), {0, 5000}), 2 * filter_tolerance);
    EXPECT_TRUE(matches_reference(run.streams[1], spectrum, pick(filtered, {2}), {{0, 5000}}, 2 * filter_tolerance));
}

TEST_P(Filters, CarryOnThroughAReloadUnlessTheyChange) {
    for (unsigned seed = 0; seed < 8; ++seed) {
        Dice dice{seed};
        const reference::Audio audio = reference::noise(6000, 2, 24, seed);
        const FilterSpec kept = random_filter(dice, 2, 2, 1500);
        const FilterSpec reread{Clips{{kept.responses.begin(), kept.responses.end()}}};
        const FilterSpec changed = random_filter(dice, 2, 1, 1500);
        const SpectrumSpec spectrum{700, 700, 100, Window::hann, Output::magnitude};
        const GraphPlan before = plan_of(audio, {{"changed", random_filter(dice, 2, 1, 1500)},
                                                 {"kept", kept},
                                                 {"of_kept", spectrum, "kept"},
                                                 {"of_changed", spectrum, "changed"}});
        const GraphPlan after = plan_of(audio, {{"kept", reread},
                                                {"changed", changed},
                                                {"of_kept", spectrum, "kept"},
                                                {"of_changed", spectrum, "changed"}});
        const int batch_samples = dice.roll(20, 900);
        const int swap_at = batch_samples * dice.roll(1, 3000 / batch_samples);
        std::map<std::string, Frames> frames = run_with_reload(backend(), before, after, audio, batch_samples, swap_at);

        SCOPED_TRACE(seed);
        EXPECT_LE(filter_error(frames["kept"], kept, audio, {0, 6000}), filter_tolerance);
        EXPECT_TRUE(matches_reference(frames["of_kept"], spectrum, reference::filter(kept, audio), {{0, 6000}},
                                      2 * filter_tolerance));
        reference::Audio later = audio;
        std::fill_n(later.values.begin(), 2 * swap_at, 0);
        EXPECT_LE(filter_error(frames["changed"], changed, audio, {swap_at, 6000 - swap_at}), filter_tolerance);
        EXPECT_TRUE(matches_reference(frames["of_changed"], spectrum, reference::filter(changed, later),
                                      {{swap_at, 6000 - swap_at}}, 2 * filter_tolerance));
    }
}

TEST(Filter, SaysWhichInputsFeedItAndDropsTheirCalibration) {
    Dice dice{3};
    const GraphPlan plan =
        plan_of({48000, 4, {}}, {{"f", random_filter(dice, 2, 3, 9), "input", {3, 1}}, {"s", SpectrumSpec{}, "f", {0}}},
                SampleFormat::s32_le, {120, 120, 120, 120});
    const std::vector<StreamInfo> streams = plan.infos();
    EXPECT_EQ(streams[0].channels, 3);
    EXPECT_EQ(streams[0].port, Port::audio);
    EXPECT_EQ(streams[1].channels, 1);
    EXPECT_EQ(streams[1].input_channels, (std::vector<int>{3, 1}));
    EXPECT_EQ(streams[1].unit, "dBFS");
}

}  // namespace
}  // namespace spectrad::test
