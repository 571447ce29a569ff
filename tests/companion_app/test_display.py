import pytest
from kivy.config import ConfigParser

from companion_app.display import configure


@pytest.mark.parametrize(("platform", "inputs"), [("android", []), ("linux", ["mouse"])])
def test_a_touch_has_one_reader(platform, inputs):
    config = ConfigParser()
    for section in ("input", "kivy", "graphics"):
        config.add_section(section)
    config.set("input", "%(name)s", "probesysfs")
    configure(config, platform)
    assert config.options("input") == inputs
