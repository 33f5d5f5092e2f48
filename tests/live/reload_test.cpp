// SIGHUP, with a witness to every message before and after.

#include <fmt/core.h>

#include "daemon/common/clock.hpp"
#include "dsp/nodes/registry.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/station.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Reloads);

/// Reloads, and listens until a frame of `extra` has come with this revision.
void change_extra(Station& station, int fft_size, int revision) {
    station.reload("extra: " + Witness::spectrum_yaml(fft_size));
    station.listen_until([&] {
        const Json& header = station.witness.last("extra");
        return !header.is_null() && header["revision"] == revision;
    });
    EXPECT_EQ(station.witness.last("extra")["span"], fft_size);
    EXPECT_EQ(station.witness.last(status_topic)["streams"]["extra"]["revision"], revision);
}

/// A stream of each type, behind a beam that points this way.
std::string every_type_behind_a_beam(int azimuth_deg, const std::string& clip) {
    return fmt::format(
        "ballast_beam: {{type: beam, microphones: &pair [[0, 0, 0], [0.1, 0, 0]], azimuths_deg: [{0}, 0]}},"
        "ballast_direction: {{type: direction, from: ballast_beam, microphones: *pair, interval_ms: 20}},"
        "ballast_tracks: {{type: tracks, from: ballast_beam, microphones: *pair, interval_ms: 20, max_hz: 600}},"
        "ballast_camera: {{type: camera, from: ballast_beam, microphones: *pair, interval_ms: 20, max_hz: 2500,"
        "                  plane: {{z_m: 1, width_m: 1, height_m: 0, step_m: 1}}}},"
        "ballast_mix: {{type: mix, from: ballast_beam}},"
        "ballast_audio: {{type: audio, from: ballast_mix, rate_hz: 8000}},"
        "ballast_filter: {{type: filter, from: ballast_mix, responses: {1}}},"
        "ballast_mel: {{type: mel, from: ballast_mix}},"
        "ballast_match: {{type: match, from: ballast_mel, templates: {1}}},"
        "ballast_bands: {{type: bands, from: ballast_beam, interval_ms: 20, fraction: 1, min_hz: 2000}},"
        "ballast_level: {{type: level, from: ballast_beam, interval_ms: 20, min_hz: 100, message_ms: 50}},"
        "ballast_envelope: {{type: envelope, from: ballast_beam, min_hz: 1000, max_hz: 7000}},"
        "ballast_meter: {{type: meter, from: ballast_envelope, interval_ms: 5, align: clock,"
        "                 metrics: [LAF90, LCpeak]}},"
        "ballast_spectrum: {{type: spectrum, from: ballast_filter, fft_size: 128}}",
        azimuth_deg, clip);
}

TEST_P(Reloads, NoTypeHasAnUndeclaredHoleThroughGapsAndTurnsOfABeam) {
    const TempDirectory folder;
    const std::string clip = folder.write("clip.au", steady_au_file(16000, 1, 512));
    Station station{GetParam()};
    station.recover();
    Dice dice{1};
    for (int turn = 0; turn < 4; ++turn) {
        station.reload(every_type_behind_a_beam(30 * turn, clip));
        station.recover(600);
        if (turn == 0) continue;
        station.card.set_fault(Fault::overrun);
        sleep_ms(dice.roll(15, 74));
        station.recover(100);
    }
    for (const StreamType& type : stream_types()) {
        // This card is no vibration sensor, events lie on no grid, and a model needs a runtime. sink_test.cpp has all.
        if (type.name == "integral" || type.name == "events" || type.name == "model") continue;
        EXPECT_EQ(station.witness.holes().count("ballast_" + type.name), 1U) << type.name;
    }
    station.finish();
}

TEST_P(Reloads, StreamsComeChangeAndGoWhileTheOthersCarryOn) {
    Station station{GetParam()};
    station.recover();
    change_extra(station, 512, 0);
    change_extra(station, 512, 0);
    change_extra(station, 1 << 15, 1);  // It needs a longer ring, and more slots.
    change_extra(station, 64, 2);
    station.reload({});
    EXPECT_FALSE(station.witness.last(status_topic)["streams"].contains("extra"));
    change_extra(station, 64, 3);
    station.recover();

    const Json counters = station.finish();
    EXPECT_EQ(counters["lost_samples"], 0);
    EXPECT_EQ(counters["reloads"], 6);
    EXPECT_EQ(station.witness.last("audio")["revision"], 0);
    EXPECT_EQ(station.witness.last("steady")["revision"], 0);
    for (const char* line : {"added extra", "no stream changed", "changed extra", "removed extra"}) {
        EXPECT_TRUE(contains(station.daemon.log(), std::string{"reloaded: "} + line));
    }
}

TEST_P(Reloads, PlanningTheLargestFftHoldsUpNoBatch) {
    Station station{GetParam()};
    station.recover();
    station.reload("extra: " + Witness::spectrum_yaml(max_fft_size - 2));  // Which has the factor 337.
    station.recover();
    station.reload({});
    station.recover();
    const Json counters = station.finish();
    EXPECT_EQ(counters["reloads"], 2) << station.daemon.log();
    EXPECT_EQ(counters["lost_samples"], 0);
}

TEST_P(Reloads, ABadFileChangesNothing) {
    Station station{GetParam()};
    station.recover();
    for (const char* streams : {"extra: {type: spectrum, fft_sise: 64}", "extra: {type: audio, channels: [2]}", "]"}) {
        station.reload(streams);
        station.recover();
    }
    const Json counters = station.finish();
    EXPECT_EQ(counters["rejected_reloads"], 3);
    EXPECT_EQ(counters["lost_samples"], 0);
    EXPECT_TRUE(contains(station.daemon.log(), "config.yaml:2: streams.extra.fft_sise: unknown key"));
}

TEST_P(Reloads, AChangedInputIsReopenedAndTheGapDeclared) {
    Station station{GetParam()};
    station.recover();
    station.reload({}, /*period_ms=*/10);
    station.recover(200);
    EXPECT_EQ(station.finish()["reopens"], 1);
    EXPECT_EQ(station.witness.gaps(), 1);
    EXPECT_EQ(station.witness.last("steady")["revision"], 1);
}

TEST_P(Reloads, AnInputThatTheDeviceRefusesIsUndone) {
    Station station{GetParam()};
    station.recover();
    station.daemon.reload("input: {device: rig, rate_hz: 44100}");
    station.listen_until([&] { return station.witness.gaps() == 1; });
    station.recover();
    EXPECT_EQ(station.finish()["rejected_reloads"], 1);
    EXPECT_EQ(station.witness.last("steady")["revision"], 0);
    EXPECT_TRUE(contains(station.daemon.log(), "cannot capture 44100 Hz"));
}

TEST_P(Reloads, StreamsCanChangeWhileTheDeviceIsAway) {
    Station station{GetParam()};
    station.reload("extra: " + Witness::spectrum_yaml(64));  // Before it has ever been there.
    station.recover();
    station.card.set_fault(Fault::unplug);
    station.await_state("waiting_for_device");
    station.reload("extra: " + Witness::spectrum_yaml(256));
    station.recover(200);
    station.finish();
    EXPECT_EQ(station.witness.last("extra")["span"], 256);
    EXPECT_EQ(station.witness.last("steady")["revision"], 0);
}

}  // namespace
}  // namespace spectrad::test
