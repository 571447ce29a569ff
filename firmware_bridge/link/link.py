"""Keeps every wanted sensor streaming, for as long as it runs."""

import asyncio
import logging
import random
from collections.abc import Callable, Mapping, Sequence

from firmware_bridge.devices.steps import DeviceError
from firmware_bridge.link.backlog import ALWAYS_CALM, Calm
from firmware_bridge.link.radio import Radio, Sighting
from firmware_bridge.link.record import SensorRecord
from firmware_bridge.link.scanning import printable
from firmware_bridge.link.sensors import SensorStatus, Wanted
from firmware_bridge.link.session import Session
from firmware_bridge.samples import Placement, Samples

log = logging.getLogger(__name__)

NOT_HEARD = "It is not heard. Switch it on, bring it nearer, and close any app that is using it."
NOT_HEARD_AFTER_S = 5.0
FIRST_RETRY_S, LONGEST_RETRY_S = 0.2, 15.0


def retry_delay_s(failures: int) -> float:
    """Doubles with each failure. The jitter keeps clear of Wi-Fi's rhythm and other sensors'."""
    return min(FIRST_RETRY_S * 2.0 ** min(failures, 16), LONGEST_RETRY_S) * random.uniform(0.5, 1)


class Link:
    """Connects these sensors and no others.

    `on_samples` is called on the event loop, with times on `time.monotonic()` that never decrease
    for one sensor and signal. What it raises is logged, and the link carries on.
    """

    def __init__(
        self,
        sensors: Sequence[Wanted],
        on_samples: Callable[[Samples], None],
        *,
        adapter: str | None = None,
    ) -> None:
        self._records: list[SensorRecord] = []
        self._sessions: dict[SensorRecord, Session] = {}
        self._calm_mps2: Mapping[Placement, Calm] | None = None
        self._changed = asyncio.Event()
        self.want(sensors)
        self._on_samples = on_samples
        self._radio = Radio(adapter)
        self._logged_errors: set[type[Exception]] = set()

    def want(self, sensors: Sequence[Wanted]) -> None:
        """Change the sensors. Those that stay are not disturbed."""
        if len({wanted.address.upper() for wanted in sensors}) < len(sensors):
            raise DeviceError("One sensor is listed twice. Give each address one placement.")
        self._records = [
            next((old for old in self._records if old.wanted == wanted), SensorRecord(wanted))
            for wanted in sensors
        ]
        self._changed.set()

    async def run(self) -> None:
        """Run until cancelled, then stop the streams and disconnect."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._radio.run())
                keepers: dict[SensorRecord, asyncio.Task[None]] = {}
                while await self._changed.wait():
                    self._changed.clear()
                    # One that has only moved must be let go before it is connected again.
                    for record in keepers.keys() - self._records:
                        keepers[record].cancel()
                        await asyncio.wait([keepers.pop(record)])
                    for record in self._records:
                        if record not in keepers:
                            keepers[record] = tasks.create_task(self._keep(record))
        finally:
            for record in self._records:
                record.state = "searching"

    def let_wait(self, calm_mps2: Mapping[Placement, Calm]) -> None:
        """From now on, let samples wait for `collect`, which costs less.

        At these placements, a force outside the range still brings its samples at once. If nobody
        collects them, the others come within about a second.
        """
        if calm_mps2 != self._calm_mps2:
            self._calm_mps2 = calm_mps2
            self._set_paces()

    def collect(self) -> None:
        """Call `on_samples` with all that has arrived."""
        for session in self._sessions.values():
            session.collect()

    def status(self) -> list[SensorStatus]:
        return [record.status(self._radio.problem) for record in self._records]

    def hold_scans(self, seconds: float) -> None:
        """Put off scanning while a sound plays."""
        self._radio.hold_scans(seconds)

    async def _keep(self, record: SensorRecord) -> None:
        failures = 0
        sighting: Sighting | None = None
        while True:
            # A sensor that has just dropped is most likely still there, and needs no scan.
            heard = sighting is None
            sighting = sighting or await self._find(record)
            record.interrupted("connecting")
            last_sample_s = record.last_sample_s
            try:
                await self._connect(record, sighting, heard=heard)
            except Exception as error:  # bleak lets through what its backends raise.
                log.debug("%s: the connection ended", record.wanted.address, exc_info=True)
                # That a guess did not connect is no news, but what a sensor says always is.
                news = heard or isinstance(error, DeviceError | ExceptionGroup)
                record.interrupted("searching", _explain(error) if news else "")
            if record.last_sample_s > last_sample_s:
                failures = 0
            else:
                failures, sighting = failures + heard, None
            await asyncio.sleep(retry_delay_s(failures))

    async def _connect(self, record: SensorRecord, sighting: Sighting, *, heard: bool) -> None:
        self._sessions[record] = Session(record, sighting, self._deliver)
        try:
            self._set_paces()
            await self._sessions[record].run(self._radio, heard=heard)
        finally:
            del self._sessions[record]

    def _set_paces(self) -> None:
        if self._calm_mps2 is not None:
            for record, session in self._sessions.items():
                session.let_wait(self._calm_mps2.get(record.wanted.placement, ALWAYS_CALM))

    async def _find(self, record: SensorRecord) -> Sighting:
        def complain() -> None:
            if not self._radio.problem:
                record.interrupted("searching", NOT_HEARD)

        complaint = asyncio.get_running_loop().call_later(NOT_HEARD_AFTER_S, complain)
        try:
            return await self._radio.find(record.wanted.address.upper(), record.last_sample_s)
        finally:
            complaint.cancel()

    def _deliver(self, samples: Samples) -> None:
        try:
            self._on_samples(samples)
        except Exception as error:
            if type(error) not in self._logged_errors:
                self._logged_errors.add(type(error))
                log.exception("Samples could not be handled. Repeats of this are not logged.")


def _explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _explain(error.exceptions[0])
        case DeviceError():
            return str(error)
        case TimeoutError():
            return "It does not answer. Bring it nearer, or switch it off and on."
    detail = printable(str(error)) or type(error).__name__
    return f"The connection failed ({detail}). If that lasts, switch it off and on."
