#include "dsp/nodes/shared/source_fields.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/talkers.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Tracks);

/// With no echo, only the mixing of talkers in a bin moves a track.
constexpr double track_tolerance_deg = 3;

float field_of(const Frames& frames, std::int64_t start, int slot, SourceField field) {
    return frames.at(start).at(slot * source_fields + field);
}

testing::AssertionResult is_tracked(const Frames& frames, std::int64_t start, int slot, float id, double azimuth_deg,
                                    double elevation_deg) {
    const auto field = [&](SourceField which) { return field_of(frames, start, slot, which); };
    const double off_rad =
        distance(towards(azimuth_deg, elevation_deg), towards(field(source_azimuth_deg), field(source_elevation_deg)));
    if (field(source_id) == id && off_rad * 180 / M_PI < track_tolerance_deg) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "id " << field(source_id) << " is at " << field(source_azimuth_deg) << ", "
                                       << field(source_elevation_deg) << ", not " << azimuth_deg << ", "
                                       << elevation_deg;
}

TEST_P(Tracks, FindATalkerWithAnArrayOfAnyShapeAndOnItsUsualSide) {
    struct Case {
        const char* name;
        Geometry array;
        std::pair<double, double> talker;
        std::pair<double, double> found;
    };
    const Geometry along_x{{{1, 1, 1}, {1.04, 1, 1}, {1.12, 1, 1}}};
    const Geometry upright{{{0, 0.03, 0.03}, {0, -0.03, 0.03}, {0, -0.03, -0.03}, {0, 0.03, -0.02}}};
    for (const Case& test : {Case{"solid", reference::tetrahedron(), {250, -40}, {250, -40}},
                             Case{"flat, from below", small_square(), {359, -35}, {359, 35}},
                             Case{"upright, from behind", upright, {150, 20}, {30, 20}},
                             Case{"a line, from the right", along_x, {300, 0}, {60, 0}},
                             Case{"a wide pair", {{{0, 0.1, 0}, {0, -0.1, 0}}}, {320, 0}, {320, 0}},
                             Case{"large", reference::spiral(12, 0.3), {100, 50}, {100, 50}}}) {
        const reference::Audio audio = talk(test.array, {{test.talker.first, test.talker.second, 0, 8000}}, 8000);
        const Frames frames = frames_of(backend(), audio, {"tracks", TracksSpec{VotesSpec::for_array(test.array)}});
        EXPECT_TRUE(is_tracked(frames, 6400, 0, 1, test.found.first, test.found.second)) << test.name;
        EXPECT_EQ(field_of(frames, 6400, 1, source_id), 0) << test.name;
    }
}

TEST_P(Tracks, EvenOutCalibratedMicrophones) {
    reference::Audio audio = talk(small_square(), {{40, 30, 0, 8000}}, 8000);
    for (std::size_t index = 1; index < audio.values.size(); index += 2) audio.values[index] /= 10;
    const GraphPlan plan =
        plan_of(audio, {{"tracks", TracksSpec{{small_square()}}}}, SampleFormat::s32_le, {100, 120, 100, 120});
    EXPECT_TRUE(
        is_tracked(run_graph(backend(), plan, audio, even_pieces(0, 8000, 480)).streams[0], 6400, 0, 1, 40, 30));
}

TEST(TrackPlans, FitALongSolidArrayByDefault) {
    Geometry box;
    for (int corner = 0; corner < 8; ++corner)
        box.microphones.push_back({(corner & 1) * 0.5, (corner & 2) * 0.05, (corner & 4) * 0.025});
    EXPECT_TRUE(resolve({48000, 8}, {}, {{"tracks", TracksSpec{VotesSpec::for_array(box)}}}).problems.empty());
}

TEST_P(Tracks, KeepTheirIdsAndSlotsWhileTheyLiveAndEndAfterTheHold) {
    const reference::Audio audio =
        talk(small_square(), {{40, 30, 0, 8000}, {170, 30, 4000, 40000, 1300}, {290, 30, 28800, 40000}}, 40000);
    const Frames frames = frames_of(backend(), audio, {"tracks", TracksSpec{{small_square()}, 3, 500}});
    EXPECT_EQ(frames.at(0), std::vector<float>(12, 0));
    for (int start = 8000; start < 40000; start += 1600) EXPECT_TRUE(is_tracked(frames, start, 1, 2, 170, 30)) << start;
    // The first talker's last syllable ends at 7600.
    EXPECT_GT(field_of(frames, 4800, 0, source_activity), 0.9);
    EXPECT_TRUE(is_tracked(frames, 12800, 0, 1, 40, 30));
    EXPECT_LT(field_of(frames, 12800, 0, source_activity), 0.5);
    EXPECT_EQ(field_of(frames, 16000, 0, source_id), 0);
    EXPECT_TRUE(is_tracked(frames, 38400, 0, 3, 290, 30));
    for (const auto& frame : frames) EXPECT_EQ(field_of(frames, frame.first, 2, source_id), 0);
}

TEST_P(Tracks, GiveAFansSlotToATalkerButNotATalkersToALouderOne) {
    const TracksSpec one{{small_square()}, 1};
    const Frames fan = frames_of(
        backend(), talk(small_square(), {{200, 30, 0, 48000, 0, 0.1}, {40, 30, 32000, 48000}}, 48000), {"tracks", one});
    EXPECT_NEAR(field_of(fan, 46400, 0, source_azimuth_deg), 40, track_tolerance_deg);
    const Frames two =
        frames_of(backend(), talk(small_square(), {{200, 30, 0, 32000, 1900, 0.1}, {40, 30, 16000, 32000, 700}}, 32000),
                  {"tracks", one});
    EXPECT_TRUE(is_tracked(two, 30400, 0, 1, 200, 30));
}

TEST_P(Tracks, AreNoneInSilenceOrInNoiseThatTheMicrophonesDoNotShare) {
    reference::Audio audio = reference::noise(32000, 4, 24, 1);
    audio.rate_hz = talk_rate_hz;
    std::fill_n(audio.values.begin(), 4 * 8000, 0);
    const Frames frames = frames_of(backend(), audio, {"tracks", TracksSpec{{small_square()}}});
    ASSERT_EQ(frames.size(), 20U);
    for (const auto& [start, frame] : frames) EXPECT_EQ(frame, std::vector<float>(16, 0)) << start;
}

TEST_P(Tracks, DependOnNeitherBatchesNorTheBackEndAndOutliveAGap) {
    const reference::Audio audio = talk(small_square(), {{40, 30, 0, 24000}, {170, 45, 3000, 24000, 1300}}, 24000);
    const GraphPlan plan = plan_of(audio, {{"tracks", TracksSpec{{small_square(), 96}, 2}}});
    std::vector<std::vector<double>> whole;
    const GraphRun at_once = run_graph(*open_baseline(), plan, audio, {{0, 24000}});
    for (const auto& frame : at_once.streams[0]) {
        whole.emplace_back(frame.second.begin(), frame.second.end());
    }
    // In degrees. Rounding may move a vote between two equally good directions of the grid.
    EXPECT_TRUE(are_near(run_graph(backend(), plan, audio, Dice{1}.pieces(24000, 0)).streams[0], whole, 0.05));

    const Frames frames = run_graph(backend(), plan, audio, {{0, 12000}, {15000, 9000}}).streams[0];
    EXPECT_EQ(frames.size(), 12U);
    EXPECT_TRUE(is_tracked(frames, 21504, 0, 1, 40, 30));
    EXPECT_TRUE(is_tracked(frames, 21504, 1, 2, 170, 45));
}

}  // namespace
}  // namespace spectrad::test
