import json
import os
import shutil
import subprocess
import sys

import pytest

from edge_agent.monitor import Monitor
from models_onnx.loader import SHIPPED, ModelError, Models


def copied(tmp_path, task="protective", /, **changes):
    shutil.copy(SHIPPED / f"{task}.onnx", tmp_path)
    card = json.loads((SHIPPED / f"{task}.json").read_text()) | changes
    (tmp_path / f"{task}.json").write_text(json.dumps(card))
    return tmp_path


def test_every_card_names_its_data_results_and_limits(models):
    for model in vars(models).values():
        card = model.card
        assert {source.name for source in card.training_data} == {"hapt", "harth", "sisfall"}
        assert card.results["as recorded"]
        assert card.limits
    assert not models.protective.card.thresholds
    assert "not validated on patients" in " ".join(models.protective.card.limits)


def test_a_homes_own_model_replaces_only_its_task(tmp_path, models):
    loaded = Models.load(copied(tmp_path, description="ours"))
    assert loaded.protective.card.description == "ours"
    assert loaded.activity.card == models.activity.card


TRUNK = {"name": "lower_back", "channels": ["acc_x_mps2"], "rate_hz": 50}


@pytest.mark.parametrize(
    ("task", "changes", "message"),
    [
        ("protective", {"sha256": "0" * 64}, "checksum"),
        ("protective", {"view": "skeleton"}, "skeleton"),
        ("protective", {"card_version": 2}, "card_version"),
        ("protective", {"windw_s": 3}, "windw_s"),
        ("protective", {"task": "activity"}, "card for activity"),
        ("protective", {"labels": ["pain"]}, "no label protective"),
        ("protective", {"inputs": [TRUNK | {"channels": ["mood"]}]}, "channel mood"),
        ("protective", {"inputs": [TRUNK | {"rate_hz": 60}]}, "60 Hz"),
        ("protective", {"inputs": [TRUNK]}, "does not fit"),
        ("protective", {"hop_s": 0.001}, "hop"),
        ("activity", {"window_s": 20}, "does not fit"),
        ("injury_risk", {"thresholds": {}}, "threshold"),
        ("injury_risk", {"thresholds": {"falling": 1, "stumble": 0.5, "fallen": 0.5}}, "threshold"),
    ],
)
def test_a_model_that_breaks_the_contract_is_refused_before_use(tmp_path, task, changes, message):
    with pytest.raises(ModelError, match=message):
        Monitor(Models.load(copied(tmp_path, task, **changes)))


def test_half_a_model_is_not_passed_over(tmp_path):
    (copied(tmp_path) / "protective.json").unlink()
    with pytest.raises(ModelError, match=r"protective\.json"):
        Models.load(tmp_path)


def test_loading_models_leaves_no_telemetry_behind(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    script = (
        "import os, sys\n"
        "def audit(event, args):\n"
        "    if event == 'import' and args[0] == 'onnxruntime':\n"
        "        assert os.environ.get('ORT_DISABLE_TELEMETRY') == '1'\n"
        "sys.addaudithook(audit)\n"
        "import edge_agent.monitor, models_onnx.loader\n"
        "models_onnx.loader.Models.load()\n"
    )
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert not list(tmp_path.iterdir())
