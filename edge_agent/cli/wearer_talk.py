"""The conversations behind the wearer's commands, such as `lissom answer` and `lissom ok`."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal

import click

from edge_agent.cli.options import sensors_are_virtual
from edge_agent.desk.cued import last_cued
from edge_agent.live.at_rest import AtRest, reached
from edge_agent.live.control import Connection, Message, ask_status, connect
from edge_agent.messages.commands import (
    MAX_NOTE_CHARACTERS,
    RATINGS,
    Command,
    GiveAnswer,
    ImOk,
    LabelFall,
    LabelGuarding,
    Mute,
    NeedHelp,
    PlayMusic,
    PromptShown,
    PutOffPrompt,
    SetBadDay,
    new_id,
)
from edge_agent.messages.events import QUESTIONS, FallCheck, movement_id
from edge_agent.report import wording
from edge_agent.report.terminal import console, printable
from edge_agent.store import read_events
from edge_agent.store.database import exists
from firmware_bridge.errors import LissomError

HELP_WITHIN_S = 3600.0  # of a fall whose check has closed


def answer(home: Path, ratings: Mapping[str, int], note: str) -> None:
    status = ask_status(home)
    prompt = status["situation"]["prompt"] if status else None
    if not ratings and not note:
        if prompt:
            _tell(home, PromptShown(new_id(), prompt["prompt_id"], "terminal"))
        ratings, note = _ask(prompt["questions"] if prompt else QUESTIONS)
    if not ratings and not note:
        console.print("Nothing was given, so nothing was saved.")
        return
    if len(note) > MAX_NOTE_CHARACTERS:
        raise LissomError(f"A note holds at most {MAX_NOTE_CHARACTERS} characters.")
    pain, worry, confidence = map(ratings.get, QUESTIONS)
    note = note.encode(errors="replace").decode()
    given = GiveAnswer(new_id(), prompt and prompt["prompt_id"], pain, worry, confidence, note)
    events = _tell(home, given)
    console.print(f"Thank you. {wording.NOT_READ_LIVE}")
    for advice in (event for event in events if event["kind"] == "advice"):
        console.print("\n" + "\n".join(map(printable, advice["text"].splitlines())), style="bold")


def put_off(home: Path, how: Literal["skip", "snooze"]) -> None:
    status = ask_status(home)
    if not (prompt := status and status["situation"]["prompt"]):
        raise LissomError("No question is waiting.")
    events = _tell(home, PutOffPrompt(new_id(), prompt["prompt_id"], how))
    snoozed = any(event.get("state") == "snoozed" for event in events)
    console.print("Lissom will ask again in a while." if snoozed else "Skipped.")


def im_ok(home: Path) -> None:
    if not home.exists():  # after a slip in --home, the real check is still open
        raise LissomError(f"Lissom has never run in {home}, so it has asked about no fall there.")
    with _agent(home) as agent:
        falls = agent.status["situation"]["falls"]
        for fall in falls:
            _about_a_fall(agent, ImOk(new_id(), fall["fall_id"]), lambda fall: fall is None)
    console.print("Good. Take your time." if falls else "Lissom is not asking about any fall.")


def help_me(home: Path) -> None:
    with _agent(home) as agent:
        open_ids = [fall["fall_id"] for fall in agent.status["situation"]["falls"]]
        for fall_id in open_ids or _lately_closed(home, agent.status):
            _about_a_fall(agent, NeedHelp(new_id(), fall_id), _is_calling)
        situation = agent.status["situation"]
    if not situation["falls"]:
        raise LissomError("Lissom can ask for help only after a fall. Please phone or call out.")
    console.print(wording.help_asked(situation["alerts_someone"]), style="bold red")


def false_alarm(home: Path) -> None:
    if not (opened := [check for check in _checks(home) if check.state == "open"]):
        raise LissomError("No fall has been recorded.")
    _tell(home, LabelFall(new_id(), opened[-1].fall_id))
    console.print(f"The fall at {wording.day_and_time(opened[-1].t)} is marked as a false alarm.")


def careful(home: Path, *, really: bool) -> None:
    if not (movement := last_cued(home, time.time()) if exists(home) else None):
        raise LissomError("Lissom has not said “more careful than your usual” in the last day.")
    _tell(home, LabelGuarding(new_id(), movement_id(movement.t), really))
    what = f"{wording.MOVEMENTS[movement.label].lower()} at {wording.time_of_day(movement.t)}"
    console.print(f"Thank you. Your {what} is marked as {'more careful' if really else 'usual'}.")


def mute(home: Path, minutes: int) -> None:
    _tell(home, Mute(new_id(), minutes))
    until = wording.time_of_day(time.time() + 60 * minutes)
    console.print(f"Muted until {until}. A fall will still sound." if minutes else "Sound is on.")


def bad_day(home: Path, *, on: bool) -> None:
    _tell(home, SetBadDay(new_id(), on))
    console.print("Today's plan is eased. Go gently." if on else "Today's plan is as usual.")


def music(home: Path, minutes: int) -> None:
    with connect(home) as agent:
        if not agent:
            raise LissomError("Lissom is not running. Start it with `lissom run`.")
        if agent.status["situation"]["falls"]:
            raise LissomError(wording.ARE_YOU_OK)
        agent.command(PlayMusic(new_id(), minutes))
        console.print(f"Playing for {minutes} min." if minutes else "The music has stopped.")
        if minutes and (reason := wording.why_silent(agent.status)):
            console.print(reason)


def _ask(questions: tuple[str, ...]) -> tuple[dict[str, int], str]:
    console.print("How are you right now? Press Enter to leave one out.", style="bold")
    typed, note = {}, ""
    with suppress(click.Abort):  # Ctrl-C or the end of the input: what was typed still counts
        for question in questions:
            console.print(wording.QUESTIONS[question])
            typed[question] = click.prompt("0 to 10", "", show_default=False, value_proc=_rating)
        note = click.prompt("A note, if you like", "", show_default=False, value_proc=_note)
    return {question: rating for question, rating in typed.items() if rating is not None}, note


def _rating(typed: str) -> int | None:
    if typed.strip() not in ("", *map(str, RATINGS)):
        raise click.BadParameter("Type a whole number from 0 to 10.")
    return int(typed) if typed.strip() else None


def _note(typed: str) -> str:
    if len(typed) > MAX_NOTE_CHARACTERS:
        raise click.BadParameter(f"A note holds at most {MAX_NOTE_CHARACTERS} characters.")
    return typed.strip()


def _about_a_fall(
    agent: Connection | AtRest, word: ImOk | NeedHelp, taken: Callable[[Message | None], bool]
) -> None:
    """A running agent acts on it and tells the carers even if its disk is full."""

    def shown(status: Message) -> bool:
        falls = status["situation"]["falls"]
        return taken(next((fall for fall in falls if fall["fall_id"] == word.fall_id), None))

    if isinstance(agent, Connection):
        agent.command(word, shown)
    else:
        agent.command(word)


def _is_calling(fall: Message | None) -> bool:
    return bool(fall and fall["called_for_help"] and not fall["reached"])


def _checks(home: Path) -> list[FallCheck]:
    stored = read_events(home, ["fall_check"]) if exists(home) else ()
    return [s.event for s in stored if s.origin != "recording" and isinstance(s.event, FallCheck)]


def _lately_closed(home: Path, status: Message) -> list[str]:
    """With a full disk only the agent knows of it, and after a restart only the store."""
    if fall_id := status.get("closed_fall"):
        return [fall_id]
    return [c.fall_id for c in _checks(home)[-1:] if c.t > time.time() - HELP_WITHIN_S]


def _agent(home: Path) -> AbstractContextManager[Connection | AtRest]:
    return reached(home, simulated=sensors_are_virtual())


def _tell(home: Path, command: Command) -> list[Message]:
    if not home.exists():  # it may be a slip in --home, but an answer is never refused
        console.print(printable(f"Starting a new home in {home}."), style="yellow", soft_wrap=True)
    with _agent(home) as agent:
        events = agent.command(command)
        if isinstance(agent, AtRest) and agent.status["situation"]["falls"]:
            console.print(wording.CHECK_LEFT_OPEN, style="bold red")
        return events
