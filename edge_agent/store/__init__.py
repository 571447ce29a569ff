"""A home on disk: events, the monitor's saved state and raw signal. See docs/storage.md."""

from edge_agent.home_folder import default_home
from edge_agent.store.database import refuse_other_sort
from edge_agent.store.errors import StoreError
from edge_agent.store.identity import adopt_home_id
from edge_agent.store.reading import StoredEvent, count_unreadable, read_events, read_signal
from edge_agent.store.schema import Origin
from edge_agent.store.writing import Store

__all__ = [
    "Origin",
    "Store",
    "StoreError",
    "StoredEvent",
    "adopt_home_id",
    "count_unreadable",
    "default_home",
    "read_events",
    "read_signal",
    "refuse_other_sort",
]
