"""The contract between a model and the agent, kept as JSON beside the ONNX file."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

Task = Literal["activity", "injury_risk", "protective", "pain"]
ALL_TASKS: tuple[Task, ...] = get_args(Task)
TASKS = ALL_TASKS[:3]  # those with a shipped model, which every home runs
LONGEST_WINDOW_S, LONGEST_PAIN_WINDOW_S = 20, 86_400


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Input(_Strict):
    """One ONNX input, of shape (batch, channel, time), from one body part.

    In the `features` view it is (batch, feature), worked out from these channels by the agent.

    Attributes:
        name: The ONNX input's name, which is also the body part: `lower_back`, `thigh`, `chest`;
            or `physiology`, for heart, skin, muscle and breathing.
        mask: The channel that is 0, along with all others, while this sensor is missing.
        only_for: The kinds of movement that this input was trained on; empty means all.
    """

    name: str
    channels: tuple[str, ...]
    rate_hz: float
    mask: str | None = None
    only_for: tuple[str, ...] = ()


class Attention(_Strict):
    """An ONNX output of shape (batch, part, step) whose shares sum to 1 in each window."""

    output: str
    parts: tuple[str, ...]


class Source(_Strict):
    name: str
    citation: str
    terms: str
    people_trained_on: int


class Personal(_Strict):
    """Marks a model, or its thresholds, as learnt from one home and for that home only.

    Attributes:
        start_s: With `end_s`, the time that it was learnt from and checked on.
        after: The erasures that the home had already had. Any other of that time removes it.
        guarded_deviations: For a protective model, how far above the usual `guarded` begins.
    """

    home_id: str
    start_s: float
    end_s: float
    after: tuple[str, ...] = ()
    guarded_deviations: float | None = Field(default=None, gt=0, le=10)


class Contract(_Strict):
    """All that the agent needs to run a model. The ONNX output `logits` has a row per label.

    Attributes:
        frame: Whether vectors come in the sensor's own axes or in the body's.
        lookahead_s: How long before the end of its window lies the moment an output describes.
        slides: Whether the network takes a longer signal and scores every hop in one pass, as
            (batch, label, step). Otherwise it takes one window, and gives (batch, label).
        thresholds: The probability at which each label counts.
        sections: In the `features` view, how many consecutive pieces a window is measured in.
    """

    task: Task
    view: Literal["wearable", "features", "skeleton"]
    frame: Literal["sensor", "body"]
    inputs: tuple[Input, ...]
    window_s: float = Field(gt=0)
    hop_s: float = Field(gt=0)
    lookahead_s: float = Field(ge=0)
    slides: bool
    labels: tuple[str, ...]
    thresholds: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    attention: Attention | None = None
    sections: int = Field(default=1, ge=1)

    @field_validator("window_s")
    @classmethod
    def _is_short_enough(cls, window_s: float, info: ValidationInfo) -> float:
        longest_s = LONGEST_PAIN_WINDOW_S if info.data.get("task") == "pain" else LONGEST_WINDOW_S
        if window_s > longest_s:
            raise ValueError(f"a window is at most {longest_s} s")
        return window_s


class Card(Contract):
    """The contract, and what a person needs to know before trusting the model."""

    card_version: Literal[1] = 1
    description: str
    sha256: str
    training_data: tuple[Source, ...]
    results: dict[str, Any]
    limits: tuple[str, ...]
    personal: Personal | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def name(self) -> str:
        """As events record it."""
        return f"{self.task}@{self.sha256[:8]}"
