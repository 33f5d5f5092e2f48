"""Configs as PyYAML writes them, and as people do."""

import json
import random

import pytest
import yaml

# Each looks like a typing mistake, or like syntax, wherever a fold puts it.
WORDS = [
    "roof", "it's", '"north', "'n", "a:", "key: 'x", "#3", "-", "[1,", "}", "Zoë", "東京", "🦉", "a\u00a0b", "\\_",
    "*a", "&b", "%", "|", ">", "---", "...", "?", "x:\u00a0y", "to: “so”", "null", " ", "<<:", "\\", "à",
]
STYLES = {
    "default_flow_style": [False, True, None],
    "default_style": [None, None, '"', "'", "|", ">"],
    "canonical": [False, False, False, True],
    "width": [12, 30, 80],
    "indent": [2, 4],
    "explicit_start": [False, True],
    "explicit_end": [False, True],
    "version": [None, (1, 1), (1, 2)],
    "tags": [None, {"!e!": "tag:yaml.org,2002:"}],
    "allow_unicode": [False, True],
    "line_break": ["\n", "\r\n", "\r"],
}


def resolved(spectrad, text):
    (spectrad.directory / "config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return spectrad("check", "config.yaml").stdout


def config_of(dice, number):
    def phrase():
        return " ".join(["at", *dice.choices(WORDS, k=14), "end"])

    levels = [number(170.5), number(220)]
    channels = [number(1), number(0)]  # One object in two places, which PyYAML writes as an anchor and an alias.
    return {
        "node": phrase(),
        "input": {"device": phrase() + dice.choice(["", "\n\tsecond: 'line\n"]), "full_scale_db_spl": levels},
        "compute": None,
        "scheduling": {"lock_memory": False, "cpus": []},
        "streams": {
            "audio": {"channels": channels},
            "spectrum": {"channels": channels, "min_hz": 1e-05},
            "level": None,
        },
    }


@pytest.mark.parametrize("seed", range(60))
def test_every_style_of_pyyaml_reads_as_the_plain_file(spectrad, seed):
    dice = random.Random(seed)
    style = {key: dice.choice(values) for key, values in STYLES.items()}
    # In these styles a number has a tag, and yaml-cpp cannot read a block with a tag as an item of a list.
    number = str if style["default_style"] in ["|", ">"] else lambda value: value
    text = yaml.safe_dump(config_of(dice, number), sort_keys=False, **style)
    config = yaml.safe_load(text)
    printed = resolved(spectrad, text.encode(dice.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
    assert printed == resolved(spectrad, json.dumps(config, ensure_ascii=False))
    read = yaml.safe_load(printed)
    assert (read["node"], read["input"]["device"]) == (config["node"], config["input"]["device"])


BY_HAND = {
    "a merge": "streams:\n  a: &a {type: spectrum, hop: 9, fft_size: 64}\n  b:\n    hop: 7\n    <<: *a\n",
    "merges in order": "streams:\n  a: &a {type: spectrum, hop: 9}\n  b: &b {<<: *a, hop: 7, fft_size: 64}\n"
    "  c: {!!merge '<<': [*a, *b]}\n",
    "tags": "node: !!str 12\ncompute: !!null ''\nstreams: !!map {level: {interval_ms: !!float '250'}}\n",
    "complex keys": "? node\n: roof\n? streams\n: ? audio\n",
    "numbers": "streams: {spectrum: {fft_size: 0x400, max_hz: 12_000}}\n",
    "lone quotes": "node: rock, 'n roll - \"live\n",
    "a fold with no indent": 'node: "roof\nnorth"\n',
    "a block that looks broken": "node: >-\n  say: \"a\n  b: “c”\n",
    "a title in curly quotes": "node: “Owl” roof\n",
}


@pytest.mark.parametrize("name", BY_HAND)
def test_yaml_written_by_hand_means_what_it_does_to_pyyaml(spectrad, name):
    text = BY_HAND[name] + "input: {signal: sine}\n"
    assert resolved(spectrad, text) == resolved(spectrad, json.dumps(yaml.safe_load(text), ensure_ascii=False))


def test_json_may_be_indented_with_tabs(spectrad):
    config = {"input": {"signal": "sine", "channels": 3}}
    assert resolved(spectrad, json.dumps(config, indent="\t")) == resolved(spectrad, json.dumps(config))


FOLDED = "node: 'roof\n  north'\n"


@pytest.mark.parametrize(
    "text, message",
    [
        (FOLDED + "input:\n  device: 'rig\n  channels: 2\n", ":4: a quote is not closed"),
        ('input:\n  device: "rig\n  format: s16_le"\n', ":2: a quote is not closed"),
        ('node: "roof\ninput:\n  device: "rig"\n', ":1: a quote is not closed"),
        ('input: {device: "rig}\n', ":1: a quote is not closed"),
        (FOLDED + "input:\n\tdevice: rig\n", ":4: this line is indented with a tab"),
        ("input:\n  device: rig\n\tchannels: 2\n", ":3: this line is indented with a tab"),
        ("input:\n\u00a0\u00a0device: rig\n", ":2: this line has a no-break space"),
        ("input:\n  device: rig\n  channels:\u00a02\n", ":3: this line has a no-break space"),
        (FOLDED + "input:\n  device: rig\n   channels: 2\n", ":5: not valid YAML"),
        ("input:\n  <<: rig\n", ":2: << merges a section"),
    ],
)
def test_broken_yaml_is_refused_with_its_cause_and_line(spectrad, text, message):
    assert spectrad.refusal(text).startswith(f"{spectrad.directory}/config.yaml{message}")
