"""A folder of OpenPose frames. Each line is a frame's number, a space and its JSON."""

from tests.fuzz.lab import check_capture
from tests.fuzz.mqtt import line, lines

IS_TEXT = True


def person(points, moved, solid=False):
    place = [[300 + 9 * (n % 3) + moved, 40 + 20 * n, *[5] * solid, 0.9] for n in range(points)]
    return {f"pose_keypoints_{2 + solid}d": [value for point in place for value in point]}


def seeds():
    for points, solid in ((15, False), (25, True)):
        yield b"".join(line(n, {"people": [person(points, n, solid)]}) for n in range(2))
    crowd = [person(18, 0), person(18, 200)]
    yield b"".join(line(n, {"people": crowd[:count]}) for n, count in ((0, 1), (1, 0), (3, 2)))


def check(data, folder):
    for number, frame in lines(data):
        if number.isascii() and number.isdigit():
            (folder / f"video_{number[:200]}_keypoints.json").write_bytes(frame)
    return check_capture(folder, rate_hz=30)
