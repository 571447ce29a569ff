"""The voices of the attention music, given to a model's parts in the order of its card."""

from dataclasses import dataclass
from functools import cached_property

from edge_agent.sound.notes import Note, Timbre

# G major without F sharp, as pitch classes: chords can ring into one another without a clash.
KEY = (7, 9, 11, 0, 2, 4)


@dataclass(frozen=True)
class Voice:
    name: str
    timbre: Timbre
    lowest: int  # MIDI number; it ranges over a major sixth from there
    note_s: float
    every: int  # it may play on every so many quavers,
    offset: int  # starting from this one
    level: float  # evens out how loud they seem

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        pitches = (p for p in range(self.lowest, self.lowest + 10) if p % 12 in KEY)
        return tuple(Note(pitch, self.note_s, self.timbre) for pitch in pitches)


# Low voices are rich in overtones, which is all that a small speaker gives of them.
VOICES = (
    Voice("piano", Timbre((1, 0.6, 0.25, 0.2, 0.06), 0.01, 1.3, 0.15), 62, 1.8, 2, 0, 1.1),
    Voice("strings", Timbre((1, 0.8, 0.55, 0.3, 0.2, 0.1), 0.6, 8, 0.4), 55, 2.8, 4, 0, 1.45),
    Voice("harp", Timbre((1, 0.3, 0.15, 0.05), 0.006, 0.45), 69, 1.0, 1, 0, 0.8),
    Voice("flute", Timbre((1, 0.12, 0.04), 0.14, 2.5, 0.1), 79, 1.3, 2, 0, 0.42),
    Voice("bass", Timbre((0.7, 1, 0.8, 0.6, 0.35, 0.2, 0.1), 0.015, 2.2), 43, 1.4, 2, 0, 1.3),
    Voice("celesta", Timbre((1, 0, 0, 0.05), 0.006, 0.5), 84, 1.1, 2, 1, 0.52),
    Voice("clarinet", Timbre((1, 0.03, 0.55, 0.03, 0.2), 0.08, 4), 59, 1.2, 2, 1, 1.0),
    Voice("marimba", Timbre((1, 0, 0, 0.35), 0.005, 0.25), 64, 0.6, 1, 0, 1.1),
    Voice("horn", Timbre((0.8, 1, 0.6, 0.25, 0.08), 0.2, 4), 50, 2.0, 4, 2, 1.3),
    Voice("glass", Timbre((1, 0, 0.05), 0.7, 4, 0.5), 74, 2.4, 4, 2, 0.55),
    Voice("lute", Timbre((1, 0.9, 0.2, 0.5, 0.3, 0.15), 0.005, 0.7), 52, 0.9, 1, 0, 1.35),
    Voice("oboe", Timbre((0.6, 1, 0.5, 0.12), 0.06, 3), 67, 1.2, 3, 0, 0.68),
    Voice("bells", Timbre((1, 0.5, 0, 0.1), 0.006, 1.0, 0.5), 76, 1.6, 3, 1, 0.85),
)
