"""Events and frames in, sound out: to the audio outputs, a WAV file or both."""

from edge_agent.sound.blocks import RATE_HZ, Block
from edge_agent.sound.outputs import Outputs
from edge_agent.sound.sound_check import play_test_sound
from edge_agent.sound.soundscape import Soundscape
from edge_agent.sound.wav import WavWriter

__all__ = [
    "RATE_HZ",
    "Block",
    "Outputs",
    "Soundscape",
    "WavWriter",
    "play_test_sound",
]
