import json
import os
import pty
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from firmware_bridge.simulator import Wearer, morning, ordinary_day
from tests.helpers import COLUMNS, run, write_plain
from training.datasets import hapt


def analysed(*arguments, **options):
    result = run("lissom", "analyse", "--json", *arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    (chunk,) = morning().record(start_s=5000)
    chunk.acc_mps2[3400:3500] = np.nan
    return write_plain(tmp_path_factory.mktemp("files") / "morning [bold].csv", chunk)


def test_json_is_events_from_the_first_sample_and_stores_nothing(recording, tmp_path):
    events = analysed(recording.name, cwd=recording.parent, env={"HOME": str(tmp_path)})
    assert {event["source"] for event in events} == {recording.name}
    assert {"activity", "movement", "unsteady", "fall", "gap"} <= {
        event["kind"] for event in events
    }
    assert (events[0]["t"], events[0]["label"]) == (0, "lying")
    assert (events[-1]["kind"], events[-1]["samples"]) == ("summary", 6000)
    assert events[-1]["seconds"] == pytest.approx(120, abs=0.05)
    assert not list(tmp_path.iterdir())


def test_a_spreadsheets_copy_gives_the_same_events(recording, tmp_path):
    lines = recording.read_text().upper().replace(",", ";").replace(".", ",").splitlines()
    copy = tmp_path / "copy.csv"
    copy.write_bytes(
        "\r\n".join(["Monday", "", *lines[:99], ";;;;;;", *lines[99:]]).encode("utf-8-sig")
    )
    events = analysed(recording, copy)
    clean, saved = (
        [e | {"source": ""} for e in events if e["source"] == str(p)] for p in (recording, copy)
    )
    assert clean == saved != []


def test_the_summary_is_in_plain_words(recording):
    text = run("lissom", "analyse", recording.name, cwd=recording.parent).stdout
    for expected in (
        "morning [bold].csv",
        "1 fall, at 1:2",
        "in 1 gap",
        "Walking",
        "Bend",
        "proxy",
    ):
        assert expected in text


def test_one_bad_file_does_not_stop_the_others(recording, tmp_path):
    bad = tmp_path / "bad.csv"
    bad.write_text(f"{COLUMNS}\n0,9.8,0,0,0,0,0\n0.02,1.012.598.156,0,0,0,0,0\n")
    result = run("lissom", "analyse", "--json", bad, "absent.csv", recording)
    assert result.returncode == 1
    mangled, absent = result.stderr.splitlines()
    assert all(part in mangled for part in ("bad.csv", "line 3", "1.012.598.156"))
    assert "absent.csv" in absent
    assert json.loads(result.stdout.splitlines()[-1])["kind"] == "summary"


def test_a_given_mounting_is_used_where_none_can_be_learnt(tmp_path):
    (chunk,) = Wearer(mounting=np.diag([-1.0, -1, 1]), posture="lying").lie(20).record()
    *spells, summary = analysed(write_plain(tmp_path / "bed.csv", chunk), "--up=-x", "--forward=+z")
    assert ([spell["label"] for spell in spells], summary["mounting"]) == (["lying"], "given")


def test_several_placements_are_one_wearer(tmp_path):
    for chunk in ordinary_day().record(placements=("lower_back", "left_thigh")):
        write_plain(tmp_path / f"{chunk.placement}.csv", chunk)
    events = analysed(tmp_path)
    assert [event["kind"] for event in events].count("summary") == 1
    assert any(event["attention"]["thigh"] > 0 for event in events if event.get("label") == "walk")


def test_a_home_keeps_what_was_printed(recording, tmp_path):
    printed = analysed(recording, "--home", tmp_path)
    exported = run("lissom", "export", "--format", "jsonl", "--home", tmp_path).stdout.splitlines()
    stored = [json.loads(line) for line in exported]
    assert [
        {key: row[key] for key in event} for row, event in zip(stored, printed, strict=True)
    ] == printed
    assert len({row["id"] for row in stored}) == len(stored)


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyse"],
        ["analyse", "x.csv", "--up=sideways"],
        ["analyse", "x.csv", "--up=+x", "--forward=-x"],
        ["analyse", "x.csv", "--forward=z"],
        ["export", "--home", "nowhere"],
        ["demo", "--fast", "--home", "/dev/null/home"],
        ["dance"],
    ],
)
def test_a_mistake_gives_one_line(arguments, tmp_path):
    result = run("lissom", *arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


def test_a_terminal_gets_a_progress_bar_and_the_json_stays_clean(recording):
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).parent / "lissom", "analyse", "--json", recording]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env={"TERM": "xterm"})
    assert b"100%" in os.read(ours, 1 << 16)
    assert all(json.loads(line) for line in result.stdout.splitlines())


def test_memory_does_not_grow_with_the_file(tmp_path):
    (chunk,) = ordinary_day().record(gyroscope=False)
    rows = [",".join(f"{value:.2f}" for value in row) for row in chunk.acc_mps2]
    # The process between makes the measure this command's own, not that of the tests' process.
    script = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak_kb(hours):
        with (tmp_path / "long.csv").open("w") as file:
            print(*COLUMNS.split(",")[:4], sep=",", file=file)
            file.writelines(f"{i / 50:.2f},{rows[i % len(rows)]}\n" for i in range(hours * 180_000))
        command = [Path(sys.executable).parent / "lissom", "analyse", "--json", file.name]
        return int(subprocess.check_output([sys.executable, "-c", script, *command]))

    assert peak_kb(8) < peak_kb(1) + 20_000


@pytest.mark.parametrize("folder", ["metawear", "polar", "sensor_logger", "shimmer"])
def test_real_exports_are_read(real_data, folder):
    *events, summary = analysed(real_data("exports") / folder)
    monitored_s = sum(e["end"] - e["t"] for e in events if e["kind"] in ("activity", "gap"))
    assert monitored_s == pytest.approx(summary["seconds"], abs=0.5)


@pytest.mark.parametrize("folder", ["phyphox", "xsens"])
def test_real_exports_without_gravity_are_refused(real_data, folder):
    result = run("lissom", "analyse", real_data("exports") / folder)
    assert result.returncode == 1
    assert "gravity" in result.stderr


def test_an_unseen_persons_real_session_needs_no_options(real_data, tmp_path):
    trial = next(trial for trial in hapt.load(real_data("hapt")) if trial.role == "test")
    events = analysed(write_plain(tmp_path / "phone.csv", trial.trunk))
    for span in (span for span in trial.movements if span.label != "none"):
        assert any(
            e.get("label") == span.label and span.overlap_s(e["t"], e["end"]) for e in events
        )
    right_s = sum(
        span.overlap_s(event["t"], event["end"])
        for span in trial.activities
        for event in events
        if event["kind"] == "activity" and event["label"] == span.label
    )
    assert right_s > 0.85 * sum(span.end_s - span.start_s for span in trial.activities)


def movements_in(file):
    return [event for event in analysed(file) if event["kind"] in ("movement", "unsteady")]


def test_samples_stamped_by_the_packet_are_spread_out_again(tmp_path):
    (chunk,) = ordinary_day().record()
    arrived_s = chunk.time_s[np.minimum(np.arange(len(chunk)) // 12 * 12 + 11, len(chunk) - 1)]
    true = movements_in(write_plain(tmp_path / "true.csv", chunk))
    packed = movements_in(write_plain(tmp_path / "packed.csv", replace(chunk, time_s=arrived_s)))
    assert [event.get("label") for event in packed] == [event["label"] for event in true]
    ranges = ([event["markers"]["range_deg"] for event in events] for events in (packed, true))
    assert np.abs(np.subtract(*ranges)).mean() < 1.5


def test_a_gyroscope_of_zeros_is_no_gyroscope(tmp_path):
    (chunk,) = ordinary_day().record(gyroscope=False)
    zeros = replace(chunk, gyr_radps=np.zeros_like(chunk.acc_mps2))
    none, filled = (movements_in(write_plain(tmp_path / "day.csv", c)) for c in (chunk, zeros))
    assert none == filled != []


def test_a_late_fault_does_not_hide_an_early_fall(tmp_path):
    file = write_plain(tmp_path / "long.csv", *Wearer().walk(8).fall().lie(900).record())
    file.write_text(file.read_text() + "1,9.8,0,0,0,0,0\n")
    result = run("lissom", "analyse", file)
    assert (result.returncode, "backwards" in result.stderr) == (1, True)
    assert all(words in " ".join(result.stdout.split()) for words in ("1 fall", "before the fault"))


def test_a_terminal_that_is_not_utf_8_gets_its_summary(recording):
    result = run("lissom", "analyse", recording, env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, "1 fall" in result.stdout) == (0, True)
