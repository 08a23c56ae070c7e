"""The controls and texts beside the 3D view."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from html import escape
from typing import Any

import viser

from t09_sim.analysis.diagnosis import Diagnosis
from t09_sim.analysis.moments import Moment, Tone
from t09_sim.common.geometry import Pixels

NO_MOMENT = "(choose one)"
_LONGEST_TEXT = 600
_STYLE = "padding: 4px 12px; font-size: 13px; overflow-wrap: anywhere"
_HELP = {
    "Turn": "drag with the left button.",
    "Shift": "drag with the right one.",
    "Zoom": "use the wheel.",
    "Enlarge a picture": "point at it, and click in its corner.",
    "Timeline": "+ marks a milestone, and ! an event.",
}


class Focus(StrEnum):
    """What the view keeps in its middle."""

    ROBOT = "the robot"
    OBJECT = "the object"
    ROOM = "the whole scene"


class Panel:
    """One tab's widgets."""

    def __init__(self, gui: viser.GuiApi, follows: bool) -> None:
        self._gui = gui
        self._summary = gui.add_html("")
        self.episode = gui.add_dropdown("Episode", ["."], visible=False)
        self._verdict = gui.add_html("")
        self.show_cause = gui.add_button("Show where it went wrong", visible=False)
        self.moment = gui.add_dropdown("Go to event", [NO_MOMENT], visible=False)
        self._step = gui.add_slider("Step", 0, 1, 1, 0)
        self.on_seek: Callable[[viser.GuiEvent[Any]], None] = lambda _event: None
        self.plays = gui.add_checkbox("Play", True)
        self.follows = gui.add_checkbox("Keep up with the run", follows, visible=follows)
        self.focus = gui.add_dropdown("Look at", [str(each) for each in Focus])
        self._captions = gui.add_html("")
        gui.add_html(_as_html("help", _HELP), order=1000)
        self._pictures: dict[str, viser.GuiImageHandle] = {}
        self._moments: Sequence[Moment] | None = None
        self.moments_by_label: dict[str, Moment] = {}

    def list_episodes(self, outcomes: Mapping[str, str], chosen: str, summary: str) -> None:
        labels = {name: f"{name}: {outcomes[name]}" for name in sorted(outcomes, key=_by_number)}
        if tuple(labels.values()) != tuple(self.episode.options):
            self.episode.options = tuple(labels.values())
            self.episode.visible = len(labels) > 1
        if chosen in labels and self.episode.value != labels[chosen]:
            self.episode.value = labels[chosen]
        _write(self._summary, "summary", {"Episodes": summary} if len(labels) > 1 else {})

    def clear(self) -> None:
        """Of what belongs to one episode."""
        self.say_verdict({})
        self.offer_cause(Diagnosis([]))
        self.show_timeline(0, 1, [], 1)
        self.show_pictures({})

    def offer_cause(self, diagnosis: Diagnosis) -> None:
        label = "Show where it went wrong" if diagnosis.is_cause else "Show its last progress"
        self.show_cause.label = label
        self.show_cause.visible = diagnosis.is_cause or diagnosis.step > 0

    def show_timeline(self, step: int, last: int, moments: Sequence[Moment], rate: float) -> None:
        if moments != self._moments:
            self._list_moments(moments, last, rate)
        self._step.max = max(last, 1)
        if self._step.value != step:
            self._step.value = step

    def say_verdict(self, lines: Mapping[str, str]) -> None:
        _write(self._verdict, "verdict", lines)

    def say_captions(self, lines: Mapping[str, str]) -> None:
        _write(self._captions, "panel", lines, "min-height: 9em")

    def show_pictures(self, images: Mapping[str, Pixels]) -> None:
        for name in self._pictures.keys() - images.keys():
            self._pictures.pop(name).remove()
        for name, image in images.items():
            if name not in self._pictures:
                order = 1001 + len(self._pictures)
                self._pictures[name] = self._gui.add_image(
                    image, label=name, format="jpeg", order=order
                )
            self._pictures[name].image = image

    def _list_moments(self, moments: Sequence[Moment], last: int, rate: float) -> None:
        self._moments = moments
        self.moments_by_label = {
            f"{each.step / rate:.1f} s: {each.text[:_LONGEST_TEXT]}": each for each in moments
        }
        self.moment.options = (NO_MOMENT, *self.moments_by_label)
        self.moment.value, self.moment.visible = NO_MOMENT, bool(moments)
        signs = {each.step: "+" if each.tone is Tone.GOOD else "!" for each in moments}
        # A slider's marks are fixed when it is made.
        order = self._step.order
        self._step.remove()
        self._step = self._gui.add_slider(
            "Step", 0, max(last, 1), 1, 0, marks=tuple(signs.items()), order=order
        )
        self._step.on_update(lambda event: self.on_seek(event))


def _by_number(name: str) -> list[str]:
    """So that seed 10 comes after seed 9."""
    return [part.zfill(20) for part in re.split(r"(\d+)", name)]


def _as_html(key: str, lines: Mapping[str, str], style: str = "") -> str:
    rows = (
        f"<div><b>{escape(name)}:</b> {escape(text[:_LONGEST_TEXT])}</div>"
        for name, text in lines.items()
    )
    return f'<div id="{key}" style="{_STYLE}; {style}">{"".join(rows)}</div>' if lines else ""


def _write(
    handle: viser.GuiHtmlHandle, key: str, lines: Mapping[str, str], style: str = ""
) -> None:
    content = _as_html(key, lines, style)
    if content != handle.content:
        handle.content = content
