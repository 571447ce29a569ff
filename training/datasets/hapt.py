"""HAPT: postures and the transitions between them, from a phone at the waist."""

from pathlib import Path

import numpy as np

from firmware_bridge.samples import GRAVITY_MPS2, Chunk
from training.datasets.trial import Dataset, Span, Trial, assign_roles, files_in

RATE_HZ = 50.0
SHIPPED_PEOPLE = [f"user{n:02}" for n in range(1, 31)]
ACTIVITIES = {1: "walking", 2: "walking", 3: "walking", 4: "sitting", 5: "standing", 6: "lying"}
TRANSFERS = {7: "stand_to_sit", 8: "sit_to_stand"}
# Going between lying and standing may well pass through a chair transfer.
MAY_HIDE_A_TRANSFER = (11, 12)

# The phone's +x is up, and forward is typically 33° from +y towards +z.
_COS, _SIN = np.cos(np.radians(33)), np.sin(np.radians(33))
TO_BODY = np.array([[1, 0, 0], [0, _SIN, -_COS], [0, _COS, _SIN]])


def load(folder: Path) -> list[Trial]:
    files = files_in(folder, "RawData/acc_exp*_user*.txt")
    labels = np.loadtxt(folder / "RawData" / "labels.txt", dtype=int)
    roles = assign_roles((file.stem.split("_")[2] for file in files), SHIPPED_PEOPLE)
    trials = []
    for file in files:
        _, experiment, person = file.stem.split("_")
        acc_mps2 = np.loadtxt(file) @ TO_BODY.T * GRAVITY_MPS2
        gyr_radps = np.loadtxt(file.with_name(file.name.replace("acc", "gyro"))) @ TO_BODY.T
        chunk = Chunk("lower_back", np.arange(len(acc_mps2)) / RATE_HZ, acc_mps2, gyr_radps)
        rows = [
            ((first - 1) / RATE_HZ, last / RATE_HZ, code)
            for _, _, code, first, last in labels[labels[:, 0] == int(experiment[3:])].tolist()
        ]
        activities = [Span(a, b, ACTIVITIES[code]) for a, b, code in rows if code in ACTIVITIES]
        movements = [
            Span(a, b, TRANSFERS.get(code, "none"))
            for a, b, code in rows
            if code not in MAY_HIDE_A_TRANSFER
        ]
        trials.append(
            Trial(
                "hapt", person, experiment, roles[person], (chunk,), (*activities,), (*movements,)
            )
        )
    return trials


HAPT = Dataset(
    name="hapt",
    citation="Reyes-Ortiz, Oneto, Samà, Parra and Anguita, Neurocomputing, 2015 (UCI 341)",
    terms="Its README forbids commercial use; UCI is reported to list it as CC BY 4.0.",
    load=load,
)
