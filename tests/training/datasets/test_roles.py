"""Who is on which side does not depend on how much of a dataset was downloaded."""

import pytest

from training.datasets.library import DATASETS

HARTH_ROWS = (
    "timestamp,back_x,back_y,back_z,thigh_x,thigh_y,thigh_z,label\n"
    "2019-01-12 00:00:00.00,-1,0,0,-1,0,0,6\n"
    "2019-01-12 00:00:00.02,-1,0,0,-1,0,0,6\n"
)


def write_hapt(folder, people):
    (folder := folder / "RawData").mkdir()
    (folder / "labels.txt").write_text("1 1 5 1 2\n" * 2)
    for person in people:
        for sensor in ("acc", "gyro"):
            (folder / f"{sensor}_exp01_{person}.txt").write_text("1 0 0\n" * 2)


def write_harth(folder, people):
    for person in people:
        (folder / f"{person}.csv").write_text(HARTH_ROWS)


def write_sisfall(folder, people):
    for person in people:
        (own := folder / "SisFall_dataset" / person).mkdir(parents=True)
        (own / f"D01_{person}_R01.txt").write_text("0,-256,0,0,0,0;\n" * 2)


DOWNLOADS = {
    "hapt": (write_hapt, [f"user{n:02}" for n in range(2, 31)], set()),
    "harth": (write_harth, [f"S{n:03}" for n in (6, 8, *range(23, 39))], {"S008"}),
    "sisfall": (
        write_sisfall,
        [f"{group}{n:02}" for group, last in (("SA", 23), ("SE", 15)) for n in range(1, last + 1)],
        {"SA11", "SE12"},
    ),
}


@pytest.mark.parametrize("dataset", DATASETS, ids=lambda dataset: dataset.name)
def test_another_download_tests_only_people_the_shipped_models_never_saw(dataset, models, tmp_path):
    write, people, newly_tested = DOWNLOADS[dataset.name]
    write(tmp_path, people)
    on_the_card = map(str.split, models.activity.card.results["people"].split(", "))
    tested = {trial.person for trial in dataset.load(tmp_path) if trial.role == "test"}
    assert tested == {person for name, person in on_the_card if name == dataset.name} | newly_tested
