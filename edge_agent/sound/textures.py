"""Sounds with no beginning or end: wind for breathing, and a hum for sway."""

from collections.abc import Callable
from functools import cache

import numpy as np

from edge_agent.messages.frames import Breath
from edge_agent.sound.blocks import RATE_HZ, Block
from edge_agent.sound.fader import Layer
from edge_agent.sound.synth import QUICK_FADE_S

LOOP_S = 4
GLIDE_S = 0.15
# If frames stop coming, so does the sound.
LINGER_S, DIE_AWAY_S = 0.8, 0.5

WIND_LEVEL = 0.4
# The change of depth a second at the height of an easy breath: 15 full ones a minute.
FULL_FLOW = 1.6
BREATH_STALE_S = 3.0

HUM_LEVEL = 0.13
FULL_SWAY_DEG = 8.0


class _Pair:
    """A low loop and a high one, each with its own gain."""

    def __init__(self, low: Callable[[], Block], high: Callable[[], Block]) -> None:
        self._loops = (low, high)
        self._layers = (Layer(_looping(low)), Layer(_looping(high)))
        self._gains: tuple[float, ...] = (0, 0)

    @property
    def sounding(self) -> bool:
        return not all(layer.shut for layer in self._layers)

    def prepare(self) -> None:
        """Makes the loops, which takes too long to do while rendering."""
        for loop in self._loops:
            loop()

    def hush(self) -> None:
        for layer in self._layers:
            if not layer.shut:
                layer.glide((0, QUICK_FADE_S))

    def add_to(self, block: Block) -> None:
        for layer in self._layers:
            layer.add_to(block)

    def _swell(self, *gains: float) -> None:
        self.prepare()
        for layer, gain, before in zip(self._layers, gains, self._gains, strict=True):
            if gain or before:
                layer.glide((gain, GLIDE_S), (gain, LINGER_S), (0, DIE_AWAY_S))
        self._gains = gains


class Wind(_Pair):
    """As loud as the air is moving and as bright as the chest is full: a held breath is silent."""

    def __init__(self) -> None:
        super().__init__(_low_wind, _high_wind)
        self._last = Breath(-np.inf, 0.0)
        self._flow = 0.0

    def notice(self, breath: Breath) -> None:
        if np.isfinite(breath.depth) and breath.t != self._last.t:
            self._flow = abs((breath.depth - self._last.depth) / (breath.t - self._last.t))
            self._last = breath

    def is_measured(self, now_s: float) -> bool:
        return abs(now_s - self._last.t) < BREATH_STALE_S

    def blow(self) -> None:
        level = WIND_LEVEL * min(1, self._flow / FULL_FLOW)
        fullness = (min(max(self._last.depth, -1), 1) + 1) / 2
        self._swell(level * (1 - fullness) ** 0.5, level * fullness**0.5)


class Hum(_Pair):
    """A plain fifth while the wearer is steady. Sway adds a shimmer above it, and no discord."""

    def __init__(self) -> None:
        super().__init__(_fifth, _shimmer)

    def follow(self, sway_deg: float) -> None:
        self._swell(HUM_LEVEL, HUM_LEVEL * 1.5 * min(1, abs(sway_deg) / FULL_SWAY_DEG))


def _looping(loop: Callable[[], Block]) -> Callable[[int], Block]:
    position = 0

    def render(frame_count: int) -> Block:
        nonlocal position
        first, position = position, (position + frame_count) % len(loop())
        return loop().take(np.arange(first, first + frame_count), mode="wrap")

    return render


def _from_spectrum(amplitudes: Block) -> Block:
    """Made of whole cycles only, so the loop has no seam."""
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, len(amplitudes))
    wave = np.fft.irfft((amplitudes * np.exp(1j * phases)).astype(np.complex64), LOOP_S * RATE_HZ)
    return np.asarray(wave / abs(wave).max(), np.float32)


def _noise(centre_hz: float) -> Block:
    octaves = np.log2(np.arange(1, 8000 * LOOP_S) / LOOP_S / centre_hz)
    return _from_spectrum(np.append(0, np.exp(-((octaves / 0.8) ** 2))))


def _tones(amplitudes_by_hz: dict[float, float]) -> Block:
    amplitudes = np.zeros(8000 * LOOP_S, np.float32)
    for pitch_hz, amplitude in amplitudes_by_hz.items():
        amplitudes[round(pitch_hz * LOOP_S)] = amplitude
    return _from_spectrum(amplitudes)


@cache
def _low_wind() -> Block:
    return _noise(420)


@cache
def _high_wind() -> Block:
    return _noise(1000)


@cache
def _fifth() -> Block:
    return _tones({196: 0.4, 392: 1, 392.5: 0.15, 588: 0.6, 588.25: 0.15, 784: 0.15})


@cache
def _shimmer() -> Block:
    return _tones({980: 1, 983: 0.35, 1176: 0.5, 1180: 0.2})
