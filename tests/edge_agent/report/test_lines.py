import sys

import pytest

from edge_agent.messages.events import Cue
from edge_agent.report.lines import event_line, print_line


@pytest.mark.parametrize(
    ("terminal", "no_colour", "coloured"),
    [(True, "", True), (True, "1", False), (False, "", False)],
)
def test_only_a_willing_terminal_gets_colour(capsys, monkeypatch, terminal, no_colour, coloured):
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    print_line(event_line("9:30", Cue(0, "long_stillness")))
    line = capsys.readouterr().out
    assert "  9:30  " in line
    assert ("\x1b[36m" in line) == ("\x1b" in line) == coloured
