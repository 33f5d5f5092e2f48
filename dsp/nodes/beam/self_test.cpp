#include "dsp/nodes/beam/beam.hpp"
#include "dsp/nodes/shared/verdicts.hpp"
#include "dsp/reference/tones.hpp"

namespace spectrad {
namespace {

/// A simulated source must pass through a beam that points at it.
double beam_error(const SelfTest::Compute& compute, const BeamSpec& spec, double min_hz) {
    constexpr int samples = 4800;
    const std::vector<reference::Tone> tones = reference::comb(12, min_hz, 7500, 4);
    const std::vector<double> leads = reference::leads_from(spec.geometry.microphones, 130, 30);
    const std::vector<float> beams = compute(reference::play(tones, 16000, samples, leads), {{"beam", spec}})[0];
    std::vector<float> first(beams.size() / spec.azimuths_deg.size());
    for (std::size_t sample = 0; sample < first.size(); ++sample)
        first[sample] = beams[sample * spec.azimuths_deg.size()];
    return inner_error(first, reference::play(tones, 16000, samples).values, /*margin=*/1024);
}

SelfTest::Verdict check_beam(const SelfTest::Compute& compute) {
    // Each fractional delay is designed to be flat within 0.01 dB, which is this much.
    return judge_error("the sound at the array's centre",
                       beam_error(compute, {reference::tetrahedron(), {130}, {30}}, 50), 1e-3);
}

template <BeamMethod method, bool has_postfilter>
SelfTest::Verdict check_spectral(const SelfTest::Compute& compute) {
    const BeamSpec spec{reference::tetrahedron(), {130, 40}, {30}, method, has_postfilter};
    // A tone that lies between two bins is steered as if it lay on each.
    return judge_error("the sound at the array's centre", beam_error(compute, spec, 200), 1e-2);
}

}  // namespace

std::vector<SelfTest> BeamSpec::self_tests() {
    return {{"beam", check_beam},
            {"superdirective", check_spectral<BeamMethod::superdirective, false>},
            {"mvdr", check_spectral<BeamMethod::mvdr, true>}};
}

}  // namespace spectrad
