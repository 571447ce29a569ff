"""SisFall: acted falls and scripted daily tasks, from a sensor on the belt buckle."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_bridge.samples import GRAVITY_MPS2, Chunk
from training.datasets.sisfall_labels import label_trial
from training.datasets.trial import Dataset, Trial, assign_roles, files_in

RATE_HZ = 200.0
SHIPPED_PEOPLE = {
    "SA": [f"SA{n:02}" for n in range(1, 24) if n not in (3, 11, 17, 22)],
    "SE": [f"SE{n:02}" for n in range(1, 16) if n not in (4, 12)],
}
COUNTS_PER_G = 256.0
# From the gyroscope's data sheet; the factor in the dataset's Readme reads 14% low.
COUNTS_PER_DPS = 14.375
TO_BODY = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


def load(folder: Path) -> list[Trial]:
    files = files_in(folder, "SisFall_dataset/S[AE]*/[DF]*.txt")
    # The folder names the person: a few files in SA15 are misnamed SE15.
    people = {file.parent.name for file in files}
    roles = {
        person: role
        for age_group, shipped in SHIPPED_PEOPLE.items()
        for person, role in assign_roles({p for p in people if p[:2] == age_group}, shipped).items()
    }
    trials = []
    for file in files:
        counts = np.loadtxt(file, delimiter=",", comments=";", usecols=range(6))
        chunk = Chunk(
            "lower_back",
            np.arange(len(counts)) / RATE_HZ,
            counts[:, :3] @ TO_BODY.T * (GRAVITY_MPS2 / COUNTS_PER_G),
            np.radians(counts[:, 3:] @ TO_BODY.T / COUNTS_PER_DPS),
        )
        person, task = file.parent.name, file.name[:3]
        activities, movements, balance = label_trial(task, chunk)
        trial = Trial("sisfall", person, task, roles[person], (chunk,))
        trials.append(replace(trial, activities=activities, movements=movements, balance=balance))
    return trials


SISFALL = Dataset(
    name="sisfall",
    citation="Sucerquia, López and Vargas-Bonilla, Sensors 17(1):198, 2017",
    terms="A free download with no licence of its own; the article is reported as CC BY 4.0.",
    load=load,
)
