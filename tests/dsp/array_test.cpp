// Maps of directions, and beams that delay and sum. beam_test.cpp has the other beams.

#include "dsp/nodes/beam/beam.hpp"
#include "dsp/nodes/direction/direction.hpp"
#include "dsp/reference/fft.hpp"
#include "dsp/reference/tones.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Arrays);

/// Within a cube of 30 cm that is far from the origin.
Geometry scattered(Dice& dice, int microphones) {
    Geometry geometry;
    geometry.microphones.resize(microphones);
    for (std::array<double, 3>& place : geometry.microphones) {
        for (double& metres : place) metres = 2 + dice.roll(0, 300) / 1000.0;
    }
    return geometry;
}

Geometry two_along_x() {
    return {{{0, 0, 0}, {0.1, 0, 0}}};
}

std::size_t peak_of(const std::vector<float>& map) {
    return std::max_element(map.begin(), map.end()) - map.begin();
}

/// Puts a source anywhere but near a pole, where azimuths crowd together, and expects it within one step.
void expect_found(Backend& backend, Dice& dice, int microphones, int step_deg) {
    DirectionSpec spec{scattered(dice, microphones), 1.0 * step_deg, {}};
    for (int elevation = -80; elevation <= 80; elevation += step_deg) spec.elevations_deg.push_back(elevation);
    const double azimuth_deg = dice.roll(0, 3599) / 10.0;
    const double elevation_deg = dice.roll(-600, 600) / 10.0;
    reference::Audio audio =
        reference::play(reference::comb(130, 280, 4020, dice.roll(0, 99)), 16000, 1600,
                        reference::leads_from(spec.geometry.microphones, azimuth_deg, elevation_deg));
    const reference::Audio noise = reference::noise(1600, microphones, 24, 1);
    for (std::size_t index = 0; index < audio.values.size(); ++index) audio.values[index] += 0.05 * noise.values[index];

    const std::vector<float> map = frames_of(backend, audio, {"d", spec}).at(0);
    const std::size_t azimuths = 360 / step_deg;
    const double found_deg = static_cast<double>(peak_of(map) % azimuths) * step_deg;
    EXPECT_LE(std::abs(std::remainder(found_deg - azimuth_deg, 360)), step_deg) << azimuth_deg;
    EXPECT_NEAR(spec.elevations_deg.at(peak_of(map) / azimuths), elevation_deg, step_deg);
}

/// The definition in docs/streams/direction.md, summed term by term, for one interval and an elevation of 0.
std::vector<double> srp_phat(const reference::Audio& audio, const DirectionSpec& spec, int window) {
    const int room = static_cast<int>(audio.samples()) - window;
    const int steps = divide_up(2 * room, window);
    std::vector<reference::Values> spectra;
    for (int row = 0; row < (steps + 1) * audio.channels; ++row) {
        const int start = row / audio.channels * room / std::max(steps, 1);
        reference::Values frame(window);
        for (int at = 0; at < window; ++at) {
            frame[at] = audio.at(start + at, row % audio.channels) * std::pow(std::sin(M_PI * at / window), 2);
        }
        spectra.push_back(reference::fft(frame));
    }

    std::vector<double> map(static_cast<std::size_t>(360 / spec.azimuth_step_deg));
    for (std::size_t index = 0; index < map.size(); ++index) {
        const std::vector<double> leads =
            reference::leads_from(spec.geometry.microphones, static_cast<double>(index) * spec.azimuth_step_deg, 0);
        int terms = 0;
        for (int bin = 1; 2 * bin < window; ++bin) {
            const double hz = 1.0 * bin * audio.rate_hz / window;
            if (hz < spec.min_hz || hz > spec.max_hz) continue;
            for (std::size_t row = 0; row < spectra.size(); ++row) {
                const std::size_t a = row % audio.channels;
                for (std::size_t b = a + 1; b < leads.size(); ++b, ++terms) {
                    const double phase = std::arg(spectra[row][bin] / spectra[row + b - a][bin]);
                    map[index] += std::cos(phase - 2 * M_PI * hz * (leads[a] - leads[b]));
                }
            }
        }
        map[index] /= terms;
    }
    return map;
}

TEST_P(Arrays, MapAsTheDefinitionSays) {
    struct Case {
        const char* name;
        Geometry geometry;
        int samples;
        int window;
    };
    Dice dice{1};
    for (const Case& test :
         {Case{"evenly spaced windows", scattered(dice, 9), 1536, 512},
          Case{"more windows than are summed at once, unevenly spaced", scattered(dice, 3), 9008, 512},
          Case{"more pairs than rows of sums", scattered(dice, 24), 512, 512},
          Case{"lags of half a window", {{{0, 0, 0}, {0.85, 0, 0}, {0.4, 0.1, 0}}}, 80, 80}}) {
        const DirectionSpec spec{test.geometry, 15, {0}, 300, 4000, test.samples / 16.0};
        const reference::Audio audio = reference::play(reference::comb(130, 280, 4020, 1), 16000, test.samples,
                                                       reference::leads_from(test.geometry.microphones, 180, 0));
        const std::vector<double> expected = srp_phat(audio, spec, test.window);
        const std::vector<float> map = frames_of(backend(), audio, {"d", spec}, 700).at(0);
        ASSERT_EQ(map.size(), expected.size());
        for (std::size_t index = 0; index < map.size(); ++index) {
            EXPECT_NEAR(map[index], expected[index], 4e-4) << test.name;  // The bound on the spline's error.
        }
    }
}

TEST_P(Arrays, FindSourcesAllAroundWithinOneStep) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice{seed};
        expect_found(backend(), dice, dice.roll(6, 12), 5);
    }
}

TEST_P(Arrays, FindASourceWithALargeArrayAmongThousandsOfDirections) {
    Dice dice{1};
    expect_found(backend(), dice, 64, 3);
}

TEST_P(Arrays, FindTheTalkerOfARecordingOfSpeech) {
    const std::optional<std::string> path = data_file("array/speech_-0.82918_0.55279_-0.082918.flac");
    if (!path) GTEST_SKIP() << "array/ is not under SPECTRAD_TEST_DATA";
    const Geometry square{{{-0.05, -0.05, 0}, {-0.05, 0.05, 0}, {0.05, -0.05, 0}, {0.05, 0.05, 0}}};
    const DirectionSpec spec{square};
    std::vector<float> sum(180);
    for (const auto& [start, map] : frames_of(backend(), load_audio(*path), {"d", spec})) {
        std::transform(map.begin(), map.end(), sum.begin(), sum.begin(), std::plus<>{});
    }
    // The azimuth of the vector in the file's name, within a step and a half of the map.
    EXPECT_NEAR(2 * static_cast<double>(peak_of(sum)), 146.3, 3);
}

TEST_P(Arrays, MapSilenceToZeroAndIdenticalChannelsToOne) {
    reference::Audio audio = pick(reference::noise(9600, 1, 24, 1), {0, 0});
    std::fill(audio.values.begin() + 9600, audio.values.end(), 0);
    const Frames maps = frames_of(backend(), audio, {"d", DirectionSpec{two_along_x()}});
    EXPECT_NEAR(maps.at(0).at(90 / 2), 1, 1e-5);  // The rounding of a few hundred float32 terms.
    EXPECT_EQ(maps.at(4800), std::vector<float>(180, 0));
}

TEST_P(Arrays, ABeamPassesItsOwnDirectionAsTheCentreOfTheArrayHearsIt) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        Dice dice{seed};
        const int rate_hz = seed % 2 == 0 ? 16000 : 48000;
        const BeamSpec spec{
            scattered(dice, dice.roll(2, 8)), {0, 1.0 * dice.roll(-360, 360)}, {1.0 * dice.roll(-90, 90)}};
        const std::vector<double> leads =
            reference::leads_from(spec.geometry.microphones, spec.azimuths_deg[1], spec.elevation_deg(1));
        const double mean_lead = std::accumulate(leads.begin(), leads.end(), 0.0) / static_cast<double>(leads.size());
        const std::vector<reference::Tone> tone{{0.48 * rate_hz * (seed + 1) / 12, 1}};
        const Frames beams =
            frames_of(backend(), reference::play(tone, rate_hz, 1000, leads), {"b", spec}, dice.roll(10, 600));
        ASSERT_EQ(beams.size(), 1000U);
        const reference::Audio expected = reference::play(tone, rate_hz, 1000, {mean_lead});
        for (int sample = 200; sample < 800; ++sample) {
            ASSERT_NEAR(beams.at(sample).at(1), expected.at(sample, 0), 1.15e-3) << "seed " << seed;  // 0.01 dB.
        }
    }
}

TEST_P(Arrays, ABeamCancelsWhatReachesItsMicrophonesInOpposition) {
    const BeamSpec spec{two_along_x(), {90}};
    const reference::Audio audio =
        reference::play({{343 / 0.2, 1}}, 16000, 1000, reference::leads_from(spec.geometry.microphones, 0, 0));
    const std::vector<float> beam = values_in(frames_of(backend(), audio, {"b", spec}), {200, 600});
    ASSERT_EQ(beam.size(), 600U);
    // Both delays are whole samples, so only rounding is left.
    for (const float value : beam) ASSERT_NEAR(value, 0, 1e-5);
}

}  // namespace
}  // namespace spectrad::test
