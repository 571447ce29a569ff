"""The score. All but the fall call lie in G major, as does the music, so overlaps stay consonant.

Most of the energy is between 300 Hz and 2 kHz, where small speakers and older ears both do well.
"""

from dataclasses import dataclass
from functools import lru_cache

from edge_agent.messages.commands import Cadence
from edge_agent.messages.events import CalibrationStep, CueReason
from edge_agent.sound.blocks import Block, frames_in, silence
from edge_agent.sound.notes import Note, Timbre
from edge_agent.sound.synth import Synth

D4, E4, G4, A4, B4 = 62, 64, 67, 69, 71
C5, D5, E5, F5, FS5, G5, A5, B5, D6 = 72, 74, 76, 77, 78, 79, 81, 83, 86

CHIME = Timbre((1, 0.25, 0.08), attack_s=0.015, decay_s=0.5)
WOOD = Timbre((1, 0, 0.1, 0.2), attack_s=0.008, decay_s=0.22)
BREATH = Timbre((1, 0.3, 0.1), attack_s=0.15, decay_s=1.2, shimmer=0.2)
KEYS = Timbre((1, 0.4, 0.12, 0.06), attack_s=0.01, decay_s=0.8, shimmer=0.15)
HOLLOW = Timbre((1, 0.04, 0.3, 0.02, 0.08), attack_s=0.06, decay_s=1.5)
REED = Timbre((1, 0.45, 0.3, 0.08), attack_s=0.015, decay_s=2.0)

# A chord's notes come one after another, as a hand would play them.
ROLL_S = 0.012


@dataclass(frozen=True)
class Motif:
    """A chord on each beat; an empty one is a rest. The next motif waits for the last beat."""

    timbre: Timbre
    beat_s: float
    note_s: float
    chords: tuple[tuple[int, ...], ...]

    @property
    def length_s(self) -> float:
        return self.beat_s * len(self.chords)


CUES: dict[CueReason, Motif] = {
    # A slow breath out.
    "guarded": Motif(BREATH, 0.45, 1.1, ((B4,), (A4,), (G4,), ())),
    # Two level fifths: something to stand on.
    "unsteady": Motif(KEYS, 0.35, 0.8, ((D4, A4), (D4, A4), ())),
    # Rising, as an invitation to straighten up.
    "sustained_bend": Motif(HOLLOW, 0.32, 0.6, ((G4,), (B4,), (D5,), (G5,), ())),
    # Rocking to and fro.
    "repeated_bends": Motif(WOOD, 0.2, 0.5, ((D5,), (A4,), (D5,), (A4,), (D5,), (), ())),
    # A turn that comes to rest.
    "fast_bend_with_twist": Motif(CHIME, 0.14, 0.8, ((A5,), (B5,), (A5,), (), (G5,), (), ())),
    # A skip in the step.
    "long_stillness": Motif(KEYS, 0.15, 0.5, ((E4,), (), (G4,), (C5,), (), (), (E5,), (), ())),
    # Two long chords, settling.
    "busy_day": Motif(BREATH, 0.8, 1.4, ((C5, E5), (B4, D5), ())),
    # Dropping away. Words follow.
    "sensor_lost": Motif(WOOD, 0.4, 0.7, ((E5,), (B4,), (E4,), ())),
}
# Ends upwards and unresolved, like a question; the answer resolves it.
PROMPT = Motif(CHIME, 0.2, 1.0, ((G4,), (D5,), (), (A5,), (), ()))
ANSWER = Motif(WOOD, 0.12, 0.4, ((D5,), (G5,), ()))

STEP = Motif(CHIME, 0.2, 0.6, ((D5,), ()))
REPETITION = Motif(WOOD, 0.2, 0.22, ((D6,),))
FINISHED = Motif(KEYS, 0.14, 1.0, ((G4,), (B4,), (D5,), (G4, G5), (), (), ()))
CALIBRATION: dict[CalibrationStep, Motif] = {
    "stand": STEP,
    "bend": STEP,
    "done": ANSWER,
    "failed": Motif(WOOD, 0.3, 0.6, ((B4,), (A4,), ())),
}
CADENCES: dict[Cadence, Motif] = {
    # V to I, which settles.
    "resolved": Motif(KEYS, 0.45, 1.3, ((D4, A4, D5, FS5), (G4, B4, D5, G5))),
    # I to the dominant seventh, which invites more.
    "open": Motif(KEYS, 0.45, 1.3, ((G4, B4, D5, G5), (D4, A4, C5, FS5))),
}
SCALE = tuple(Note(pitch, 0.7, KEYS) for pitch in (G4, A4, B4, C5, D5, E5, FS5, G5))

# Bright, quick and a tritone apart: unlike everything else.
FALL_CALL = Motif(REED, 0.15, 0.14, ((B5,), (F5,), (B5,), (F5,), (B5,), (), ()))
FALL_SETTLED = Motif(BREATH, 0.5, 1.3, ((D4, A4, FS5), (G4, B4, G5), ()))
TICK = Motif(WOOD, 0.08, 0.08, ((D6,),))


@lru_cache(maxsize=2)  # a cadence and the count's mark, or the fall call and its tick
def performed(motif: Motif) -> Block:
    """The whole motif, to the end of its last note, with a peak of 1."""
    synth, end = Synth(), 0
    for beat, chord in enumerate(motif.chords):
        for place, pitch in enumerate(chord):
            note = Note(pitch, motif.note_s, motif.timbre)
            start = frames_in(beat * motif.beat_s + place * ROLL_S)
            synth.play(note, 1 / len(chord), start)
            end = start + len(note)
    synth.add_to(whole := silence(end))
    whole /= abs(whole).max()
    return whole
