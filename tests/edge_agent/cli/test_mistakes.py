import shlex
import shutil

import pytest

from tests.helpers import events_in, lissom
from tests.programs import needs


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rollback", "Injury-risk"], "injury_risk model"),
        (["--hom", "status"], "No such option"),
        (["status", "now"], "(now). See '"),
        (["mute", "1h"], "a whole number from 0 to 1440"),
        (["answer", "--pain", "6.5"], "a whole number from 0 to 10"),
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


def test_ok_in_a_mistyped_home_reassures_nobody_and_makes_no_home(tmp_path):
    result = lissom("ok", "--home", tmp_path / "typo")
    assert (result.exit_code, "never run" in result.output) == (1, True)
    assert list(tmp_path.iterdir()) == []


def test_an_answer_in_a_mistyped_home_is_kept_and_says_where(tmp_path):
    first, second = (lissom("answer", "--pain", "3", "--home", tmp_path / "hmoe") for _ in range(2))
    assert f"Starting a new home in {tmp_path / 'hmoe'}" in first.output
    assert "new home" not in second.output
    assert len(events_in(tmp_path / "hmoe", "answer")) == 2


def test_the_broker_is_started_as_printed_without_sbin_on_the_path(tmp_path, monkeypatch):
    needs("mosquitto")
    if not shutil.which("mosquitto", path="/usr/sbin"):
        pytest.skip("Mosquitto is not where Debian puts it")
    monkeypatch.setenv("PATH", str(tmp_path))
    said = lissom("broker", tmp_path / "my study", "--host", "localhost").output
    program, _, configuration = shlex.split(said.splitlines()[1].removeprefix("Start the broker:"))
    assert shutil.which(program)
    assert configuration == str(tmp_path / "my study" / "mosquitto.conf")
