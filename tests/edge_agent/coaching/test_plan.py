import re

import pytest
from click.testing import CliRunner

from edge_agent.cli.plan import plan as plan_command
from edge_agent.coaching.plan import Plan
from edge_agent.settings import SettingsError, load_plan, plan_path, start_plan


def written(home, text):
    plan_path(home).write_bytes(text.encode())
    return home


def test_the_template_is_the_default_plan_and_its_examples_are_valid(tmp_path):
    assert load_plan(tmp_path) == Plan()
    start_plan(tmp_path)
    assert load_plan(tmp_path).model_dump() == Plan().model_dump()
    examples = re.sub(r"(?m)^# (\w+ =|\[\[)", r"\1", plan_path(tmp_path).read_text())
    assert load_plan(written(tmp_path, examples)).exercises[0].name == "forward_reach"


def test_a_plan_is_read_as_people_type_and_save_it(tmp_path):
    text = '\ufeff[questions]\r\nwaking_hours = ["7.30", "24:00"]\r\nask = ["Pain", "pain"]\r\n'
    plan = load_plan(written(tmp_path, text + '[[exercises]]\r\nname = "Sit-to-stand"\r\n'))
    assert [f"{hour:%H:%M}" for hour in plan.questions.waking_hours] == ["07:30", "00:00"]
    assert (plan.questions.ask, plan.exercises[0].name) == (("pain",), "sit_to_stand")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[cues]\ngaurded = false", "Did you mean 'guarded'"),
        ("[questions]\nwaking_hours = [8, 21]", "not a time of day"),
        ('[questions]\nwaking_hours = "8-21"', "a start and an end"),
        ('[questions]\nwaking_hours = ["08:00", "08:00"]', "same time"),
        ("[questions]\nat_random = 6", "more than most_a_day"),
        ('[[exercises]]\nname = "plank"', "forward_reach"),
        ('[[exercises]]\nname = "bend"\nrepetitions = 0', "repetitions"),
        ('[[exercises]]\nname = "bend"\n[[exercises]]\nname = "bend"', "twice"),
        ('urgent_care = " "', "empty"),
        ("goal = walk the dog", "not valid TOML.*line 1.*straight quotes"),
        ('[[exercises]]\nname = "bend"\nname = "one_leg"', "there twice"),
        ('[exercises]\nname = "bend"', "double brackets"),
        ('[questions]\nask = "pain"', "a list, in square brackets"),
        ("[[exercises]]\nrepetitions = 3", "name is missing"),
        ('[[exercises]]\nname = "bend"\nreps = 3', r"reps'\.$"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, text, words):
    with pytest.raises(SettingsError, match=words) as caught:
        load_plan(written(tmp_path, text))
    assert "\n" not in str(caught.value)


def test_the_command_shows_the_plan_in_words_and_never_overwrites_it(tmp_path):
    def lissom_plan(*arguments):
        return CliRunner().invoke(plan_command, [*arguments, "--home", str(tmp_path)])

    assert "default plan" in lissom_plan().output
    assert str(plan_path(tmp_path)) in lissom_plan("--new").output
    text = 'goal = "[b]Garden\\u001b[2J"\n[[exercises]]\nname = "bend"\nrepetitions = 8'
    written(tmp_path, text)
    shown = lissom_plan().output
    for words in ("Goal: [b]Garden[2J", "bend: 8 times", "Cues off: sustained bend, repeated"):
        assert words in shown
    assert isinstance(lissom_plan("--new").exception, SettingsError)
    assert plan_path(tmp_path).read_text() == text


@pytest.mark.parametrize(
    ("waking", "settings", "told"),
    [
        ('"07:00", "22:00"', "", False),
        ('"09:30", "23:00"', "", True),
        ('"23:00", "06:00"', "", True),
        ('"23:00", "06:00"', "[sound]\nquiet_hours = []", False),
        ('"23:00", "06:00"', "[sound", False),
    ],
)
def test_the_command_tells_of_quiet_hours_that_silence_waking_ones(
    tmp_path, waking, settings, told
):
    written(tmp_path, f"[questions]\nwaking_hours = [{waking}]")
    (tmp_path / "settings.toml").write_text(settings)
    shown = CliRunner().invoke(plan_command, ["--home", str(tmp_path)])
    assert (shown.exit_code, "Quiet hours: 22:00 to 07:00" in shown.output) == (0, told)
