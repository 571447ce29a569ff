import pytest

from tests.helpers import lissom


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rollback", "Injury-risk"], "injury_risk model"),
    ],
)
def test_a_slip_gives_one_helpful_line(tmp_path, arguments, said):
    result = lissom(*arguments, "--home", tmp_path)
    assert result.exit_code != 0
    (line,) = result.output.splitlines()
    assert said in line
