"""Commands: what the wearer tells the agent. Obeying one twice changes nothing."""

from dataclasses import dataclass

RATINGS = range(11)
MAX_NOTE_CHARACTERS = 2000


@dataclass(frozen=True)
class GiveAnswer:
    """Ratings for one prompt, or unasked. An answer never goes stale."""

    id: str
    prompt_id: str | None = None
    pain: int | None = None
    worry: int | None = None
    confidence: int | None = None
    note: str = ""

    def __post_init__(self) -> None:
        for rating in (self.pain, self.worry, self.confidence):
            if rating is not None and rating not in RATINGS:
                raise ValueError(f"A rating is a whole number from 0 to 10, not {rating!r}.")
        if len(self.note) > MAX_NOTE_CHARACTERS:
            raise ValueError(f"A note holds at most {MAX_NOTE_CHARACTERS} characters.")


@dataclass(frozen=True)
class ImOk:
    """Closes the check for this fall, and no other."""

    id: str
    fall_id: str


Command = GiveAnswer | ImOk
