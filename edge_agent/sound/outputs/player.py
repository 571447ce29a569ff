"""One output: its soundscape, and a thread that keeps its device open while there is sound."""

import threading
import time
from collections.abc import Callable, Sequence

import miniaudio
import numpy as np

from edge_agent.messages.events import Event
from edge_agent.messages.frames import Frame
from edge_agent.sound.blocks import RATE_HZ, Block, silence
from edge_agent.sound.outputs.device import PERIOD_MS, PERIODS
from edge_agent.sound.outputs.sinks import Sink
from edge_agent.sound.soundscape import Soundscape
from firmware_bridge.android import ON_ANDROID

if ON_ANDROID:
    from edge_agent.sound.outputs.aaudio import playing
else:
    from edge_agent.sound.outputs.device import playing

LINGER_S = 3.0
# Sound that no device has taken for this long is about a moment that has passed.
STALE_S = 3.0
CHECK_EVERY_S = 0.25
RETRY_S = 0.5
# Earbuds swallow the first moments of a stream while their radio and amplifier wake.
BLUETOOTH_LEAD_IN_S = 0.3
# Waking for a block costs more than making it, and music, which may last for hours, is in no hurry.
MUSIC_PERIOD_MS = 40


class Player:
    """The soundscape's time runs only as the device pulls, so opening it loses nothing.

    Args:
        new_soundscape: Gives one that knows the present situation and has nothing queued.
    """

    def __init__(self, sink: Sink, new_soundscape: Callable[[], Soundscape]) -> None:
        self.sink = sink
        self.failing = False
        self._new_soundscape = new_soundscape
        self._soundscape = new_soundscape()
        self._lock = threading.Lock()  # never held while waiting for the sound system
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._waiting_since_s: float | None = None
        self._pulled_s = self._sounded_s = 0.0
        self._lead_in_frames = 0
        self._period_ms = PERIOD_MS
        self._reopening = self._faded_out = False
        self.thread = threading.Thread(target=self._run, name="sound output", daemon=True)
        self.hear((), ())
        self.thread.start()

    @property
    def sounding(self) -> bool:
        return self._waiting_since_s is not None

    def hear(self, events: Sequence[Event], frames: Sequence[Frame]) -> None:
        with self._lock:
            self._drop_stale_sound()
            self._soundscape.hear(events, frames)
            # Reopening leaves a hole in the sound, which only an exercise is worth.
            if self._soundscape.follows_movement or not self.sounding:
                self._reopening |= self._wanted_period_ms != self._period_ms
            if self._soundscape.sounding and not self.sounding:
                self._waiting_since_s = time.monotonic()
                self._wake.set()

    def set_volume(self, volume: float) -> None:
        with self._lock:
            self._soundscape.volume = volume

    def stop(self) -> None:
        """Not another sample is handed over. The thread closes the device when it can."""
        self._stopped.set()
        self._wake.set()

    @property
    def _wanted_period_ms(self) -> int:
        music_alone = self._soundscape.has_music and not self._soundscape.follows_movement
        return MUSIC_PERIOD_MS if music_alone else PERIOD_MS

    def _pull(self, frame_count: int) -> Block:
        with self._lock:
            self._drop_stale_sound()
            self._pulled_s, self.failing = time.monotonic(), False
            paused = self._reopening and self._faded_out
            if self._stopped.is_set() or paused or self._lead_in_frames > 0:
                self._lead_in_frames -= frame_count
                return silence(frame_count)
            block = self._soundscape.render(frame_count)
            if self._reopening != self._faded_out:
                ends = (0, 1) if self._faded_out else (1, 0)
                block *= np.linspace(*ends, frame_count, dtype=np.float32)
                self._faded_out = self._reopening
            self._waiting_since_s = None
            if self._soundscape.sounding:
                self._waiting_since_s = self._sounded_s = self._pulled_s
            return block

    def _drop_stale_sound(self) -> None:
        since_s, now_s = self._waiting_since_s, time.monotonic()
        if since_s is not None and now_s > since_s + STALE_S:
            self._soundscape, self.failing = self._new_soundscape(), True
            self._waiting_since_s = now_s if self._soundscape.sounding else None

    def _run(self) -> None:
        while self._wake.wait() and not self._stopped.is_set():
            self._wake.clear()
            while (self.sounding or self.failing) and not self._stopped.is_set():
                try:
                    self._play_until_quiet()
                except miniaudio.MiniaudioError:
                    self.failing = True
                    self.hear((), ())
                    self._stopped.wait(RETRY_S if self.sounding else STALE_S)

    def _play_until_quiet(self) -> None:
        """Or until the device stops pulling, which is the only sign of a stream that has died."""
        self._lead_in_frames = round(BLUETOOTH_LEAD_IN_S * RATE_HZ) if self.sink.bluetooth else 0
        with self._lock:
            self._period_ms, self._reopening = self._wanted_period_ms, False
        with playing(self.sink.name, self._pull, self._period_ms):
            self._pulled_s = self._sounded_s = time.monotonic()
            while not self._stopped.wait(CHECK_EVERY_S):
                now_s = time.monotonic()
                if now_s > self._pulled_s + STALE_S:
                    return
                if self._reopening and self._faded_out:
                    self._stopped.wait(PERIODS * self._period_ms / 1000)  # until that is heard
                    return
                if now_s > self._sounded_s + LINGER_S and not self.sounding:
                    return
