"""Reading the settings, and changing them without losing the user's comments."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from edge_agent.private_file import replace_private
from edge_agent.settings.schema import SensorSettings, Settings
from edge_agent.store.folder import SETTINGS
from edge_agent.toml_file import parse, read_text, save_changed


def settings_path(home: Path) -> Path:
    return home / SETTINGS


def load_settings(home: Path) -> Settings:
    """The defaults, if the home has no settings yet."""
    return parse(_text(home), Settings, settings_path(home))


def change_settings(home: Path, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """New values, by section and key."""
    save_changed(_text(home), changes, Settings, settings_path(home))


def save_sensors(home: Path, sensors: Sequence[SensorSettings]) -> None:
    import tomlkit  # only commands that write need it, and the agent runs all day

    before = load_settings(home).sensors
    document = tomlkit.parse(_text(home))
    for position in reversed(range(len(before))):
        if before[position] not in sensors:
            del document["sensors"][position]
    for sensor in sensors:
        if sensor not in before:
            tables = document.setdefault("sensors", tomlkit.aot())
            tables.append(sensor.model_dump(exclude_defaults=True))
    text = tomlkit.dumps(document)
    # A comment on the next section counts as the end of the table before it.
    comments = [line for line in _text(home).splitlines() if line.lstrip().startswith("#")]
    text += "".join(f"\n{comment}\n" for comment in comments if comment not in text)
    parse(text, Settings, settings_path(home))
    replace_private(settings_path(home), text.encode())


def _text(home: Path) -> str:
    if settings_path(home).exists():
        return read_text(settings_path(home))
    return files("edge_agent.settings").joinpath("template.toml").read_text("utf-8")
