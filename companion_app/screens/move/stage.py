"""What the pages with a figure share: their layout, and a word when nothing can be heard."""

from collections.abc import Sequence

from kivy.metrics import dp
from kivy.uix.widget import Widget

from companion_app.screens.base import Screen
from companion_app.theme import MARGIN_DP, theme
from companion_app.widgets import Box, Button, Column, Notice, Scroll
from edge_agent.messages.commands import Mute, new_id


class StagePage(Screen):
    def lay_out_stage(
        self,
        title: str,
        figure: Widget,
        *body: Widget | None,
        actions: Sequence[Widget],
        figure_share: float = 1.0,
    ) -> None:
        """Only the words scroll: the figure stays in view, and the actions under the thumb."""
        header = self.header(title)
        stage = Box("horizontal", figure)
        stage.padding = [dp(MARGIN_DP), 0]
        self.scroll = Scroll(*body, padding_dp=(MARGIN_DP, 12, MARGIN_DP, 4))
        foot = Column(*actions, gap_dp=8, padding_dp=(MARGIN_DP, 8, MARGIN_DP, 12))
        if self.shell.wide:
            stage.padding = [dp(MARGIN_DP), 0, 0, dp(12)]
            left, right = Box("vertical", header, stage), Box("vertical", self.scroll, foot)
            left.size_hint_x = 0.75 if theme.large_text else 1
            self.add_widget(Box("horizontal", left, right))
        else:
            stage.size_hint_y = figure_share * (0.6 if theme.large_text else 1)
            self.add_widget(Box("vertical", header, stage, self.scroll, foot))

    def silence(self) -> str:
        """Why nothing would be heard, for `explain_silence`."""
        if not (status := self.shell.fresh_status):
            return ""
        if not status["sound"]["output"]:
            return "no output"
        return "quiet" if status["situation"]["quiet"] else ""

    def explain_silence(self, why: str) -> list[Widget]:
        if why == "quiet":
            lift = Button("Turn sound on", lambda: self.shell.send(Mute(new_id(), 0)), "tonal")
            return [Notice("Lissom is keeping quiet just now.", "mute", "warm"), lift]
        words = "Lissom has no earbuds or speaker, so there will be no sound."
        return [Notice(words, "mute")] if why else []
