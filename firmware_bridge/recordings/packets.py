"""Time stamps that say when a packet arrived, turned into when each sample was taken."""

import numpy as np

from firmware_bridge.samples import MAX_BRIDGED_S, Floats

# Samples this much closer together than the mean period came in one packet.
TOGETHER = 0.3
# With fewer such samples than this share, the stamps are merely jittery.
PACKED_SHARE = 0.25


def spread_packets(time_s: Floats, before_s: float) -> Floats:
    """Space each packet's samples evenly since the packet before, keeping its last stamp.

    Args:
        before_s: The last time of the previous block, or the first of this one.
    """
    steps_s = np.diff(time_s, prepend=before_s)
    unbroken = steps_s <= MAX_BRIDGED_S
    period_s = steps_s[unbroken].sum() / max(1, unbroken.sum())
    together = steps_s < TOGETHER * period_s
    if together.mean() < PACKED_SHARE:
        return time_s
    lasts = np.flatnonzero(np.append(~together[1:], True))
    sizes = np.diff(lasts, prepend=-1)
    lengths_s = np.diff(time_s[lasts], prepend=before_s)
    # After a hole, nothing says when the packet began but the usual period.
    after_hole = ~unbroken[lasts - sizes + 1]
    lengths_s[after_hole] = np.minimum(lengths_s, sizes * period_s)[after_hole]
    behind = np.repeat(lasts, sizes) - np.arange(len(time_s))
    return np.asarray(
        np.repeat(time_s[lasts], sizes) - behind * np.repeat(lengths_s / sizes, sizes)
    )
