"""A recording as the live agent would feed it to the monitor, on a simulated clock."""

from edge_agent.live.inbox import Inbox
from edge_agent.live.runner import RESTING_STEP_S, STEP_S


def packets_of(chunk, samples):
    return [chunk[first : first + samples] for first in range(0, len(chunk), samples)]


class Pacer:
    """Each packet arrives at the time of its last sample."""

    def __init__(self, first_step_s):
        self._inbox, self._step_s = Inbox(), first_step_s

    def batches(self, packets):
        """Yields the time of each feed, and what is fed."""
        inbox = self._inbox
        for packet in packets:
            now_s = float(packet.time_s[-1])
            while (step_s := self._step_s) < now_s:
                self._step_s += STEP_S if inbox.is_urgent(step_s) else RESTING_STEP_S
                if batch := inbox.take(offset_s=0):
                    yield step_s, batch
            was_urgent = inbox.is_urgent(now_s)
            inbox.put(packet, now_s)
            if inbox.is_urgent(now_s) and not was_urgent:
                self._step_s = min(self._step_s, now_s + STEP_S)
                yield now_s, inbox.take(offset_s=0)
