import numpy as np

from edge_agent.detection.labels import PHASES, POSTURES
from edge_agent.detection.posture import LONGEST_CELLS, PostureDecoder

WALK = {"walking": 1}
LOOKS_STANDING = {"standing": 0.6, "sitting": 0.4}


def decode(*script):
    """Each line: steps, posture probabilities, and the phase of movement."""
    decoder, spells = PostureDecoder(), []
    for steps, postures, phase in script:
        log_postures = np.log([[postures.get(name, 1e-4)] * steps for name in POSTURES])
        phases = np.array([[float(name == phase)] * steps for name in PHASES])
        spells += [spell for _, spell in decoder.push(log_postures, phases)]
    return spells, decoder.unreported()


def names(*script):
    settled, unreported = decode(*script)
    return [POSTURES[spell.posture] for spell in settled + unreported]


def test_transfers_settle_what_posture_alone_cannot():
    sit, rise = ((8, LOOKS_STANDING, phase) for phase in ("stand_to_sit", "sit_to_stand"))
    walk, still = (40, WALK, "none"), (300, LOOKS_STANDING, "none")
    assert names(walk, still, walk) == ["walking", "standing", "walking"]
    assert "sitting" in names(walk, sit, still, rise, walk)


def test_clear_sitting_needs_no_transfer():
    walk, seated = (40, WALK, "none"), (300, {"sitting": 0.99, "standing": 0.01}, "none")
    assert names(walk, seated, walk) == ["walking", "sitting", "walking"]


def test_a_flicker_is_no_spell():
    still = (50, LOOKS_STANDING, "none")
    assert names(still, (2, {"walking": 0.7, "standing": 0.3}, "none"), still) == ["standing"]


def test_a_night_in_bed_is_reported_as_it_goes():
    settled, _ = decode((7 * LONGEST_CELLS, {"lying": 1}, "none"))
    assert [spell.last_cell - spell.first_cell for spell in settled] == [LONGEST_CELLS] * 3
