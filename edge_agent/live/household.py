"""A home opened for live use: its settings, plan, pairing, store and monitor."""

import zlib
from concurrent.futures import Executor
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Self

from tzlocal import get_localzone, get_localzone_name

from edge_agent.agent import Agent
from edge_agent.coaching.plan import Plan
from edge_agent.coaching.routine import Routine
from edge_agent.live.following import Followed
from edge_agent.live.time_base import clock_trusted
from edge_agent.messages.events import Doses, Event, Started
from edge_agent.monitor import Monitor
from edge_agent.settings import Settings, load_plan, load_settings, plan_path, settings_path
from edge_agent.store import Store, StoreError, adopt_home_id
from edge_agent.store.folder import PAIRING
from edge_agent.store.personal import check_belongs
from edge_agent.sync.pairing import Pairing, home_pairing
from firmware_bridge.errors import LissomError
from models_onnx.loader import Models

PLAN_GONE_AFTER_S = 4.0


class Household:
    """It can be closed and opened again, which is how a running agent erases or is paired.

    Args:
        writer: Where commits run, if not on the caller's thread.
        at_rest: Opened only to take a command. Fall checks are then neither asked nor timed.
    """

    def __init__(
        self, home: Path, *, simulated: bool, writer: Executor | None = None, at_rest: bool = False
    ) -> None:
        self._at_rest = at_rest
        self.home, self.simulated, self._writer = home.absolute(), simulated, writer
        self._settings = Followed(settings_path(self.home), load_settings, load_settings(self.home))
        self._plan = Followed(
            plan_path(self.home), load_plan, Plan(), removable=True, gone_after_s=PLAN_GONE_AFTER_S
        )
        self._pairing = Followed(self.home / PAIRING, home_pairing, None, removable=True)
        self._alerts_someone = False
        self._refused: tuple[Pairing, str] | None = None
        self._open = ExitStack()
        self._needs_check = not at_rest  # "I'm OK" must not wait for years of pages
        self._doses_told: Doses | None = None

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def settings(self) -> Settings:
        return self._settings.current

    @property
    def plan(self) -> Plan:
        return self._plan.current

    @property
    def pairing(self) -> Pairing | None:
        """Only once the store has taken its id."""
        pairing = self._pairing.current
        return pairing if pairing and pairing.home_id == self.store.home_id else None

    @property
    def awaits_new_id(self) -> bool:
        new = self._pairing.current
        return bool(new and not self.pairing and not self._refusal)

    @property
    def problems(self) -> list[str]:
        files = (self._settings, self._plan, self._pairing)
        return [*filter(None, [*(file.problem for file in files), self._refusal])]

    def open(self) -> None:
        self._adopt_id()
        with ExitStack() as on_failure:
            self.store = on_failure.enter_context(
                Store(
                    self.home,
                    origin="simulated" if self.simulated else "live",
                    keep_signal_days=self.settings.storage.keep_signal_days,
                    check_whole=self._needs_check,
                    in_background=not self._at_rest,
                )
            )
            models = Models.load(self.home / "models")  # an erasure may have just removed one
            self._refuse_other_homes(models)
            state = self.store.saved_state()
            if self._plan.problem and "plan" in state:
                self._plan.current = Plan.last_followed(state)
            self.monitor = Monitor(
                models,
                time_zone=get_localzone(),
                state=state,
                absence="stopped",
                seed=zlib.crc32(self.store.home_id.encode()),
            )
            self._open = on_failure.pop_all()
        self._doses_told = None  # an erasure may have taken the event
        self.agent = Agent(self.monitor, self.store, writer=self._writer)
        self.agent.clock_trusted = clock_trusted()
        self._apply()

    def close(self) -> None:
        self._open.close()
        self._needs_check = self.store.needs_check

    def refresh(self, *, alerts_someone: bool) -> None:
        self._pairing.refresh()
        watched_before, self._alerts_someone = self._alerts_someone, alerts_someone
        if self._settings.refresh() | self._plan.refresh() | (alerts_someone != watched_before):
            self._apply()

    def news(self, now_s: float) -> list[Event]:
        """The plan's doses: once after opening, and whenever they change."""
        told, self._doses_told = self._doses_told, self.plan.doses(0)
        return [] if told == self._doses_told else [self.plan.doses(now_s)]

    @property
    def _refusal(self) -> str:
        return (
            self._refused[1] if self._refused and self._refused[0] == self._pairing.current else ""
        )

    def _refuse_other_homes(self, models: Models) -> None:
        for model in vars(models).values():
            try:
                check_belongs(model.card, self.home)
            except StoreError:
                continue  # a failing disk never stops the monitor
            except LissomError as error:
                raise LissomError(f"{error} Run `lissom rollback {model.card.task}`.") from None

    def _adopt_id(self) -> None:
        if pairing := self._pairing.current:
            try:
                adopt_home_id(self.home, pairing.home_id)
            except StoreError as error:
                self._refused = pairing, f"The pairing is not used. {error}"

    def _apply(self) -> None:
        self.store.keep_signal_days = self.settings.storage.keep_signal_days
        quiet_hours = self.settings.sound.quiet_hours
        routine = Routine(self._plan.current, quiet_hours, self._alerts_someone, self._at_rest)
        self.monitor.follow(routine)


def started(now_s: float) -> Started:
    return Started(now_s, get_localzone_name() or "", version("lissom"))
