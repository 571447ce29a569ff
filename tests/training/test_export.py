import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.detection.labels import PHASES, POSTURES
from edge_agent.detection.windows import Windows
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.sensors import Sensors
from firmware_bridge.simulator import morning
from training.architectures.activity_net import ActivityFeatures, ActivityNet
from training.architectures.balance_net import BalanceFeatures, BalanceNet
from training.architectures.parts import TwoStage
from training.architectures.protective_net import ProtectiveFeatures, ProtectiveNet
from training.recipes import activity, injury_risk, protective
from training.recipes.export import packaged, to_onnx

NETWORKS = {
    "activity": (activity, ActivityFeatures, lambda: ActivityNet(len(POSTURES), len(PHASES))),
    "injury_risk": (injury_risk, BalanceFeatures, BalanceNet),
    "protective": (protective, ProtectiveFeatures, ProtectiveNet),
}


@pytest.fixture(scope="module", params=NETWORKS)
def exported(request):
    recipe, features, network = NETWORKS[request.param]
    torch.manual_seed(0)
    whole = TwoStage(features(), network()).eval()
    return whole, packaged(to_onnx(whole, recipe.CONTRACT), recipe.CONTRACT)


@pytest.fixture(scope="module")
def stretch():
    sensors = Sensors({"lower_back": Mounting()})
    list(sensors.push(morning().record(placements=("lower_back", "right_thigh"))))
    return next(sensors.fall_silent())


@given(st.integers(0, 5000), st.integers(1, 9))
def test_onnx_agrees_with_torch(exported, stretch, first, count):
    network, model = exported
    windows = Windows(model.card)
    signals = windows.around(stretch, [first + 90 * i for i in range(count)], "walk")
    with torch.no_grad():
        expected = network(*map(torch.from_numpy, signals.values()))
    expected = expected if isinstance(expected, tuple) else (expected,)
    for ours, theirs in zip(model.run(signals).values(), expected, strict=True):
        assert ours == pytest.approx(theirs.numpy(), abs=1e-4)


@given(st.integers(0, 250), st.integers(2, 30))
def test_one_pass_gives_what_each_window_gives_alone(exported, stretch, first, count):
    _, model = exported
    windows = Windows(model.card, model.card.labels)
    together = windows.logits(model, stretch, first, first + count)
    for i in (0, count - 1):
        alone = windows.logits(model, stretch, first + i, first + i + 1)
        assert together[:, i : i + 1] == pytest.approx(alone, abs=1e-5)
