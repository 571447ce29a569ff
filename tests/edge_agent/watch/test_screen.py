from dataclasses import replace

import pytest

from edge_agent.watch.screen import Changes
from edge_agent.watch.view import HomeRow, View

HOME = HomeRow("3f9c", "Mum", "monitoring", None, False, 1.0, {}, 0.5, 2.0, 0, False, True, {})


@pytest.mark.parametrize(
    ("change", "as_text", "as_json"),
    [
        ({"contact_ago_s": 9.0, "synced_ago_s": 70.0, "coverage": 0.6}, 0, 0),
        ({"updates": {"plan": {"version": 2}}}, 0, 1),
        ({"open_falls": 1}, 1, 1),
        ({"batteries": {"lower_back": 15}}, 1, 1),
    ],
)
def test_a_home_is_printed_again_only_if_that_tells_something(change, as_text, as_json):
    view = View(0.0, "mqtt://127.0.0.1", True, "", [], [], [HOME], [])
    later = replace(view, t=8.0, homes=[replace(HOME, **change)])
    for changes, again in (
        (Changes(live=True), as_text),
        (Changes(live=True, as_json=True), as_json),
    ):
        assert len(list(changes.since_last(view))) == 2
        assert len(list(changes.since_last(later))) == again
