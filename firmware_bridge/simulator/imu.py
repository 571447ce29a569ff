"""What an accelerometer and a gyroscope read when strapped to a moving body.

The world's axes are the body's when it stands as it began: x up, y right, z forward.
"""

import numpy as np

from firmware_bridge.samples import GRAVITY_MPS2, Floats, Placement
from firmware_bridge.simulator.motion import Channels

X, Y, Z = range(3)
ACC_BIAS_MPS2, ACC_NOISE_MPS2 = 0.04, 0.03
GYR_BIAS_RADPS, GYR_NOISE_RADPS = 0.004, 0.003

# From the middle of the hips, in the axes of the segment that carries the sensor.
OFFSETS_M: dict[Placement, tuple[float, float, float]] = {
    "lower_back": (0.10, 0.0, -0.07),
    "chest": (0.40, 0.0, 0.10),
    "left_thigh": (-0.22, -0.09, 0.07),
    "right_thigh": (-0.22, 0.09, 0.07),
}


def rotation(axis: int, angle_deg: Floats | float) -> Floats:
    """Right-handed rotation matrices about one axis, shape (..., 3, 3)."""
    angle = np.radians(angle_deg)
    second, third = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., second, second] = matrix[..., third, third] = np.cos(angle)
    matrix[..., third, second] = np.sin(angle)
    matrix[..., second, third] = -matrix[..., third, second]
    return matrix


ODD_MOUNTING = rotation(Z, 105) @ rotation(Y, 14) @ rotation(X, 155)


def read_imu(
    body: Channels, placement: Placement, mounting: Floats, rate_hz: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Acceleration and angular velocity in sensor axes, for all samples but the first and last.

    Differences between samples average over the time around each, as a sensor's own filter does.
    """
    heading = rotation(X, body["turn_deg"])
    orientation = heading @ _segment_rotation(body, placement)
    hips_m = np.column_stack([body["height_m"], body["right_m"], body["forward_m"]])
    travel_m = np.einsum("nij,nj->ni", heading[1:], np.diff(hips_m, axis=0))
    travel_m += np.diff(orientation @ OFFSETS_M[placement], axis=0)
    force_mps2 = np.diff(travel_m, axis=0) * rate_hz**2 + (GRAVITY_MPS2, 0, 0)
    acc_mps2 = np.einsum("nji,nj->ni", orientation[1:-1], force_mps2)

    turn = orientation[:-1].swapaxes(1, 2) @ orientation[1:]
    sine = (turn - turn.swapaxes(1, 2))[:, (Z, X, Y), (Y, Z, X)] / 2
    angle = np.arcsin(np.linalg.norm(sine, axis=1, keepdims=True))
    turn_rad = sine / np.sinc(angle / np.pi)
    gyr_radps = (turn_rad[1:] + turn_rad[:-1]) * rate_hz / 2

    def measured(true: Floats, bias: float, noise: float) -> Floats:
        return true @ mounting.T + rng.normal(rng.normal(0, bias, 3), noise, true.shape)

    return (
        measured(acc_mps2, ACC_BIAS_MPS2, ACC_NOISE_MPS2),
        measured(gyr_radps, GYR_BIAS_RADPS, GYR_NOISE_RADPS),
    )


def _segment_rotation(body: Channels, placement: Placement) -> Floats:
    if placement.endswith("thigh"):
        return rotation(Y, body[f"{placement}_deg"] + body["thighs_deg"])
    lean = rotation(Y, -body["flexion_deg"]) @ rotation(Z, body["side_deg"])
    return lean @ rotation(X, body["twist_deg"])
