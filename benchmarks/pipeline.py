"""The live pipeline beside the usual stack, in turns: `python -m benchmarks.pipeline DATA`."""

import os
import sys
import time
import warnings
from functools import partial
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from ahrs.filters import Madgwick
from sklearn.ensemble import RandomForestClassifier

from benchmarks.features import contenders
from benchmarks.pacing import Pacer, packets_of
from edge_agent.detection.activity import BATCH_SAMPLES, STEP_S
from edge_agent.monitor import Monitor
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.loader import Models
from training.datasets import hapt
from training.datasets.library import unpacked

PACKETS = (1, 5)  # samples
TURN = 600  # samples, so that a busy moment slows both sides alike
HOP, WINDOW = round(STEP_S * RATE_HZ), 3 * RATE_HZ
TAUGHT_FROM, TAUGHT_EVERY_S = 3, 4
features_of = contenders()["TSFEL"][0]


class UsualStack:
    """Tilt for every sample, then a window of features and a forest's vote at the activity hop.

    It is spared what would make it slower: most of TSFEL's features, a fall model at that one's
    hop of 40 ms, resampling, and everything that comes after a score.
    """

    def __init__(self, forest, windows_at_once):
        self._forest, self._windows_at_once, self._windows = forest, windows_at_once, []
        self._madgwick, self._tilt = Madgwick(frequency=RATE_HZ), np.array([1.0, 0, 0, 0])

    def follow(self, signal, rows):
        for end, sample in enumerate(signal[rows], rows.start + 1):
            self._tilt = self._madgwick.updateIMU(self._tilt, gyr=sample[3:], acc=sample[:3])
            if end >= WINDOW and end % HOP == 0:
                self._windows.append(signal[end - WINDOW : end].T)
            if len(self._windows) == self._windows_at_once:
                self._forest.predict_proba(features_of(np.array(self._windows)).to_numpy())
                self._windows = []


def signal_of(trial):
    return np.hstack([trial.trunk.acc_mps2, trial.trunk.gyr_radps])


def taught_forest(trials):
    windows, labels = [], []
    for trial in trials:
        signal = signal_of(trial).T
        for start_s, end_s, label in trial.activities:
            first, last = round(start_s * RATE_HZ), round(end_s * RATE_HZ)
            for end in range(first + WINDOW, last, TAUGHT_EVERY_S * RATE_HZ):
                windows.append(signal[:, end - WINDOW : end])
                labels.append(label)
    table = features_of(np.array(windows)).to_numpy()
    return RandomForestClassifier(random_state=0).fit(table, labels)


def feed(monitor, packets):
    for packet in packets:
        monitor.feed(packet)


def feed_as_the_agent_does(monitor, pacer, packets):
    for _, batch in pacer.batches(packets):
        monitor.feed(*batch)


def cpu_s(work, *arguments):
    began_s = time.process_time()
    work(*arguments)
    return time.process_time() - began_s


def compare(trial, forest):
    chunk, signal, models = trial.trunk, signal_of(trial), Models.load()
    peers = [UsualStack(forest, 1), UsualStack(forest, BATCH_SAMPLES // HOP)]
    ours = {}
    for size in PACKETS:
        paced = partial(feed_as_the_agent_does, Monitor(models), Pacer(chunk.time_s[0]))
        ours["inbox and Monitor, as in the agent", size] = paced
        ours["Monitor, fed every packet", size] = partial(feed, Monitor(models))
    turns = []
    for begin in range(0, len(chunk), TURN):
        turn = chunk[rows := slice(begin, begin + TURN)]
        turns.append([cpu_s(peer.follow, signal, rows) for peer in peers])
        turns[-1] += [cpu_s(work, packets_of(turn, size)) for (_, size), work in ours.items()]
    usual, batched, *shares = np.sum(turns, axis=0) * RATE_HZ / len(chunk)
    print(f"usual stack, on {len(chunk) / RATE_HZ:.0f} s of signal: {usual:.2%} of a core")
    print(f"the same, scoring a second's windows at once: {batched:.2%}")
    for (name, size), share in zip(ours, shares, strict=True):
        ratios = f"{usual / share:.1f} and {batched / share:.1f} times less"
        print(f"{name}, {size} a packet: {share:.3%}, {ratios}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with unpacked(Path(sys.argv[1]), "hapt") as folder:
        *others, last = hapt.load(folder)
    compare(last, taught_forest([t for t in others if t.person != last.person][:TAUGHT_FROM]))
