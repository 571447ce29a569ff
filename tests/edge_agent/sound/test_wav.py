import numpy as np
from scipy.io import wavfile

from edge_agent.messages.events import Cue
from edge_agent.sound import RATE_HZ, Soundscape, WavWriter


def test_blocks_come_back_as_16_bit_from_a_private_file(tmp_path):
    path = tmp_path / "sound.wav"
    path.write_bytes(bytes(1_000_000))
    path.chmod(0o644)
    soundscape = Soundscape()
    soundscape.hear([Cue(0, "guarded")])
    blocks = [soundscape.render(4800) for _ in range(10)]
    with WavWriter(path) as wav:
        for block in blocks:
            wav.write(block)
    rate_hz, samples = wavfile.read(path)
    assert (rate_hz, samples.dtype) == (RATE_HZ, np.int16)
    assert np.allclose(samples / 32767, np.concatenate(blocks), atol=2e-5)
    assert path.stat().st_mode & 0o777 == 0o600
