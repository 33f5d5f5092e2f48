#pragma once

#include "dsp/graph/scale.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/bands/bands.hpp"
#include "dsp/nodes/beam/beam.hpp"
#include "dsp/nodes/camera/camera.hpp"
#include "dsp/nodes/direction/direction.hpp"
#include "dsp/nodes/envelope/envelope.hpp"
#include "dsp/nodes/events/events.hpp"
#include "dsp/nodes/filter/filter.hpp"
#include "dsp/nodes/integral/integral.hpp"
#include "dsp/nodes/level/level.hpp"
#include "dsp/nodes/match/match.hpp"
#include "dsp/nodes/mel/mel.hpp"
#include "dsp/nodes/meter/meter.hpp"
#include "dsp/nodes/mix/mix.hpp"
#include "dsp/nodes/model/model.hpp"
#include "dsp/nodes/model/running_sum.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/filter.hpp"
#include "dsp/reference/tones.hpp"
#include "tests/support/talkers.hpp"

namespace spectrad::test {

/// Takes any audio for an accelerometer's, so that one input can serve every type.
struct AsAcceleration : ScaleSpec {
    static StreamInfo describe(const Inputs& inputs) {
        AudioInfo output = inputs.audio.in_own_ring();
        for (AudioInfo::Channel& channel : output.channels) channel.calibration = Calibration::of_sensor(Unit::m_s2);
        return describe_audio(output);
    }
};

/// Always the same one, as a model is unchanged if its address is.
inline std::shared_ptr<const Network> running_sum() {
    static const auto network = std::make_shared<RunningSum>();
    return network;
}

/// Every type of stream and stage whose frames lie on a grid, some behind others, for an input of four channels or more
/// at 16 kHz or more. Each has frames within a quarter of a second.
inline std::vector<StreamSpec> streams_on_grids(int input_hz) {
    reference::Audio sound = reference::noise(input_hz / 16, 2, 24, 2);
    sound.rate_hz = input_hz;
    const Clips clips{{reference::clip_of(sound, 0, input_hz / 16)}};
    MelSpec unsnipped = mel_preset(MelPreset::kaldi);
    unsnipped.edges = Edges::symmetric;
    const std::vector<int> array{0, 1, 2, 3};
    return {{"audio", AudioSpec{}, "input", {3, 1}},
            {"slower", AudioSpec{}, "audio", {}, true, 11025},
            {"faster", AudioSpec{}, "slower", {1}, true, 12000},
            {"spectrum", SpectrumSpec{256, 200, 90, Window::hann, Output::magnitude, Scale::density, 3}, "slower"},
            {"whisper", mel_preset(MelPreset::whisper), "audio", {}, true, 16000},
            {"kaldi", mel_preset(MelPreset::kaldi), "input", {2}},
            {"mix", MixSpec{{0.7, -0.2, 0.4}}, "input", {2, 0, 1}},
            {"unsnipped", unsnipped, "mix"},
            {"bands", BandsSpec{3, Weighting::a, 400, 20000, {70}}, "audio"},
            {"level", LevelSpec{Weighting::c, 20, std::nullopt, {30}}, "slower"},
            {"clocked", BandsSpec{1, Weighting::z, 1000, 4000, {40, Align::clock}}, "audio"},
            {"meter", MeterSpec::of({"laeq", "lcpeak", "lafmax", "lzsmin", "laf90", "kurtosis"}, {60}), "slower"},
            {"shaken", AsAcceleration{}, "audio"},
            {"integral", IntegralSpec{400, 4000}, "shaken"},
            {"envelope", EnvelopeSpec{1000, 7000}, "input", {2, 0}},
            {"direction", DirectionSpec{reference::tetrahedron(), 30, {-20, 40}}, "input", array, true, 12000},
            {"beam", BeamSpec{reference::tetrahedron(), {10, 200}, {15}}, "input", array},
            {"tracks", TracksSpec{{reference::tetrahedron(), 70, 1000, 1400}, 2}, "input", array},
            {"camera", CameraSpec{reference::tetrahedron(), {0.4, 0.2, 0.1, 0.1}, 2000, 5000, 50}, "input", array},
            {"heard", mel_preset(MelPreset::whisper), "beam", {1}, true, 8000},
            {"filter", FilterSpec{clips}, "audio"},
            {"model", ModelSpec{running_sum(), 5, 2, {}, {{"last", {1}}}, {}, {}, {}, "y"}, "kaldi"},
            {"match", MatchSpec{clips, 1}, "whisper"}};
}

/// Those, beams that follow, CLEAN-SC, a model with state, and events that begin and end all the time. Batches may last
/// 30 ms.
inline std::vector<StreamSpec> streams_of_every_type(int input_hz) {
    std::vector<StreamSpec> streams = streams_on_grids(input_hz);
    EventsSpec always{EventsSpec::Rule::below, 200};
    always.max_s = 0.2;
    EventsSpec peaks{EventsSpec::Rule::above_background, 0.25};
    peaks.background_s = 0.2;
    const CameraSpec clean{reference::tetrahedron(), {0.4, 0.2, 0.1, 0.1}, 2000, 5000, 30, CameraMethod::clean_sc};
    const BeamSpec adaptive{reference::tetrahedron(), {}, {0}, BeamMethod::mvdr, /*postfilter=*/true};
    streams.insert(streams.end(), {{"clean", clean, "input", {0, 1, 2, 3}},
                                   following("talkers", adaptive, {0, 1, 2, 3}),
                                   {"recurrent", ModelSpec{running_sum(), 3, 1, {{"last", "next"}}}, "model"},
                                   {"always", always, "level"},
                                   {"peaks", peaks, "bands"}});
    return streams;
}

}  // namespace spectrad::test
