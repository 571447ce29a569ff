import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.recordings.decimals import parse_decimals

decimals = st.from_regex(r"-?[0-9]{1,7}(\.[0-9]{1,7})?", fullmatch=True)


@given(st.lists(st.tuples(decimals, decimals), min_size=1, max_size=5))
def test_decimals_are_the_floats_that_python_reads(rows):
    text = "".join(f"{a};{b}\n" for a, b in rows)
    assert parse_decimals(text, ";", 2).tolist() == [[float(a), float(b)] for a, b in rows]


@settings(max_examples=300)
@given(st.lists(st.text("12.-", max_size=4), min_size=2, max_size=2))
def test_no_junk_becomes_a_number(cells):
    grid = parse_decimals(",".join(cells) + "\n", ",", 2)
    assert grid is None or grid.tolist() == [[float(cell) for cell in cells]]


@pytest.mark.parametrize(
    "text",
    [
        "1.2.3,45\n",
        "12,3.4.5\n",
        "1.2.3,4\n5,6\n",
        ".-5,1\n",
        "1.5e3,1\n",
        "1.5 ,1\n",
        "1,2,3\n4\n",
        "1,2\n\n\n3,4\n",
        "0.12345678901234567,1\n",
    ],
)
def test_anything_else_is_left_to_the_general_parser(text):
    assert parse_decimals(text, ",", 2) is None
