"""The list of checks, and the small ones. Heavy imports wait until a check is on its own."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from edge_agent.doctor.bluetooth import check_bluetooth
from edge_agent.doctor.broker import check_broker
from edge_agent.doctor.disk import check_disk
from edge_agent.doctor.finding import Finding
from edge_agent.doctor.isolation import run_apart
from edge_agent.doctor.sound import check_sound
from edge_agent.hands_free import button_devices
from edge_agent.live.control import AgentGoneError, Message, ask_status
from edge_agent.live.time_base import clock_trusted
from edge_agent.report.terminal import printable
from edge_agent.report.wording import not_monitoring
from edge_agent.settings import load_plan, load_settings, settings_path


def examine(home: Path, broker_url: str | None) -> Iterator[Finding]:
    return run_apart(
        {
            "settings": partial(check_settings, home),
            "agent": partial(check_agent, home),
            "bluetooth": partial(check_bluetooth, home),
            "sound": partial(check_sound, home),
            "buttons": check_buttons,
            "disk": partial(check_disk, home),
            "clock": check_clock,
            "models": partial(check_models, home),
            "broker": partial(check_broker, home, broker_url),
        }
    )


def check_settings(home: Path) -> Iterator[Finding]:
    say = partial(Finding, "settings")
    settings, path = load_settings(home), settings_path(home)
    if not settings.sensors:
        yield say("failure", "No sensor is saved.", "Run `lissom setup`.")
    elif not settings.has_trunk_sensor:
        yield say(
            "failure",
            "No movement sensor is saved for the lower back, so no movement or fall is noticed.",
            "Run `lissom setup`.",
        )
    else:
        yield say("ok", f"{path} is valid.")
    load_plan(home)
    if settings.sound.volume == 0:
        yield say("warning", "The volume is 0: only the fall call sounds.", f"Raise it in {path}.")


def check_agent(home: Path) -> Iterator[Finding]:
    say = partial(Finding, "agent")
    try:
        status = ask_status(home)
    except AgentGoneError:
        yield say("failure", "Running, but not answering.", "Run `sudo systemctl restart lissom`.")
    except OSError as error:
        yield say(
            "failure",
            f"Cannot be reached ({error.strerror}).",
            "Check --home, and run this as the user who ran `lissom setup`.",
        )
    else:
        yield from of_agent(status)


def of_agent(status: Message | None) -> Iterator[Finding]:
    say = partial(Finding, "agent")
    if status is None:
        mend = "Run `lissom run`. On a kit, `journalctl -u lissom` says why it has not started."
        yield say("warning", "Not running, so nothing is being monitored.", mend)
        return
    if status["monitoring"]:
        yield say("ok", "Running and monitoring.")
    else:
        found = f"Running. {not_monitoring(status['reason'])}."
        yield say("warning", found, "Make sure that the lower back's sensor is on, and worn.")
    yield from (say("failure", problem) for problem in status["problems"])


def check_buttons() -> Iterator[Finding]:
    say = partial(Finding, "buttons")
    if not (devices := button_devices()):
        yield say("warning", "None, so answers need a screen.", "Connect earbuds or a button.")
    for device in devices:
        if device.readable:
            yield say("ok", f"{printable(device.name)} can answer.")
        else:
            mend = "Run `sudo adduser $USER input` and log in again. The service needs nothing."
            yield say("warning", f"{printable(device.name)} cannot be read.", mend)


def check_clock() -> Iterator[Finding]:
    now = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
    if clock_trusted():
        yield Finding("clock", "ok", f"{now}, set from the network.")
    else:
        yield Finding(
            "clock",
            "warning",
            f"{now}, not set from the network. Events are marked as having an unsure time.",
            "Connect to Wi-Fi and run `sudo timedatectl set-ntp true`.",
        )


def check_models(home: Path) -> Iterator[Finding]:
    from edge_agent.monitor import Monitor
    from models_onnx.loader import ModelError, Models

    own = home / "models"
    try:
        models = Models.load(own)
        Monitor(models)  # vets each one with a trial run
    except ModelError as error:
        mend = f"Move {own} aside to use the shipped models." if own.exists() else "Reinstall."
        yield Finding("models", "failure", str(error), mend)
    else:
        names = ", ".join(model.name for model in vars(models).values())
        yield Finding("models", "ok", f"{names} load and run.")
