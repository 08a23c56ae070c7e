"""`summary.png`: an episode at a glance."""

from itertools import pairwise

from PIL import Image, ImageDraw

from t09_sim.analysis.moments import name_milestone
from t09_sim.common.files import staged
from t09_sim.env.episode import Episode
from t09_sim.recording.folder import StoredEpisode
from t09_sim.recording.ranking import changes_of
from t09_sim.recording.results import result_to_json
from t09_sim.recording.wording import describe_ranking, describe_verdict
from t09_sim.tasks.judging import Verdict
from t09_sim.tasks.protocol import EpisodeSetup
from t09_sim.tasks.variations import name_condition
from t09_sim.viewers import views

_TILE, _GAP, _HEADER, _CAPTION, _COLUMNS, _TILES = (400, 300), 8, 96, 30, 3, 6


def draw_summary(run: Episode, verdict: Verdict | None) -> None:
    """Of an episode that has just been closed, if it has written any sound state."""
    if not run.log or not (last := run.log.last_sound):
        return
    episode, renderer = StoredEpisode(run.log.folder), run.simulation.viewer
    setup, scene = run.setup, run.setup.scene
    moments = _choose_moments(setup, verdict, last.step)
    states = episode.states_at({step for step, _ in moments})
    width = _COLUMNS * (_TILE[0] + _GAP) + _GAP
    unranked = describe_ranking(changes_of(setup, run.control))
    header = _HEADER + 24 if unranked else _HEADER
    picture = Image.new("RGB", (width, header + 2 * (_TILE[1] + _CAPTION)), views.BACKGROUND)
    draw = ImageDraw.Draw(picture)
    headline = describe_verdict(result_to_json(setup, verdict, last)) if verdict else "Not judged"
    color = views.GOOD if verdict and verdict.success else views.BAD
    views.write(draw, (_GAP, 10), headline, 24, color, width=width)
    views.write(draw, (_GAP, 42), setup.instruction, 17)
    varied = f", {name_condition(setup.variation)}" if setup.variation else ""
    facts = (
        f"seed {setup.seed}, layout {setup.layout}{varied}  |  {last.commands_used} commands, "
        f"{last.steps_used} steps  |  {setup.backend}, {setup.policy}  |  agent: {setup.agent}"
    )
    views.write(draw, (_GAP, 67), facts, 15, views.FAINT, width=width)
    if unranked:
        views.write(draw, (_GAP, _HEADER - 6), unranked, 17, views.WARNING)

    for index, (step, caption) in enumerate(moments):
        row, column = divmod(index, _COLUMNS)
        x, y = _GAP + column * (_TILE[0] + _GAP), header + row * (_TILE[1] + _CAPTION)
        renderer.show(scene, states[step])
        view = views.third_person(renderer, scene, states[step], _TILE)
        picture.paste(Image.fromarray(view), (x, y))
        seconds = step / episode.config.task.timing.action_rate
        views.write(draw, (x, y + _TILE[1] + 4), f"{seconds:.1f} s   {caption}", 16)
    with staged(episode.path / "summary.png") as file:
        picture.save(file, compress_level=1)


def _choose_moments(
    setup: EpisodeSetup, verdict: Verdict | None, last_step: int
) -> list[tuple[int, str]]:
    reached = verdict.milestones if verdict else {}
    moments = [(0, "start"), (last_step, "end")]
    room = _TILES - len(moments)
    shown = list(reached)[1 : room + 1] if len(reached) > room else list(reached)
    moments += [(min(reached[name], last_step), name_milestone(setup, name)) for name in shown]
    while len(moments) < _TILES:
        steps = sorted(step for step, _ in moments)
        start, end = max(pairwise(steps), key=lambda pair: pair[1] - pair[0])
        moments.append(((start + end) // 2, ""))
    return sorted(moments, key=lambda moment: moment[0])
