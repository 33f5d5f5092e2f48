#include "dsp/nodes/envelope/envelope.hpp"
#include "dsp/nodes/integral/integral.hpp"
#include "dsp/nodes/level/level.hpp"
#include "dsp/nodes/mix/mix.hpp"
#include "dsp/reference/fft.hpp"
#include "dsp/reference/tones.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/meters.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Vibration);

constexpr int shaken_rate_hz = 16000;

std::vector<Frames> run_sensor(Backend& backend, const reference::Audio& audio, const std::vector<StreamSpec>& streams,
                               const std::vector<Calibration>& calibrations) {
    return run_graph(backend, plan_with(audio, streams, calibrations), audio, even_pieces(0, audio.samples(), 1600))
        .streams;
}

std::vector<reference::Tone> integrated(std::vector<reference::Tone> tones, double scale) {
    for (reference::Tone& tone : tones)
        tone = {tone.hz, scale * tone.amplitude / (2 * M_PI * tone.hz), tone.phase - M_PI / 2};
    return tones;
}

TEST_P(Vibration, MixedTonesOnAnOffsetGiveTheirVelocityAndDisplacement) {
    constexpr int samples = 3 * shaken_rate_hz;
    const std::vector<reference::Tone> tones{{20, 0.01, 1}, {49, 0.03, 2}, {160, 0.1}, {500, 0.2, 4}};
    reference::Audio audio =
        side_by_side(std::vector<reference::Audio>(2, reference::play(tones, shaken_rate_hz, samples)));
    for (double& value : audio.values) value += 0.3;
    const std::vector<Frames> frames =
        run_sensor(backend(), audio,
                   {{"velocity", IntegralSpec{}},
                    {"travel", IntegralSpec{}, "velocity", {1}},
                    {"rms", MeterSpec::of({"rms", "lzeq"}), "velocity"}},
                   {Calibration::of_sensor(Unit::g, 1), Calibration::of_sensor(Unit::g, 16)});

    const std::vector<reference::Tone> velocity = integrated(tones, 9806.65);
    const Piece middle{shaken_rate_hz, shaken_rate_hz};
    const auto due = [&](const std::vector<reference::Tone>& own) {
        return reference::play(own, shaken_rate_hz, samples);
    };
    const reference::Audio both = side_by_side({due(velocity), due(integrated(tones, 16 * 9806.65))});
    // The filter's ripple, which grows towards its edge at 10 Hz.
    EXPECT_LE(reference::relative_error(values_in(frames[0], middle), part_of(both, middle).values), 1e-3);
    EXPECT_LE(reference::relative_error(values_in(frames[1], middle),
                                        part_of(due(integrated(velocity, 16000)), middle).values),
              1e-3);

    double power = 0;
    for (const reference::Tone& tone : velocity) power += tone.amplitude * tone.amplitude / 2;
    ASSERT_EQ(frames[2].size(), 3U);
    for (const auto& [first, values] : frames[2]) {
        EXPECT_NEAR(values[0] / std::sqrt(power), 1, 0.01) << first;  // The target, which must hold at the ends too.
        EXPECT_NEAR(values[1], 10 * std::log10(power / 1e-12), 0.09) << first;  // The same 1%.
    }
}

TEST_P(Vibration, HalfThePowerPassesAtEachEdge) {
    const std::vector<double> tones_hz{4, 10, 1000, 1200};
    std::vector<reference::Audio> tones;
    tones.reserve(tones_hz.size());
    for (const double hz : tones_hz)
        tones.push_back(reference::play({{hz, M_SQRT2 * 2 * M_PI * hz / 1000}}, 4000, 12000));
    const Readings rms =
        readings_in(run_sensor(backend(), side_by_side(tones),
                               {{"v", IntegralSpec{}, "input", {}, false}, {"rms", MeterSpec::of({"rms"}), "v"}},
                               std::vector<Calibration>(4, Calibration::of_sensor(Unit::m_s2)))[0]);
    for (int index = 0; index < 4; ++index)
        EXPECT_NEAR(rms[1][index], index % 3 == 0 ? 0 : M_SQRT1_2, 0.005) << index;  // Ripple again.
}

TEST_P(Vibration, ABearingFaultIsTheHighestLineOfTheEnvelopesSpectrum) {
    // Each impact rings at 3 kHz, far below the shaft's own tones and in noise.
    reference::Audio audio =
        reference::play({{24.75, 0.3}, {49.5, 0.2}, {890, 0.1}}, shaken_rate_hz, 3 * shaken_rate_hz);
    const reference::Audio noise = reference::noise(3 * shaken_rate_hz, 1, 16, 1);
    for (std::size_t sample = 0; sample < audio.values.size(); ++sample) {
        const double since_s = std::fmod(static_cast<double>(sample) / shaken_rate_hz, 1 / 87.0);
        audio.values[sample] +=
            0.1 + 0.01 * noise.values[sample] + 0.03 * std::exp(-since_s / 1e-3) * std::sin(2 * M_PI * 3000 * since_s);
    }
    const SpectrumSpec lines{1000, 1000, 1000, Window::hann, Output::magnitude};
    const std::vector<float> spectrum = readings_in(run_sensor(backend(), audio,
                                                               {{"ring", EnvelopeSpec{2000, 5000}, "input", {}, false},
                                                                {"lines", lines, "ring", {}, true, 1000}},
                                                               {Calibration::of_sensor(Unit::g, 10)})[0])
                                            .at(1);
    EXPECT_EQ(std::max_element(spectrum.begin() + 2, spectrum.end()) - spectrum.begin(), 87);
}

TEST_P(Vibration, AnEnvelopeUndoesEachChannelsResponse) {
    const reference::Audio tone = reference::play({{4000, 0.1}}, shaken_rate_hz, 2000);
    std::vector<Calibration> calibrations(2, Calibration::of_sensor(Unit::volt, 5));
    calibrations[0].response = Response{{{1000, 0}, {2000, 20}}};
    calibrations[1].response = Response{{{1000, 0}, {2000, -20}}};
    const std::vector<float> values =
        run_sensor(backend(), side_by_side({tone, tone}), {{"e", EnvelopeSpec{2500, 6000}}}, calibrations)[0].at(1000);
    EXPECT_NEAR(values[0], 0.05, 0.05e-3);  // Ripple.
    EXPECT_NEAR(values[1], 5, 5e-3);
}

TEST_P(Vibration, ChannelsAreMixedInTheirUnit) {
    const reference::Audio tone = reference::play({{100, 0.5}}, shaken_rate_hz, 3 * shaken_rate_hz);
    const std::vector<StreamSpec> streams{
        {"difference", MixSpec{{1, -1}}},
        {"level", LevelSpec{}, "difference"},
        {"lines", SpectrumSpec{1600, 1600, 1600, Window::hann, Output::magnitude}, "difference"}};
    const std::vector<Frames> frames =
        run_sensor(backend(), side_by_side({tone, tone}), streams,
                   {Calibration::of_sensor(Unit::m_s2, 10), Calibration::of_sensor(Unit::m_s2, 4)});
    EXPECT_NEAR(frames[0].at(30)[0], 6 * tone.values[30], 1e-5);  // Float32's rounding, of values up to 5.
    EXPECT_NEAR(readings_in(frames[1])[1][0], 20 * std::log10(3 * M_SQRT1_2 / 1e-6), 0.01);
    EXPECT_NEAR(frames[2].at(0)[10], 3, 1e-5);
}

}  // namespace
}  // namespace spectrad::test
