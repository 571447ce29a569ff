"""Attention music (Gold and others, NIME 2020): attention sets each voice's gain, and nothing else.

Their pieces were recorded. This one is composed as it plays, so it never comes round again.
"""

import math
from random import Random

import numpy as np

from edge_agent.messages.frames import Focus
from edge_agent.sound.blocks import Block, Reader, frames_in, silence
from edge_agent.sound.ensemble import VOICES, Voice
from edge_agent.sound.fader import Fader
from edge_agent.sound.notes import Note
from edge_agent.sound.synth import Synth

QUAVER_FRAMES = 20_000  # 72 beats a minute
BAR = 8  # quavers
PHRASE = 4 * BAR
LOOSENESS_S = 0.018
# Long stretches are cheap, but all at once they would hold up the device. So the voices take turns,
# each playing ahead until its next. A new gain waits for that turn, which is at most 0.11 s away.
TURN_FRAMES = 400
ROUND_FRAMES = TURN_FRAMES * len(VOICES)

# Pitch classes, root first, and where each chord may lead.
CHORDS = {"G": (7, 11, 2), "Am": (9, 0, 4, 7), "C": (0, 4, 7), "D": (2, 7, 9), "Em": (4, 7, 11)}
LEADS_TO = {
    "G": ("C", "Em", "D", "Am"),
    "Am": ("D", "C", "G"),
    "C": ("G", "D", "Am", "Em"),
    "D": ("G", "G", "Em"),
    "Em": ("C", "Am", "D"),
}

LEVEL = 0.35
GLIDE_S = 0.35
# The gain of a moment that gets no attention, so that the piece never drops out.
FAINTEST = 0.45
BEFORE_ANY_FOCUS = Focus(0, dict.fromkeys("abcd", 0.25), 0.0)


class AttentionMusic:
    def __init__(self, seed: int = 0) -> None:
        self._random = Random(seed)
        self._players = [_Player(voice, seed, i * TURN_FRAMES) for i, voice in enumerate(VOICES)]
        self._chord = "D"
        self._turns = self._quavers = 0
        self._ahead = silence(2 * ROUND_FRAMES)  # from the start of this round
        self._reader = Reader(self._take_turn)
        self.follow(BEFORE_ANY_FOCUS)

    def follow(self, focus: Focus) -> None:
        """Gains are in proportion to shares, and scaled so that the whole keeps its power."""
        shares = [0.0] * len(VOICES)
        for index, share in enumerate(focus.shares.values()):
            shares[index % len(VOICES)] += share
        total = math.hypot(*shares)
        if total > 0 and math.isfinite(total + focus.strength):
            loudness = FAINTEST + (1 - FAINTEST) * min(max(focus.strength, 0), 1)
            for player, share in zip(self._players, shares, strict=True):
                player.gain.aim(loudness * share / total, GLIDE_S)

    def render(self, frame_count: int) -> Block:
        return self._reader.read(frame_count)

    def _take_turn(self) -> Block:
        rounds, place = divmod(self._turns, len(VOICES))
        self._turns += 1
        if place == 0:
            self._ahead = np.concatenate([self._ahead[ROUND_FRAMES:], silence(ROUND_FRAMES)])
            self._compose(until_frame=(rounds + 2) * ROUND_FRAMES)
        ahead = self._ahead[place * TURN_FRAMES :]
        self._players[place].add_to(ahead[:ROUND_FRAMES])
        return ahead[:TURN_FRAMES]

    def _compose(self, until_frame: int) -> None:
        while (quaver := self._quavers) * QUAVER_FRAMES < until_frame:
            self._quavers += 1
            # Now and then a chord is held for a second bar.
            if quaver % BAR == 0 and (quaver % (2 * BAR) == 0 or self._random.random() < 0.6):
                self._chord = self._random.choice(LEADS_TO[self._chord])
            for player in self._players:
                player.play(quaver, CHORDS[self._chord])


class _Player:
    """Makes up a figure for each phrase, and fits it to each bar's chord with small changes."""

    def __init__(self, voice: Voice, seed: int, first_frame: int) -> None:
        self.gain = Fader()
        self._voice = voice
        self._random = Random(f"{seed} {voice.name}")
        self._synth = Synth()
        self._synth.skip(first_frame)
        self._figure: list[float | None] = []  # by quaver, a height from 0 to 1 or a rest
        self._accent = 1.0
        self._last: Note | None = None  # which it would rather not repeat

    def play(self, quaver: int, chord: tuple[int, ...]) -> None:
        voice, random = self._voice, self._random
        if quaver % PHRASE == 0:
            self._make_up_figure()
        if (height := self._figure[quaver % BAR]) is None:
            return
        # A plucked voice may pass through the scale between beats.
        passing = voice.every == 1 and quaver % 2 and random.random() < 0.3
        notes = [note for note in voice.notes if passing or note.pitch % 12 in chord]
        wanted = voice.lowest + 9 * height + random.gauss(0, 1.5)
        note = min(notes, key=lambda note: abs(note.pitch - wanted) + 4 * (note is self._last))
        if voice.name == "bass" and quaver % BAR == 0:
            note = next((note for note in notes if note.pitch % 12 == chord[0]), note)
        self._last = note
        swell = 0.85 + 0.15 * math.sin(math.pi * (quaver % PHRASE) / PHRASE)
        touch = self._accent * swell * random.uniform(0.85, 1) * (0.85 if quaver % 2 else 1)
        start = quaver * QUAVER_FRAMES + frames_in(random.uniform(0, LOOSENESS_S))
        self._synth.play(note, LEVEL * voice.level * touch, start)

    def add_to(self, block: Block) -> None:
        if self.gain.shut:
            self._synth.skip(len(block))
        else:
            self._synth.add_to(notes := silence(len(block)))
            notes *= self.gain.render(len(block))
            block += notes

    def _make_up_figure(self) -> None:
        """Never two rests running: a voice that is not playing cannot show its gain."""
        voice, random = self._voice, self._random
        rests = random.uniform(0.1, 0.4) * (voice.every < 3)
        self._accent = random.uniform(0.85, 1)
        self._figure = [None] * BAR
        height, resting = random.random(), True
        for quaver in range(voice.offset, BAR, voice.every):
            resting = not resting and random.random() < rests
            height = (height + random.choice((-0.4, -0.25, 0.25, 0.4))) % 1
            self._figure[quaver] = None if resting else height
