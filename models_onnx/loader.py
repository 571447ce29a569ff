"""Load a model and its card, and refuse a pair that does not belong together."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from firmware_bridge.errors import LissomError
from models_onnx.card import Card, Task

# Without this, importing onnxruntime makes a device id and reports use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

SHIPPED = Path(__file__).parent / "shipped"

Tensors = Mapping[str, NDArray[np.float32]]


class ModelError(LissomError):
    """A model cannot be used."""


class Model:
    def __init__(self, card: Card, onnx_bytes: bytes) -> None:
        self.card = card
        self.name = f"{card.task}@{card.sha256[:8]}"
        options = onnxruntime.SessionOptions()
        # These networks are too small to gain from threads, which spin and cost battery.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised, and need not be printed too
        self._session = onnxruntime.InferenceSession(onnx_bytes, options, ["CPUExecutionProvider"])
        self._outputs = [output.name for output in self._session.get_outputs()]

    @classmethod
    def load(cls, card_path: Path) -> "Model":
        onnx_path = card_path.with_suffix(".onnx")
        try:
            card = Card.model_validate_json(card_path.read_bytes())
            onnx_bytes = onnx_path.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from error
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the file"
            raise ModelError(f"{card_path} is no model card: {where}: {first['msg']}.") from error
        if hashlib.sha256(onnx_bytes).hexdigest() != card.sha256:
            raise ModelError(f"{onnx_path} does not match its card's checksum: copy both again.")
        if card.view != "wearable":
            raise ModelError(f"{card_path} is a {card.view} model; the agent runs wearable ones.")
        try:
            return cls(card, onnx_bytes)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"{onnx_path} is no model that onnxruntime can load.") from error

    def run(self, inputs: Tensors) -> Tensors:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


@dataclass(frozen=True)
class Models:
    activity: Model
    injury_risk: Model
    protective: Model

    @classmethod
    def load(cls, folder: Path | None = None) -> "Models":
        """The shipped models, or those that the folder has as `<task>.json` and `<task>.onnx`."""

        def model(task: Task) -> Model:
            path = card_path(task, folder)
            loaded = Model.load(path)
            if loaded.card.task != task:
                raise ModelError(f"{path} is a card for {loaded.card.task}: rename it.")
            return loaded

        return cls(model("activity"), model("injury_risk"), model("protective"))


def card_path(task: Task, folder: Path | None) -> Path:
    """The folder's card if it has either half of the model, and otherwise the shipped one."""
    if folder and any((folder / f"{task}.{end}").exists() for end in ("json", "onnx")):
        return folder / f"{task}.json"
    return SHIPPED / f"{task}.json"
