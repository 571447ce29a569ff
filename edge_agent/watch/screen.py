"""A view as a screenful, as plain lines, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from edge_agent.report import wording
from edge_agent.report.terminal import plain_table
from edge_agent.watch import words
from edge_agent.watch.view import AlertRow, HomeRow, NotifierRow, View

NOBODY = "Nobody is notified of alerts: no notifier is set up. See `lissom watch --help`."
NO_HOMES = "No home has been heard of yet. Each shows once `lissom run` has run there."
STATES = {
    "monitoring": "monitoring",
    "stopped": "Lissom was stopped",
    "lost": "connection lost",
    "unknown": "not known",
}
SHORT_REASONS = {
    "no_signal": "no signal",
    "link_lost": "sensor lost",
    "flat_battery": "battery flat",
    "not_worn": "not worn",
}


def draw(view: View, *, live: bool) -> RenderableType:
    parts: list[RenderableType] = [Text(_link(view), "bold" if view.connected else "bold reverse")]
    parts += [Text(problem, "yellow") for problem in view.problems]
    if live:
        parts += [Text(_notifier(n), "dim" if n.works else "yellow") for n in view.notifiers]
        parts += [Text(NOBODY, "yellow")] * (not view.notifiers)
    if view.alerts:
        parts.append("")
    for alert in view.alerts:
        pressing = "bold red" if alert.about == "fall" else "bold yellow"
        parts.append(Text(_alert(alert, live=live), pressing if alert.needs_a_person else "dim"))
        if alert is view.alerts[0] and alert.needs_a_person and live:
            parts.append(
                Text(f" Press A to say that you have seen alert {alert.number} ", "reverse")
            )
    table = plain_table("Home", "State", "Contact", "Battery", "24 h", "Synced", "Falls")
    for column in table.columns[2:]:
        column.no_wrap = True
    for home in view.homes:
        style = "bold red" if home.open_falls else "" if home.state == "monitoring" else "yellow"
        short = SHORT_REASONS.get(home.reason or "")
        state = f"not monitoring: {short}" if short else _state(home)
        if live and view.notifiers and not (home.can_notify or home.simulated):
            state += ", no notifier"
        figures = [Text(figure, "dim" if home.stale else "") for figure in _figures(home)]
        falls = f"{home.open_falls} open" if home.open_falls else "?" if home.stale else "none"
        table.add_row(Text(_name(home)), state, _contact(home), *figures, falls, style=style)
    parts += ["", table if view.homes else NO_HOMES]
    if any(home.stale and (home.batteries or home.coverage) for home in view.homes):
        parts += [
            "",
            Text("Figures in brackets are old: they are the last that were heard.", "dim"),
        ]
    return Group(*parts)


class Changes:
    """Gives a line, of text or JSON, for each part of a view that would now read differently."""

    def __init__(self, *, live: bool, as_json: bool = False) -> None:
        self._live, self._as_json = live, as_json
        self._last: dict[object, object] = {}

    def since_last(self, view: View) -> Iterator[str]:
        parts = zip(self._parts(view), self._parts(_ageless(view)), strict=True)
        for (key, kind, plain, line), (_, _, plain_gist, line_gist) in parts:
            gist = plain_gist if self._as_json else line_gist
            if self._last.get((kind, key)) != gist:
                self._last[kind, key] = gist
                yield json.dumps({"kind": kind, "t": view.t} | plain) if self._as_json else line

    def _parts(self, view: View) -> Iterator[tuple[object, str, dict[str, Any], str]]:
        link = {"broker": view.broker, "connected": view.connected, "problems": view.problems}
        nobody = [NOBODY] * (self._live and not view.notifiers)
        yield None, "watch", link, " ".join([f"{_link(view)}.", *view.problems, *nobody])
        for notifier in view.notifiers:
            yield notifier.label, "notifier", asdict(notifier), _notifier(notifier)
        for home in view.homes:
            yield home.home_id, "home", vars(home), _home(home)
        for alert in view.alerts:
            line = _alert(alert, live=self._live)
            if alert.needs_a_person:
                line += f" Acknowledge it with `lissom watch --acknowledge {alert.number}`."
            yield alert.number, "alert", asdict(alert), line


def _ageless(view: View) -> View:
    """Without what changes merely as time passes."""
    homes = [replace(h, contact_ago_s=None, synced_ago_s=None, coverage=None) for h in view.homes]
    return replace(view, homes=homes, alerts=[replace(alert, ago_s=0) for alert in view.alerts])


def _link(view: View) -> str:
    if view.connected:
        return f"Watching through {view.broker}"
    return f"NOT CONNECTED to {view.broker}, so no home is being watched"


def _notifier(notifier: NotifierRow) -> str:
    if notifier.problem:
        return f"{notifier.label} {notifier.problem} (try {notifier.failures}), and will try again."
    return f"{notifier.label} {'works' if notifier.works else 'is being tried'}."


def _alert(alert: AlertRow, *, live: bool) -> str:
    line = f"Alert {alert.number}, {words.age(alert.ago_s)} ago. {alert.name}: {alert.headline}."
    if alert.acknowledged_by:
        waiting = "; the home has not heard that yet" * alert.awaits_home
        return f"{line} Acknowledged by {alert.acknowledged_by}{waiting}."
    if alert.needs_a_person and live:
        return f"{line} Notifications sent: {alert.notifications}."
    return line


def _home(home: HomeRow) -> str:
    named = zip(("battery", "coverage", "synced"), _figures(home), strict=True)
    figures = [f"{name} {figure}" for name, figure in named if figure]
    falls = f"open falls {home.open_falls}" + " when last heard" * home.stale
    return (
        f"{_name(home)}: {'; '.join([_state(home), f'contact {_contact(home)}', *figures, falls])}."
    )


def _name(home: HomeRow) -> str:
    return home.name + " (simulated)" * home.simulated


def _state(home: HomeRow) -> str:
    return STATES.get(home.state) or words.not_monitoring(home.reason)


def _contact(home: HomeRow) -> str:
    return "none yet" if home.contact_ago_s is None else f"{words.age(home.contact_ago_s)} ago"


def _figures(home: HomeRow) -> list[str]:
    battery = ""
    if home.batteries:
        placement, percent = min(home.batteries.items(), key=lambda item: item[1])
        battery = f"{percent}%" + " low" * (percent <= wording.LOW_BATTERY_PERCENT)
        battery += f", {wording.place(placement)}" * (placement != "lower_back")
    coverage = "" if home.coverage is None else f"{home.coverage:.0%}"
    synced = "" if home.synced_ago_s is None else f"{words.age(home.synced_ago_s)} ago"
    return [f"({each})" if each and home.stale else each for each in (battery, coverage, synced)]
