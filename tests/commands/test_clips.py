"""Clips hold the input's own samples, whatever happens around them."""

import numpy as np
import pytest
import soundfile
from monitor_rig import eventually
from store_rig import bursts, count, export, guano_of, seconds_of, table

SPANS = [(0.2, 0.4), (2, 2.3), (2.5, 2.6), (4.8, 5)]  # Too near the start, overlapping, and at the very end.
START = "2025-03-30T14:07:31.250+00:00"


def streams(clip, more="", rule="above: -20"):
    return (
        f"streams: {{{more} level: {{interval_ms: 10}}, e: {{type: events, from: level, {rule}, clip: {{{clip}}}}}}}\n"
    )


def cut(audio, span, rate_hz=8000):
    return audio[max(0, round((span[0] - 0.5) * rate_hz)):round((span[1] + 0.25) * rate_hz)]


@pytest.mark.parametrize("subtype, kind", [
    ("PCM_16", "wav"), ("PCM_24", "wav"), ("PCM_32", "wav"), ("FLOAT", "wav"), ("PCM_16", "flac"), ("PCM_24", "flac"),
])
def test_clips_are_bit_exact_from_analyze_and_from_run(spectrad, endpoint, subtype, kind):
    soundfile.write(spectrad.directory / "take.wav", bursts(5, SPANS, channels=3), 8000, subtype)
    audio, _ = soundfile.read(spectrad.directory / "take.wav")
    config = spectrad.config(
        streams(f"before_s: 0.5, after_s: 0.25, channels: [2, 0], format: {kind}")
        + "store: {path: store, streams: [e]}\n"
        f"input: {{file: take.wav, pace: false, position: [51.5, -0.25]}}\n"
        f"publish: {{bind: '{endpoint}'}}\ncompute: {{batch_ms: 7}}"
    )
    spectrad("analyze", "take.wav", "--out", "out", "--config", config, "--start-time", START)
    spectrad("run", config)
    analysed = table((spectrad.directory / "out" / "e.csv").read_text())
    for folder, events in [("out", analysed), ("store", export(spectrad, "e"))]:
        paths = [spectrad.directory / folder / event["clip"] for event in events]
        assert sorted((spectrad.directory / folder).rglob(f"*.{kind}*")) == sorted(paths) and len(paths) == len(SPANS)
        for path, span in zip(paths, SPANS):
            assert (soundfile.info(path).subtype, soundfile.info(path).format.lower()) == (subtype, kind)
            assert np.array_equal(soundfile.read(path)[0], cut(audio, span)[:, [2, 0]])
    path = spectrad.directory / "out" / analysed[1]["clip"]
    if kind == "wav":
        guano = guano_of(path)
        assert seconds_of(guano["Timestamp"]) == seconds_of(START) + 1.5
        assert (guano["Loc Position"], guano["Samplerate"], float(guano["Length"])) == ("51.5 -0.25", "8000", 1.05)
    # A clip tells its own time.
    spectrad("analyze", path, "--store", "again", "--config", config, "--set", "streams.e.clip=")
    assert seconds_of(export(spectrad, "e", store="again")[0]["start"]) == seconds_of(START) + 2


def test_a_clip_may_hold_another_streams_audio_and_flac_gives_way_to_wav_for_floats(spectrad):
    audio = spectrad.recording(bursts(5, SPANS), 8000)
    results, log = spectrad.analyze(
        audio, streams("before_s: 0.5, after_s: 0.25, from: slow, format: flac", "slow: {type: audio, rate_hz: 4000},"))
    assert "its clips are WAV" in log
    events = table((spectrad.directory / "out" / "e.csv").read_text())
    assert len(events) == len(SPANS)
    for event, span in zip(events, SPANS):
        clip, rate_hz = soundfile.read(spectrad.directory / "out" / event["clip"], always_2d=True)
        assert rate_hz == 4000 and np.array_equal(clip, cut(results["slow"][0], span, 4000))


def test_a_clip_goes_on_through_a_gap_and_a_reload_and_is_whole_after_a_stop(spectrad, endpoint, card):
    ramp = (np.arange(30000) + 1).astype(np.int16)
    set_fault = card(ramp[:, None], 8000)
    rest = "input: {device: rig}\nstore: {path: store, streams: [e, level], sync_s: 0.1}\n"
    rest += f"publish: {{bind: '{endpoint}'}}"
    rule = "below: 99, hold_ms: 50000"
    daemon = spectrad.daemon(streams("", rule=rule) + rest)

    def hear_more():
        frames = count(spectrad, "frame_rows")
        eventually(lambda: count(spectrad, "frame_rows") > frames + 30)

    hear_more()
    set_fault("overrun")
    eventually(lambda: count(spectrad, "gaps WHERE cause = 'input'"))
    daemon.reload(streams("", "spectrum: {},", rule) + rest)
    hear_more()
    assert not list(spectrad.directory.rglob("*.wav")) and export(spectrad, "e") == []
    daemon.stop()

    (event,) = export(spectrad, "e")
    path = spectrad.directory / "store" / event["clip"]
    clip, _ = soundfile.read(path, dtype="int16")
    silent = np.zeros(len(clip), bool)
    for gap in guano_of(path)["spectrad|Gaps"].split():
        silent[slice(*(round(8000 * float(edge)) for edge in gap.split("-")))] = True
    assert np.array_equal(clip == 0, silent) and not silent[-2000:].any()
    assert set(np.diff(clip)[~silent[1:] & ~silent[:-1]]) <= {1, -29999}
    lost_s = sum(float(gap["seconds"]) for gap in export(spectrad, "e", "--gaps"))
    assert silent.sum() / 8000 == pytest.approx(lost_s, abs=0.02)  # The clock is learnt anew after a gap.


def test_a_long_batch_holds_more_clips_than_may_overlap(spectrad):
    audio = spectrad.recording(bursts(10, [(at / 10, at / 10 + 0.03) for at in range(100)]), 8000)
    spectrad.analyze(audio, streams("before_s: 0.1, after_s: 0.1"))
    assert len(list(spectrad.directory.glob("out/clips/e/*/*.wav"))) == 100
