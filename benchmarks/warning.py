"""What batching costs the warning of a fall: `python -m benchmarks.warning DATA`.

SisFall's test falls go through the agent's inbox in packets, with its steps on a simulated clock.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.pacing import Pacer, packets_of
from edge_agent.live.runner import RESTING_STEP_S
from edge_agent.messages.events import Unsteady
from models_onnx.loader import Models
from training.datasets import sisfall
from training.datasets.library import unpacked
from training.evaluation.replay import replay

PACKET_S = 0.04
WARNS_WITHIN_S = 1.5


def fed_s(chunk, needed_s, first_step_s):
    """When the sample at this time reaches the monitor."""
    batches = Pacer(first_step_s).batches(
        packets_of(chunk, round(PACKET_S / np.median(np.diff(chunk.time_s))))
    )
    return next(now_s for now_s, [batch] in batches if batch.time_s[-1] >= needed_s - 0.001)


if __name__ == "__main__":
    with unpacked(Path(sys.argv[1]), "sisfall") as folder:
        trials = [trial for trial in sisfall.load(folder) if trial.role == "test"]
    models, rng, rows = Models.load(), np.random.default_rng(0), []
    falls = [(t, span.end_s) for t in trials for span in t.balance if span.label == "falling"]
    for trial, impact_s in falls:
        raised = (e.raised for e in replay(models, trial.chunks) if isinstance(e, Unsteady))
        if in_time := [s for s in raised if impact_s - WARNS_WITHIN_S < s < impact_s]:
            first_step_s = trial.trunk.time_s[0] + rng.uniform(0, RESTING_STEP_S)
            rows.append((in_time[0], fed_s(trial.trunk, in_time[0], first_step_s), impact_s))
    raised_s, told_s, impacts_s = np.transpose(rows)
    print(f"of {len(falls)} falls, {len(rows)} can be warned of before the impact")
    print(f"{np.sum(told_s < impacts_s)} are, in packets of {PACKET_S} s and the agent's steps")
    print("wait: median {:.2f} s, p99 {:.2f} s".format(*np.percentile(told_s - raised_s, [50, 99])))
