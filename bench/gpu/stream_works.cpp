#include "bench/gpu/batches.hpp"
#include "bench/gpu/floors.hpp"
#include "dsp/cuda/floors.hpp"
#include "dsp/graph/interleave.hpp"
#include "dsp/nodes/mel/mel.hpp"
#include "dsp/nodes/meter/meter.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"

namespace spectrad::bench {
namespace {

constexpr int input_hz = 48000;
constexpr int speech_hz = 16000;
constexpr int resampling_taps = 432;
constexpr int calls_in_lap = 8;

StreamSpec spectra_of(int size, Output output = Output::power) {
    return {"stream", SpectrumSpec{size, size, size / 4, Window::hann, output, Scale::none}};
}

StreamSpec at_speech_rate(const StreamKind& kind) {
    StreamSpec spec{"stream", kind};
    spec.rate_hz = speech_hz;
    return spec;
}

Contest preset_contest(const Setting& setting, MelPreset preset, int rate_hz, int frames) {
    const MelSpec spec = mel_preset(preset);
    Contest contest = resident_contest(setting, plan_streams(rate_hz, 1, {at_speech_rate(spec)}), frames, calls_in_lap);
    if (rate_hz == input_hz) contest.floor = arithmetic_floor(1.0 * frames * spec.hop * resampling_taps);
    return contest;
}

}  // namespace

Contest power_contest(const Setting& setting, const Sizes& sizes) {
    return resident_contest(setting, plan_streams(input_hz, sizes[0], {spectra_of(sizes[1])}), sizes[2], calls_in_lap);
}

Contest mel_contest(const Setting& setting, const Sizes& sizes) {
    MelSpec spec{sizes[1], sizes[1], sizes[1] / 4};
    spec.edges = Edges::none;
    return resident_contest(setting, plan_streams(input_hz, sizes[0], {{"stream", spec}}), sizes[2], calls_in_lap);
}

Contest whisper_contest(const Setting& setting, const Sizes& sizes) {
    return preset_contest(setting, MelPreset::whisper, sizes[0], sizes[1]);
}

Contest kaldi_contest(const Setting& setting, const Sizes& sizes) {
    return preset_contest(setting, MelPreset::kaldi, sizes[0], sizes[1]);
}

Contest resample_contest(const Setting& setting, const Sizes& sizes) {
    const GraphPlan plan = plan_streams(input_hz, sizes[0], {at_speech_rate(InterleaveSpec{})});
    return {resident_contest(setting, plan, sizes[1], calls_in_lap).spectrad,
            arithmetic_floor(1.0 * sizes[0] * sizes[1] * resampling_taps)};
}

Contest meter_contest(const Setting& setting, const Sizes& sizes) {
    const GraphPlan plan = plan_streams(input_hz, sizes[0], {{"stream", MeterSpec::of({"laeq"})}});
    return resident_contest(setting, plan, 1, calls_in_lap);
}

Contest hop_contest(const Setting& setting, const Sizes& sizes) {
    const GraphPlan plan = plan_streams(input_hz, sizes[0], {spectra_of(sizes[1])});
    return {travelling_lap(setting, MemoryMode::mapped, plan, 1, 1), launch_floor()};
}

Contest travel_contest(const Setting& setting, const Sizes& sizes) {
    StreamSpec spec = spectra_of(sizes[1], Output::db);
    spec.is_half = sizes[3] == 16;
    const GraphPlan plan = plan_streams(input_hz, sizes[0], {spec});
    return {travelling_lap(setting, MemoryMode::copy, plan, sizes[2], 2 * calls_in_lap),
            {make_link_copy(plan.streams.front().info.frame_bytes() * sizes[2])}};
}

}  // namespace spectrad::bench
