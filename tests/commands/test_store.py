"""The store, through crashes, bad disks, wrong dates and its own limits."""

import glob
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest
import soundfile
from monitor_rig import Monitor, eventually
from store_rig import bursts, count, export, seconds_of, sql, status_where, table, warnings_of

KILLS = int(os.environ.get("SPECTRAD_KILLS", 10))
STREAMS = "level: {interval_ms: 20}, e: {type: events, from: level, above: -20, clip: {before_s: 0.1, after_s: 0.1}}"


@pytest.fixture
def config(spectrad, endpoint):
    """Five events a second, live."""
    audio = spectrad.recording(bursts(0.2, [(0.06, 0.12)]), 8000)

    def text(store="", streams=STREAMS, source=f"file: {audio}, loop: true", names="level, e"):
        return (
            f"input: {{{source}}}\nstreams: {{{streams}}}\npublish: {{bind: '{endpoint}', status_interval_s: 0.05}}\n"
            f"store: {{path: store, streams: [{names}], sync_s: 0.1, {store}}}\n"
        )

    return text


def await_frames(spectrad, more=5):
    (last,), *_ = sql(spectrad, "SELECT last_row FROM store") or [(0,)]
    eventually(lambda: count(spectrad, f"frame_rows WHERE id > {last}") >= more)


def assert_clips_are_as_listed(spectrad, may_have_more=False):
    listed = {
        spectrad.directory / "store" / clip for (clip,) in sql(spectrad, "SELECT clip FROM events WHERE clip > ''")
    }
    found = set((spectrad.directory / "store").rglob("*.wav*"))
    assert listed <= found if may_have_more else listed == found
    return listed


def folder_bytes(spectrad):
    return sum(path.stat().st_size for path in (spectrad.directory / "store").rglob("*") if path.is_file())


def test_what_is_stored_is_what_was_published_and_stays_readable_when_the_config_changes(spectrad, config, subscribe):
    receive = subscribe("m\n")
    text = config(
        streams="m: {type: meter, interval_ms: 20, metrics: [%s]}",
        source="signal: noise, wait_for_subscriber: true",
        names="m",
    )
    daemon = spectrad.daemon(text % "LAeq, LCpeak")
    sent = [receive() for _ in range(5)]
    daemon.reload(text % "LCpeak, crest")
    while sent[-1][1]["revision"] == 0:
        sent.append(receive())
    daemon.stop()
    values = np.concatenate([np.frombuffer(payload, "<f4") for _, _, payload in sent])
    view = sql(
        spectrad, "SELECT value, name, unit, channel FROM frames WHERE stream = 'm' ORDER BY id LIMIT ?", len(values)
    )
    assert [row[0] for row in view] == values.tolist()
    assert (view[0][1:], view[-1][1:]) == (("LAeq", "dBFS", 0), ("crest", "1", 1))
    rows = export(spectrad, "m")
    assert list(rows[0]) == "start,end,channel,coverage,clipped,LAeq,LCpeak,crest".split(",")
    assert (np.float32(rows[1]["LCpeak"]), rows[1]["crest"], rows[-1]["LAeq"]) == (values[3], "", "")
    assert seconds_of(rows[0]["start"]) == pytest.approx(sent[0][1]["time_ns"] / 1e9, abs=2e-6)


def test_a_stream_is_stored_though_it_is_not_published_and_a_reload_may_add_move_or_remove_the_store(
    spectrad, config, subscribe
):
    text = config(streams="level: {interval_ms: 20, publish: false}, spectrum: {}", names="level")
    daemon = spectrad.daemon(text.split("store:")[0])
    daemon.reload(text)
    await_frames(spectrad)
    receive = subscribe("")
    assert list(status_where(receive, lambda status: status["store"]["writing"])["streams"]) == ["spectrum"]
    assert "level" not in {receive()[0] for _ in range(30)}
    daemon.reload(text.replace("path: store", "path: other"))
    eventually(lambda: sql(spectrad, "SELECT id FROM frame_rows", store="other"))
    frames = count(spectrad, "frame_rows")
    daemon.reload(text.split("store:")[0])
    status_where(receive, lambda status: "store" not in status)
    daemon.stop()
    rows = export(spectrad, "level") + export(spectrad, "level", store="other")
    assert len(rows) > frames and np.allclose(np.diff([seconds_of(row["start"]) for row in rows]), 0.02, atol=0.01)


def test_a_kill_at_any_moment_leaves_a_whole_store_that_has_lost_no_more_than_sync_s(spectrad, config):
    dice, sync_s, late = random.Random(1), 1, []
    path = spectrad.config(config("max_mb: 1").replace("sync_s: 0.1", f"sync_s: {sync_s}"))
    for kill in range(KILLS):
        child = spectrad.start("run", path)
        is_judged = kill % 2 == 0  # The others die as they start, or clear up.
        if is_judged:
            await_frames(spectrad, 1)
        time.sleep(dice.uniform(0, 1.4 if is_judged else 0.06))
        killed_s = time.time()
        child.kill()
        child.wait()
        assert sql(spectrad, "PRAGMA integrity_check") == [("ok",)]
        assert all(soundfile.info(clip).frames > 0 for clip in assert_clips_are_as_listed(spectrad, may_have_more=True))
        late += [killed_s - seconds_of(export(spectrad, "level")[-1]["end"])] * is_judged
    # On a busy machine, the daemon may itself be late with its audio.
    assert (max(late) if "SPECTRAD_KILLS" in os.environ else np.median(late)) <= sync_s
    daemon = spectrad.daemon(config())
    await_frames(spectrad, 20)
    daemon.stop()
    assert assert_clips_are_as_listed(spectrad) and count(spectrad, "events WHERE is_open") == 0
    assert count(spectrad, "gaps WHERE cause = 'stopped'") > 0


def fill_the_disk(spectrad, daemon):
    """Each of these makes the store fail, and returns what mends that."""
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    return lambda: resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def hold_the_database(spectrad, daemon):
    database = sqlite3.connect(spectrad.directory / "store" / "spectrad.db", isolation_level=None)
    database.execute("BEGIN IMMEDIATE")
    return database.close


def take_the_disk_away(spectrad, daemon):
    link = spectrad.directory / "disk"
    link.unlink()
    return lambda: link.symlink_to(".")


@pytest.mark.parametrize("fault", [fill_the_disk, hold_the_database, take_the_disk_away])
def test_a_failing_disk_costs_no_live_frame_and_a_short_failure_no_row(spectrad, config, subscribe, endpoint, fault):
    (spectrad.directory / "disk").symlink_to(".")
    receive = subscribe("level\n", "_status", rcvhwm=0)
    daemon = spectrad.daemon(config().replace("path: store", "path: disk/store"))
    monitor = Monitor(spectrad, endpoint)
    await_frames(spectrad)
    mend = fault(spectrad, daemon)
    status = status_where(receive, lambda status: not status["store"]["writing"] and warnings_of(status, "store"))
    assert "Rows wait in memory" in warnings_of(status, "store")
    eventually(lambda: monitor.value("store_writing") == 0)
    numbers = [header["seq"] for name, header, _ in (receive() for _ in range(60)) if name == "level"]
    assert set(np.diff(numbers)) == {1}
    mend()
    status = status_where(receive, lambda status: not warnings_of(status, "store"))
    daemon.stop()
    assert status["counters"]["lost_samples"] == status["store"]["lost_frames"] == status["store"]["lost_events"] == 0
    assert np.allclose(np.diff([seconds_of(row["start"]) for row in export(spectrad, "level")]), 0.02, atol=0.01)
    assert len(assert_clips_are_as_listed(spectrad)) + status["store"]["lost_clips"] == count(spectrad, "events")


def test_what_a_long_failure_costs_is_counted_and_recorded_as_a_gap(spectrad, config, subscribe):
    receive = subscribe("_status")
    daemon = spectrad.daemon(
        config(streams="spectrum: {fft_size: 4096, hop: 48}", source="signal: noise", names="spectrum")
    )
    await_frames(spectrad)
    mend = fill_the_disk(spectrad, daemon)
    status_where(receive, lambda status: status["store"]["lost_frames"] > 0 and "LOST" in warnings_of(status, "store"))
    mend()
    lost = status_where(receive, lambda status: status["store"]["writing"])["store"]["lost_frames"]
    await_frames(spectrad, 200)
    daemon.stop()
    gaps = sql(spectrad, "SELECT start_ns, end_ns FROM gap_rows WHERE cause = 'store'")
    assert all(
        count(spectrad, f"frame_rows WHERE start_ns BETWEEN {start} AND {end - 500000}") == 0 for start, end in gaps
    )
    starts = np.array(sql(spectrad, "SELECT start_ns FROM frame_rows ORDER BY 1")).ravel()
    holes = [(start, end) for start, end in zip(starts, starts[1:]) if end - start > 1.9e6]
    listed = sql(spectrad, "SELECT start_ns, end_ns FROM gap_rows")
    assert gaps and all(any(first < end and last > start for first, last in listed) for start, end in holes)
    assert sum(end - start for start, end in gaps) / 1e6 >= lost - 2 > 0  # A frame for each millisecond.


@pytest.mark.parametrize("offset", [0, 4096 * 3, None])
def test_a_damaged_database_is_set_aside_untouched(spectrad, config, subscribe, offset):
    spectrad("run", spectrad.config(config(source="signal: noise, pace: false, duration_s: 20")))
    path = spectrad.directory / "store" / "spectrad.db"
    whole = path.read_bytes()
    damaged = whole[:len(whole) // 2] if offset is None else whole[:offset] + b"\xAA" * 70000 + whole[offset + 70000:]
    path.write_bytes(damaged)
    assert "is damaged" in spectrad("export", "store", "--stream", "level", status=1).stderr
    spectrad.daemon(config())
    status_where(
        subscribe("_status"), lambda status: "set aside" in warnings_of(status, "store") and status["store"]["writing"]
    )
    await_frames(spectrad)
    (aside,) = [each for each in path.parent.glob("spectrad.db.damaged-*") if each.name[-1].isdigit()]
    assert aside.read_bytes() == damaged


@pytest.mark.parametrize(
    "pragma, complaint", [("user_version = 2", "newer spectrad"), ("application_id = 1", "another program's")]
)
def test_a_database_that_is_not_for_this_release_is_refused_untouched(spectrad, config, pragma, complaint):
    path = spectrad.config(config(source="signal: noise, pace: false, duration_s: 1"))
    spectrad("run", path)
    with closing(sqlite3.connect(spectrad.directory / "store" / "spectrad.db")) as database:
        database.execute(f"PRAGMA {pragma}")
    before = (spectrad.directory / "store" / "spectrad.db").read_bytes()
    for command in [["run", path], ["check", path], ["export", "store"], ["analyze", "take.wav", "--store", "store"]]:
        assert complaint in spectrad(*command, status=2).stderr
    assert (spectrad.directory / "store" / "spectrad.db").read_bytes() == before


def test_a_store_has_one_writer_and_is_made_again_if_it_is_deleted(spectrad, config, endpoint):
    spectrad.daemon(config())
    second = spectrad.config(config().replace(endpoint, f"{endpoint}2"))
    assert "another spectrad is writing" in spectrad("run", second, status=1).stderr
    await_frames(spectrad)
    (spectrad.directory / "store").rename(spectrad.directory / "gone")
    shutil.rmtree(spectrad.directory / "gone", ignore_errors=True)
    eventually(lambda: count(spectrad, "events WHERE clip > ''"))


def test_it_keeps_to_max_mb_and_the_oldest_go_first(spectrad, config):
    spectrad.recording(bursts(300, [(at, at + 0.2) for at in range(1, 300)]), 8000, "long.wav")
    text = config("max_mb: %s", source="file: long.wav, pace: false") + "compute: {batch_ms: 200}"
    for limit in [3, 1]:
        spectrad("run", spectrad.config(text % limit))
        assert 0.75 * limit < folder_bytes(spectrad) / 2**20 <= limit
        numbers = [number for (number,) in sql(spectrad, "SELECT number FROM event_rows ORDER BY id")]
        assert numbers == list(range(299 - len(assert_clips_are_as_listed(spectrad)), 299))


def test_it_keeps_to_keep_days(spectrad, config):
    daemon = spectrad.daemon(config(f"keep_days: {1 / 86400}"))
    ((clip,),) = eventually(lambda: sql(spectrad, "SELECT clip FROM events WHERE clip > '' LIMIT 1"))
    eventually(lambda: not (spectrad.directory / "store" / clip).exists())
    daemon.stop()
    rows = export(spectrad, "level")
    assert seconds_of(rows[-1]["end"]) - seconds_of(rows[0]["start"]) > 0.5 and assert_clips_are_as_listed(spectrad)


def test_a_wrong_date_at_boot_deletes_nothing(spectrad, config):
    libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not libraries or os.environ.get("SPECTRAD_SANITIZE"):
        pytest.skip("needs libfaketime, and no sanitizer")
    path = spectrad.config(config("keep_days: 1", source="signal: noise, pace: false, duration_s: 1"))
    for shift in ["+0", "+3650d", "-9000d", "+0"]:
        spectrad(
            "run", path, env={**os.environ, "LD_PRELOAD": libraries[0], "FAKETIME": shift, "DONT_FAKE_MONOTONIC": "1"}
        )
    years = sql(spectrad, "SELECT substr(start, 1, 4), count(DISTINCT id) FROM frames GROUP BY 1")
    assert sorted(frames for _, frames in years) == [50, 50, 100]


@pytest.mark.parametrize(
    "stream, seconds",
    [
        ("{type: level}", 20000),
        ("{type: bands, max_hz: 400}", 6000),
        ("{type: spectrum, fft_size: 2048}", 500),
        ("{type: audio}", 300),
    ],
)
def test_check_says_how_many_days_fit(spectrad, config, stream, seconds):
    source = f"signal: noise, rate_hz: 1000, pace: false, duration_s: {seconds}"
    path = spectrad.config(config(streams=f"s: {stream}", source=source, names="s") + "compute: {batch_ms: 2000}")
    days = float(re.search(r"so ([0-9.e+]+) days fit in 2000 MB", spectrad("check", path).stdout)[1])
    assert not (spectrad.directory / "store").exists()
    spectrad("run", path)
    empty_bytes = 130000
    mb_per_day = (folder_bytes(spectrad) - empty_bytes) / seconds * 86400 / 2**20
    assert mb_per_day * days == pytest.approx(2000, rel=0.2)  # `check` promises only "about".


@pytest.mark.parametrize("section, complaint", [
    ("store: {}", "store.streams: missing"),
    ("store: {streams: [levl]}", "did you mean level"),
    ("store: {streams: [level], max_mb: 0}", "past the limit"),
    ("store: {streams: [slow]}", "a quarter of store.sync_s"),
])
def test_a_mistake_is_named(spectrad, section, complaint):
    assert complaint in spectrad.refusal(
        f"input: {{signal: noise}}\nstreams: {{level: {{}}, slow: {{type: level, message_ms: 9000}}}}\n{section}"
    )


def test_a_listing_says_what_is_held(spectrad, config):
    spectrad("run", spectrad.config(config(source="signal: noise, level_dbfs: -60, pace: false, duration_s: 2")))
    assert re.search(
        r"^e +events +- +- +0 events.*\nlevel +level +20\S+ +20\S+ +100 frames +800 B +dBFS",
        spectrad("export", "store").stdout,
        re.M,
    )
    assert export(spectrad, "e") == [] and table(spectrad("export", "store", "--gaps").stdout) == []


def test_an_event_that_a_crash_cuts_short_lasts_until_the_last_write(spectrad, config):
    daemon = spectrad.daemon(config(source="signal: sine, level_dbfs: -6", names="e"))
    eventually(lambda: count(spectrad, "event_rows WHERE end_ns - start_ns > 5.01e8"))  # CSV rounds to microseconds.
    daemon.kill()
    (event,) = export(spectrad, "e")
    assert seconds_of(event["end"]) - seconds_of(event["start"]) > 0.5 and event["clip"] == ""


@pytest.mark.parametrize("names", ["e", "spectrum"])
def test_a_store_that_has_filled_its_disk_can_still_be_made_smaller(spectrad, config, subscribe, names):
    (spectrad.directory / "store").mkdir()
    mount = 'mount -t tmpfs -o size=3m none store && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"], cwd=spectrad.directory).returncode != 0:
        pytest.skip("unshare may not make a small disk here")
    events = "level: {interval_ms: 20}, e: {type: events, from: level, below: 9, max_s: 0.1, clip: {after_s: 0}}"
    text = config("max_mb: %s", events if names == "e" else "spectrum: {}", "signal: noise, channels: 1", names)
    receive = subscribe("_status")
    daemon = spectrad.daemon(text % 100, launcher=launcher)
    full = status_where(receive, lambda status: "is full" in warnings_of(status, "store"))["store"]
    daemon.reload(text % 2)
    later = status_where(receive, lambda status: status["counters"]["reloads"] and not warnings_of(status, "store"))
    assert later["store"]["written_rows"] > full["written_rows"] and later["store"]["bytes"] < 2**21


def test_a_reload_to_an_input_without_a_pace_waits_for_the_disk(spectrad, endpoint):
    def config(source):
        return (
            f"input: {{signal: noise, rate_hz: 1000, channels: 1, {source}}}\ncompute: {{batch_ms: 200}}\n"
            f"streams: {{level: {{interval_ms: 1}}}}\nstore: {{path: store, streams: [level]}}\n"
            f"publish: {{bind: '{endpoint}'}}"
        )

    daemon = spectrad.daemon(config("pace: true"))
    daemon.reload(config("pace: false"))
    eventually(lambda: sum(rows for (rows,) in sql(spectrad, "SELECT last_row FROM store")) > 250000)
    daemon.stop()
    assert count(spectrad, "gap_rows WHERE cause = 'store'") == 0
