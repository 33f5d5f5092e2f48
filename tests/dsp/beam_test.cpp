// The beams that work on short spectra. array_test.cpp has the fixed delay and sum.

#include "dsp/nodes/beam/beam.hpp"

#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/beam/spectral_beams.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/talkers.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Beams);

constexpr int beam_frame = 1024;

std::vector<double> beam_of(const Frames& frames, int beam, Piece piece) {
    std::vector<double> samples(piece.samples);
    for (int at = 0; at < piece.samples; ++at) samples[at] = frames.at(piece.first_sample + at).at(beam);
    return samples;
}

double energy_db(const std::vector<double>& samples) {
    return 10 * std::log10(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0));
}

double error_db(std::vector<double> samples, const std::vector<double>& expected) {
    std::transform(samples.begin(), samples.end(), expected.begin(), samples.begin(), std::minus<>{});
    return energy_db(samples) - energy_db(expected);
}

std::vector<double> at_centre(const std::vector<Talker>& talkers, Piece piece) {
    return part_of(talk({{{0, 0, 0}}}, talkers, talkers[0].end), piece).values;
}

TEST_P(Beams, OfEveryMethodPassTheirOwnDirectionAtItsTimeWhateverTheOffsetsAndLength) {
    const Talker talker{75, 25, 0, 5001, 0};
    reference::Audio audio = talk(reference::tetrahedron(), {talker}, 5001);
    for (std::size_t index = 0; index < audio.values.size(); ++index)
        audio.values[index] += 0.1 * static_cast<double>(index % 4);
    for (const auto& [name, method] : names(BeamMethod{})) {
        const BeamSpec spec{
            reference::tetrahedron(), {200, 75}, {-10, 25}, method, method != BeamMethod::superdirective};
        const Frames frames = frames_of(backend(), audio, {"b", spec});
        ASSERT_EQ(frames.size(), 5001U);
        // A tone between two bins is steered as if it lay on each. At an end, the mirror image comes from behind.
        EXPECT_LT(error_db(beam_of(frames, 1, {1024, 2900}), at_centre({talker}, {1024, 2900})), -40) << name;
        EXPECT_LT(error_db(beam_of(frames, 1, {0, 5001}), at_centre({talker}, {0, 5001})), -12) << name;
        for (const int length : {1, 2, 700, 1024}) {
            EXPECT_EQ(frames_of(backend(), part_of(audio, {0, length}), {"b", spec}).size(), length);
        }
    }
}

TEST_P(Beams, RaiseNoiseOfTheMicrophonesByFifteenDecibelsAtMost) {
    // A tone in one microphone at a time gives the square of that one's weight.
    const BeamSpec spec{{{{0.005, 0, 0}, {-0.005, 0, 0}}}, {0}, {0}, BeamMethod::superdirective};
    double highest_db = -HUGE_VAL;
    for (const double hz : {125, 250, 500, 1000, 4000}) {
        reference::Audio audio = reference::play({{hz, 0.1}}, talk_rate_hz, 4096, {0, 0});
        const double tone_db = energy_db(pick(part_of(audio, {1024, 2048}), {0}).values);
        for (std::size_t index = 1; index < audio.values.size(); index += 2) audio.values[index] = 0;
        const double gain_db = energy_db(beam_of(frames_of(backend(), audio, {"b", spec}), 0, {1024, 2048})) - tone_db;
        highest_db = std::max(highest_db, gain_db + 3.01);  // By symmetry the other adds as much.
    }
    EXPECT_NEAR(highest_db, 15, 0.05);  // A tone takes the mean of three bins' weights.
}

TEST_P(Beams, EvenOutMicrophonesWhoseCalibrationsDiffer) {
    const Talker talker{0, 0, 0, 4000, 0};
    reference::Audio audio = talk(small_square(), {talker}, 4000);
    for (std::size_t index = 0; index < audio.values.size(); index += 4) audio.values[index] /= 2;
    const GraphPlan plan = plan_of(audio, {{"b", BeamSpec{small_square(), {0}, {0}, BeamMethod::superdirective}}},
                                   SampleFormat::float_le, {100 + 20 * std::log10(2), 100, 100, 100});
    std::vector<double> beam = beam_of(run_graph(backend(), plan, audio, {{0, 4000}}).streams[0], 0, {1024, 1900});
    for (double& sample : beam) sample /= 0.875;  // The mean sensitivity.
    EXPECT_LT(error_db(beam, at_centre({talker}, {1024, 1900})), -40);
}

TEST_P(Beams, OfSmallArraysAreAlikeOnEveryBackEndWhateverTheWindow) {
    // From a window of 16 samples to one of 4096, which is too long for a GPU's single kernel.
    const std::vector<std::pair<int, int>> cases{{400, 2}, {4000, 3}, {8000, 5}, {16000, 7}, {48000, 8}, {96000, 4}};
    for (const auto& [rate_hz, microphones] : cases) {
        Geometry ring;
        for (int index = 0; index < microphones; ++index) {
            const double angle = 2 * M_PI * index / microphones;
            ring.microphones.push_back({0.05 * std::cos(angle), 0.05 * std::sin(angle), 0});
        }
        const int samples = 7 * beam_window(ring, rate_hz) + 3;
        reference::Audio audio = talk(ring, {{75, 25, 0, samples, 0}}, samples);
        audio.rate_hz = rate_hz;
        const StreamSpec stream{"b", BeamSpec{ring, {200, 75}, {25}, BeamMethod::superdirective}};
        const Frames usual = frames_of(*open_baseline(), audio, stream);
        const Frames own = frames_of(backend(), audio, stream);
        for (const int beam : {0, 1}) {
            // The inverse of a covariance magnifies float32's rounding by some thousands.
            EXPECT_LT(error_db(beam_of(own, beam, {0, samples}), beam_of(usual, beam, {0, samples})), -55) << rate_hz;
        }
    }
}

TEST_P(Beams, CanBePickedInAnyOrderAndMoreThanOnce) {
    const reference::Audio audio = talk(small_square(), {{75, 25, 0, 6000, 0}}, 6000);
    const StreamSpec beams{"b", BeamSpec{small_square(), {200, 75, 10}, {25}, BeamMethod::superdirective}};
    StreamSpec hidden = beams;
    hidden.publish = false;
    const std::vector<int> picks{2, 0, 2};
    const std::vector<Piece> pieces = even_pieces(0, 6000, 700);
    const Frames all = run_graph(backend(), plan_of(audio, {beams}), audio, pieces).streams[0];
    const GraphPlan plan = plan_of(audio, {hidden, {"picked", AudioSpec{}, "b", picks}});
    const Frames picked = run_graph(backend(), plan, audio, pieces).streams[0];
    for (int channel = 0; channel < 3; ++channel) {
        EXPECT_EQ(beam_of(picked, channel, {0, 6000}), beam_of(all, picks[channel], {0, 6000})) << channel;
    }
}

TEST_P(Beams, ThatAdaptRejectTheOtherBeamsTalker) {
    const std::vector<Talker> talkers{{10, 20, 0, 24000}, {60, 20, 0, 24000, 1300}};
    const reference::Audio audio = talk(small_square(), talkers, 24000);
    const auto left_db = [&](BeamMethod method) {
        const Frames frames = frames_of(backend(), audio, {"b", BeamSpec{small_square(), {10, 60}, {20}, method}});
        return error_db(beam_of(frames, 0, {12000, 11000}), at_centre({talkers[0]}, {12000, 11000}));
    };
    // Fixed weights have no null so near to their aim.
    EXPECT_LT(left_db(BeamMethod::mvdr), left_db(BeamMethod::superdirective) - 6);
}

class FollowingBeams : public EveryBackend {
protected:
    static constexpr int samples = 28000;

    const std::vector<Talker> talkers{{10, 30, 0, samples, 2500}, {130, 30, 9000, 16000, 1300}};
    const reference::Audio audio = talk(small_square(), talkers, samples);
    const std::vector<StreamSpec> streams{
        {"tracks", TracksSpec{{small_square()}, 3, 300}, "input", {}, false},
        following("beams", BeamSpec{small_square(), {}, {0}, BeamMethod::mvdr, true})};
    const GraphPlan plan = plan_of(audio, streams);
};

INSTANTIATE_TEST_SUITE_P(On, FollowingBeams, testing::ValuesIn(all_backends()), backend_test_name);

TEST_P(FollowingBeams, GiveEachTalkerAChannelAndAnEmptySlotSilence) {
    const Frames frames = run_graph(backend(), plan, audio, even_pieces(0, samples, 160)).streams[0];
    ASSERT_EQ(frames.size(), samples);
    const auto is_silent = [&](int beam, Piece piece) { return std::isinf(energy_db(beam_of(frames, beam, piece))); };
    EXPECT_TRUE(is_silent(0, {0, 3000}) && is_silent(1, {0, 10000}) && is_silent(1, {24000, 4000}) &&
                is_silent(2, {0, samples}));
    // While it is alone, any click or hole as its aim changes would be error.
    EXPECT_LT(error_db(beam_of(frames, 0, {17000, 9000}), at_centre({talkers[0]}, {17000, 9000})), -25);
    const std::vector<double> first = at_centre({talkers[0]}, {12900, 1300});
    std::vector<double> second = at_centre(talkers, {12900, 1300});
    std::transform(second.begin(), second.end(), first.begin(), second.begin(), std::minus<>{});
    EXPECT_LT(error_db(beam_of(frames, 1, {12900, 1300}), second), -4);  // It has only just been found.
}

TEST_P(FollowingBeams, DependOnNeitherBatchesNorTheBackEndNorAReloadThatKeepsThem) {
    const Frames usual =
        run_graph(*open_baseline(), plan, audio, even_pieces(0, samples, plan.longest_batch())).streams[0];
    std::vector<StreamSpec> more = streams;
    more.push_back({"spectrum", SpectrumSpec{4096, 4096, 4096}, "beams"});
    const Frames reloaded = run_with_reload(backend(), plan, plan_of(audio, more), audio, 77, 77 * 170)["beams"];
    for (const int beam : {0, 1}) {
        // The inverse of a covariance magnifies float32's rounding by some thousands.
        EXPECT_LT(error_db(beam_of(reloaded, beam, {0, samples}), beam_of(usual, beam, {0, samples})), -55);
    }
}

TEST_P(FollowingBeams, ThatDoNotAdaptAreAlikeOnEveryBackEnd) {
    const GraphPlan fixed =
        plan_of(audio, {streams[0], following("beams", BeamSpec{small_square(), {}, {0}, BeamMethod::superdirective})});
    const Frames usual = run_graph(*open_baseline(), fixed, audio, even_pieces(0, samples, 160)).streams[0];
    const Frames own = run_graph(backend(), fixed, audio, even_pieces(0, samples, 170)).streams[0];
    for (const int beam : {0, 1}) {  // The tolerance is as above.
        EXPECT_LT(error_db(beam_of(own, beam, {0, samples}), beam_of(usual, beam, {0, samples})), -55);
    }
    EXPECT_TRUE(std::isinf(energy_db(beam_of(own, 2, {0, samples}))));
}

TEST_P(FollowingBeams, HoldTheirAimsThroughAGapAndLoseOnlyAFrameOnEitherSide) {
    const std::vector<Piece> pieces = even_pieces({{0, 20480}, {21504, samples - 21504}}, 160);
    const Frames frames = run_graph(backend(), plan, audio, pieces).streams[0];
    EXPECT_EQ(frames.size(), samples - 1024 - 2 * (beam_frame * 3 / 4));
    EXPECT_LT(error_db(beam_of(frames, 0, {22272, 3000}), at_centre({talkers[0]}, {22272, 3000})), -25);
}

}  // namespace
}  // namespace spectrad::test
