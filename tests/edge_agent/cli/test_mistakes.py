import pytest

from tests.helpers import lissom


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rollback", "Injury-risk"], "injury_risk model"),
        (["--hom", "status"], "No such option"),
        (["status", "now"], "(now). See '"),
        (["careful"], "yes, no. See"),
    ],
)
def test_a_slip_gives_one_helpful_line(tmp_path, arguments, said):
    result = lissom(*arguments, "--home", tmp_path)
    assert result.exit_code != 0
    (line,) = result.output.splitlines()
    assert said in line


@pytest.mark.parametrize("arguments", [[], ["publish"]])
def test_a_group_alone_shows_its_help(arguments):
    shown = lissom(*arguments).output
    assert shown.startswith("Usage:")
    assert "See '" not in shown
