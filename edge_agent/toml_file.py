"""Reading a TOML file that a person edits, and naming their mistake in one line."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from edge_agent.private_file import replace_private
from firmware_bridge.errors import LissomError

MOST_BYTES = 2**20  # a plan or a settings file is a few thousand
HINTS = {
    "Invalid value": ' Text needs "straight quotes", and true and false small letters.',
    "Cannot overwrite": " A key is there twice in one section.",
}


class SettingsError(LissomError):
    """A file that the user edits cannot be used as it is."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Contents = TypeVar("Contents", bound=Section)


def read_text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise SettingsError(f"{path} is over {MOST_BYTES // 2**20} MiB. Is it the right file?")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


def parse(text: str, schema: type[Contents], path: Path) -> Contents:
    try:
        return schema.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        hint = next((hint for slip, hint in HINTS.items() if slip in str(error)), "")
        raise SettingsError(f"{path} is not valid TOML: {error}.{hint}") from error
    except ValidationError as error:
        raise SettingsError(f"{path}: {explain(error, schema)}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} has a number too long, or lists too deep, to read.") from error


def save_changed(
    text: str, changes: Mapping[str, Mapping[str, Any]], schema: type[Section], path: Path
) -> None:
    """Save the text with these values, by section and key. Its comments are kept."""
    import tomlkit  # only commands that write need it, and the agent runs all day

    parse(text, schema, path)
    document = tomlkit.parse(text)
    for section, values in changes.items():
        for key, value in values.items():
            document.setdefault(section, tomlkit.table())[key] = value
    changed = tomlkit.dumps(document)
    parse(changed, schema, path)
    replace_private(path, changed.encode())


def explain(error: ValidationError, schema: type[Section]) -> str:
    # A mistyped key also leaves the right one missing, and is the more useful of the two.
    first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
    if first["type"] == "extra_forbidden":
        return f"there is no setting {_key(first)!r}.{_suggestion(first, schema)}"
    if first["type"] == "missing":
        return f"{_key(first)} is missing."
    if first["type"] == "tuple_type":
        if isinstance(first["input"], dict):
            return f"write [[{_key(first)}]], in double brackets."
        return f"{_key(first)}: it should be a list, in square brackets."
    message = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{_key(first)}: {message.rstrip('.')}." if first["loc"] else message


def _key(details: ErrorDetails) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in details["loc"])
    return "".join(parts).lstrip(".")


def _suggestion(details: ErrorDetails, schema: type[Section]) -> str:
    known = list(_keys(schema.model_json_schema()))
    typed = str(details["loc"][-1])
    if typed in known:
        return " It belongs in another section."
    close = get_close_matches(typed.lower(), known, n=1, cutoff=0.7)
    return f" Did you mean {close[0]!r}?" if close else ""


def _keys(json_schema: dict[str, Any]) -> set[str]:
    sections = [json_schema, *json_schema.get("$defs", {}).values()]
    return {key for section in sections for key in section.get("properties", ())}
