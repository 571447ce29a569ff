"""The datasets that the shipped models learn from, as folders or as archives of them."""

import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from training.datasets.hapt import HAPT
from training.datasets.harth import HARTH
from training.datasets.sisfall import SISFALL
from training.datasets.trial import DatasetError, Trial

DATASETS = (HAPT, HARTH, SISFALL)


def load_trials(data: Path) -> list[Trial]:
    trials = []
    for dataset in DATASETS:
        with unpacked(data, dataset.name) as folder:
            trials += dataset.load(folder)
    return trials


@contextmanager
def unpacked(data: Path, name: str) -> Iterator[Path]:
    """The folder `name`, from `name.tar.xz` if need be."""
    archive = data / f"{name}.tar.xz"
    if (data / name).is_dir():
        yield data / name
    elif archive.is_file():
        with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive) as tar:
            tar.extractall(scratch, filter="data")
            yield Path(scratch) / name
    else:
        raise DatasetError(f"{data} has neither {name}/ nor {archive.name}: see docs/models.md.")
