"""OpenPose's JSON: a folder with a file for each frame of a video."""

import json
import re
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from firmware_bridge.samples import Floats
from training.captures.capture import AsWritten, Capture, CaptureError, at_frames
from training.captures.text import LARGEST

_ARMS = ("RShoulder", "RElbow", "RWrist", "LShoulder", "LElbow", "LWrist")
_LEGS = ("RHip", "RKnee", "RAnkle", "LHip", "LKnee", "LAnkle")
_FACE = ("REye", "LEye", "REar", "LEar")
_FEET = ("LBigToe", "LSmallToe", "LHeel", "RBigToe", "RSmallToe", "RHeel")
# BODY_25, COCO and MPI, told apart by how many points they have.
MODELS = {
    25: ("Nose", "Neck", *_ARMS, "MidHip", *_LEGS, *_FACE, *_FEET),
    18: ("Nose", "Neck", *_ARMS, *_LEGS, *_FACE),
    15: ("Head", "Neck", *_ARMS, *_LEGS, "Chest"),
}
LEAST_CONFIDENCE = 0.1
_FRAME_NAME = re.compile(r"(.*?)(\d+)(_keypoints)?\.json", re.IGNORECASE)


def read_openpose(folder: Path, rate_hz: float | None) -> AsWritten:
    files = _frames_in(folder)
    if not rate_hz:
        raise CaptureError(
            f"OpenPose does not record the frame rate: give the video's for {folder}."
        )
    frames = [_people_in(file) for file in files.values()]
    shapes = {person.shape for people in frames for person in people}
    if not shapes:
        raise CaptureError(f"Nobody was seen in {folder}.")
    if len(shapes) > 1:
        # In 3-D, a frame that could not be triangulated has only its 2-D points.
        frames = [[person for person in people if person.shape == max(shapes)] for people in frames]
    positions = at_frames(folder, np.array([*files], float), _main_person(frames, max(shapes)))
    if flat := positions.shape[2] == 2:
        positions = np.dstack([positions, 0 * positions[..., :1]])
    return AsWritten(Capture(MODELS[positions.shape[1]], positions, rate_hz, flat=flat), "-y", None)


def _frames_in(folder: Path) -> dict[int, Path]:
    named = [found for file in folder.glob("[!.]*") if (found := _FRAME_NAME.fullmatch(file.name))]
    if not named:
        raise CaptureError(
            f"{folder} has no OpenPose frames, such as x_000000000000_keypoints.json."
        )
    if len(videos := sorted({found[1] for found in named})) > 1:
        raise CaptureError(
            f"{folder} mixes {videos[0]}* and {videos[1]}*: give each video a folder."
        )
    return dict(sorted((int(found[2]), folder / found[0]) for found in named))


def _people_in(file: Path) -> list[Floats]:
    """Each as (point, 2 or 3), NaN where unsure."""
    people = []
    try:
        for person in json.loads(file.read_bytes())["people"]:
            solid = person.get("pose_keypoints_3d")
            values = solid or person.get("pose_keypoints_2d") or person["pose_keypoints"]
            points = np.array(values, float).reshape(-1, 4 if solid else 3)
            sure = (points[:, -1] >= LEAST_CONFIDENCE) & (np.abs(points) <= LARGEST).all(axis=1)
            if len(points) not in MODELS:
                raise CaptureError(f"{file} has {len(points)} points: use BODY_25, COCO or MPI.")
            if sure.any():
                people.append(np.where(sure[:, None], points[:, :-1], np.nan))
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise CaptureError(f"{file} is not a whole OpenPose frame.") from error
    return people


def _main_person(frames: list[list[Floats]], shape: tuple[int, ...]) -> Floats:
    """Whoever is largest for longest. OpenPose lists people in no fixed order."""
    tracks = np.full((max(map(len, frames)), len(frames), *shape), np.nan)
    sizes = np.zeros(len(tracks))
    last_seen: list[Floats] = []
    for frame, people in enumerate(frames):
        corners = [(np.fmin.reduce(person), np.fmax.reduce(person)) for person in people]
        middles = [(low + high) / 2 for low, high in corners]
        known, last_seen = len(last_seen), last_seen + middles[len(last_seen) :]
        apart = np.full((len(people), len(last_seen)), 1e9)  # a new track is the last resort
        for track in range(known):
            apart[:, track] = [np.linalg.norm(middle - last_seen[track]) for middle in middles]
        for person, track in np.transpose(linear_sum_assignment(apart)).tolist():
            tracks[track, frame], last_seen[track] = people[person], middles[person]
            sizes[track] += np.linalg.norm(corners[person][1] - corners[person][0])
    return np.asarray(tracks[sizes.argmax()])
