"""Memory and disk, day by day."""

from matplotlib.figure import Figure

PANELS = {
    "Memory, MB": {
        "peak_mb": "Agent, peak so far",
        "memory_mb": "Agent, resident",
        "private_mb": "Agent, without libraries",
        "collector_mb": "Collector, resident",
        "heap_mb": "Agent, in use through malloc",
    },
    "Disk, MB": {
        "disk_mb": "The home's folder",
        "recent_signal_mb": "Signal that will expire",
        "kept_signal_mb": "Signal around falls and answers",
        "events_mb": "Events",
    },
}


def plot(readings, path):
    figure, days = Figure((10, 4.2), layout="constrained"), range(1, len(readings) + 1)
    for axes, (title, lines) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for name, label in lines.items():
            axes.plot(days, [getattr(reading, name) for reading in readings], label=label)
        axes.set(title=title, xlabel="End of day", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize="small", ncols=2, loc=9, bbox_to_anchor=(0.5, -0.18))
    figure.savefig(path, dpi=100)
