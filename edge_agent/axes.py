"""A sensor's axes, as people name them."""

AXES = {
    f"{sign}{name}": tuple(float(f"{sign}1") * (i == axis) for i in range(3))
    for axis, name in enumerate("xyz")
    for sign in "+-"
}


def axis_called(text: str) -> tuple[float, ...] | None:
    """From such as `x`, `+X` or `-z`."""
    return AXES.get(text.lower().rjust(2, "+"))
