"""The commands that look and report: check, devices, selftest, bench and the help."""

import json
import os
import re

import numpy as np
import pytest

COMMANDS = ["run", "check", "devices", "tap", "monitor", "analyze", "export", "fft", "selftest", "bench", "keygen"]


def selftest(spectrad, config, status):
    result = spectrad("selftest", "--quick", "--json", "--config", spectrad.config(config), status=status)
    report = json.loads(result.stdout)
    assert report["passed"] == (status == 0)
    assert all(check.get("remedy") for check in report["checks"] if check["status"] == "fail")
    return {check["name"]: check for check in report["checks"]}


def test_version_and_help(spectrad):
    assert re.fullmatch(r"spectrad \d+\.\d+\.\d+\n", spectrad("--version").stdout)
    for command in COMMANDS:
        assert command in spectrad("--help").stdout
        assert f"spectrad {command}" in spectrad(command, "--help").stdout


@pytest.mark.parametrize(
    "arguments",
    [[], ["dance"], ["check"], ["run", "--fast"], ["analyze", "a.wav"], ["tap", "--count", "0"], ["tap", "x"]],
)
def test_bad_usage_exits_2(spectrad, arguments):
    result = spectrad(*arguments, status=2)
    assert result.stderr and not result.stdout


def test_check_states_its_figures_and_assumptions_without_opening_anything(spectrad, endpoint):
    config = spectrad.config(f"input: {{device: absent, channels: 8}}\npublish: {{bind: '{endpoint}'}}")
    report = spectrad("check", config, "--set", "streams.spectrum.fft_size=2048").stdout
    assert "48000 Hz (assumed), 8 channels, s32_le (assumed)" in report
    assert "93.75 frames/s, 2.9 MB/s" in report  # 8 channels of 1025 floats, in MB of 2^20 bytes.
    assert "bins 23.4375 Hz apart" in report
    assert list(spectrad.directory.iterdir()) == [config]
    assert spectrad("check", spectrad.config(report)).stdout == report


def test_a_config_error_is_a_bare_line_with_no_control_characters(spectrad):
    spectrad.config('input: {signal: demo}\n"\\e[2J": 1\n')
    error = spectrad("check", "config.yaml", status=2).stderr
    assert error.startswith("config.yaml:2: \\x1b[2J: unknown key")


def test_a_config_past_the_size_limit_is_refused(spectrad):
    text = "input: {signal: demo}\n".ljust(1 << 20, "#")
    spectrad("check", spectrad.config(text))
    assert "limit of 1 MiB" in spectrad("check", spectrad.config(text + "#"), status=2).stderr


def test_devices_lists_what_each_offers(spectrad, card, noise):
    card(noise, 16000)
    assert "rig\n    A test card\n    format: s16_le; rate_hz: 16000; channels: 3\n" in spectrad("devices").stdout


def test_selftest_passes_and_says_what_it_skipped(spectrad, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    lines = spectrad("selftest").stdout.splitlines()
    assert lines[0].startswith("skip  gpu ")
    assert lines[-1].startswith("PASSED: 20 passed, 0 failed")
    sizes = [int(line.split()[0]) for line in lines if re.match(r" *\d+ \|", line)]
    assert {2**power for power in range(9, 23)} | {30045, 65537} <= set(sizes)


def test_selftest_and_bench_fail_on_a_faulty_fft(spectrad, spoil_fftw):
    spoil_fftw("inverse")
    checks = selftest(spectrad, "input: {signal: demo}", status=1)
    failed = {name for name, check in checks.items() if check["status"] == "fail"}
    assert {"fft (cpu)", "convolution (cpu)", "filter and match (cpu)"} <= failed
    (result,) = json.loads(spectrad("bench", "--only", "fir", "--json", status=1).stdout)["fir"]
    assert (result["passed"], result["us"]) == (False, None)


def test_selftest_fails_when_cuda_is_demanded_and_absent(spectrad, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    checks = selftest(spectrad, "input: {signal: demo}\ncompute: {backend: cuda}", status=1)
    assert [name for name, check in checks.items() if check["status"] == "fail"] == ["gpu"]


def test_selftest_finds_dead_clipping_and_copied_channels(spectrad, card):
    tone = np.round(3277 * np.sin(2 * np.pi * np.arange(4800) / 48))
    card(np.stack([tone, np.full(4800, 5), np.clip(20 * tone, -32768, 32767), tone, -tone], axis=1))
    checks = selftest(spectrad, "input: {device: rig}", status=1)
    assert [checks[f"channel {index}"]["status"] for index in range(5)] == ["pass", "fail", "fail", "fail", "pass"]
    assert checks["channel 0"]["detail"].startswith("-20.0 dBFS")
    assert "dead" in checks["channel 1"]["detail"]
    assert "clipping" in checks["channel 2"]["detail"]
    assert "identical to channel 0" in checks["channel 3"]["detail"]

    checks = selftest(spectrad, "input: {device: rig}\nstreams: {spectrum: {channels: [0, 4]}}", status=0)
    assert "no stream reads it" in checks["channel 1"]["detail"]
    assert "x real time" in checks["headroom (cpu)"]["detail"]


def test_selftest_fails_on_an_absent_device(spectrad, card, noise):
    card(noise)
    checks = selftest(spectrad, "input: {device: absent}", status=1)
    assert (checks["input"]["status"], checks["channels"]["status"]) == ("fail", "skip")


def test_selftest_fails_a_config_that_cannot_keep_up(spectrad):
    # Over three million 256-point FFTs a second, in batches of 15 samples.
    config = "input: {signal: noise, rate_hz: 1536000}\ncompute: {backend: cpu, batch_ms: 0.01}\n"
    checks = selftest(spectrad, config + "streams: {spectrum: {fft_size: 256, hop: 1}}", status=1)
    assert checks["headroom (cpu)"]["status"] == "fail"


def test_bench_reports_each_back_end(spectrad):
    results = json.loads(spectrad("bench", "--only", "spectra", "--json").stdout)["results"]
    (cpu,) = [result for result in results if result["backend"] == "cpu"]
    assert cpu["kernels"] == "fftw"
    assert cpu["ns_per_spectrum"] > 0
    assert 0 < cpu["hop_us"]["p50"] <= cpu["hop_us"]["p99"]
    assert 0 < cpu["to_subscriber_us"]["p50"] <= cpu["to_subscriber_us"]["p99"]


def test_bench_checks_and_times_the_library(spectrad):
    if os.environ.get("SPECTRAD_SANITIZE"):
        pytest.skip("this takes minutes under a sanitizer")
    report = json.loads(spectrad("bench", "--json", timeout=300).stdout)
    results = report["fft"]["results"] + report["banks"] + report["fir"]
    assert all(result["passed"] and result["us"] > 0 for result in results)
    assert {result["name"] for result in report["banks"]} == {"small", "large"}
    assert {(result["size"], result["domain"]) for result in report["fft"]["results"]} >= {
        (size, domain) for size in [512, 65537, 2**22] for domain in ["real", "complex"]
    }
