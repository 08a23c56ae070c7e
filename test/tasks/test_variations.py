"""Thousands of generated episodes, checked without the generator's own geometry."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage

from t09_sim.common.errors import InputError
from t09_sim.env.options import SimOptions
from t09_sim.scene.scene import Scene
from t09_sim.tasks.config import Config
from t09_sim.tasks.loading import LoadedTask
from t09_sim.tasks.pick_ball.task import PickBall
from t09_sim.tasks.scene_checks import find_scene_problems
from t09_sim.tasks.variations import VARIATIONS

CONFIG = Config.load()
COLORS = CONFIG.task.colors
CELL = 0.05
GRID = (np.mgrid[:160, :160].transpose(1, 2, 0) + 0.5) * CELL - 4
SHAPES = {"ball": "sphere", "sphere": "sphere", "cube": "box", "block": "box"}
SHAPES |= {"can": "cylinder", "cylinder": "cylinder"}
PHYSICAL = ("distractors", "language", "objects", "search", "table")
COUNTS = [60, pytest.param(2000, marks=pytest.mark.slow)]


def scenes(variation, count):
    task = LoadedTask(CONFIG, variation)
    return (task.scene(seed, seed % 3) for seed in range(10**6, 10**6 + count))


def local(entity, points):
    turned = (
        (np.asarray(points)[..., :2] - entity.position[:2]) @ [1, 1j] * np.exp(-1j * entity.yaw)
    )
    return np.stack([turned.real, turned.imag], axis=-1)


def distance(entity, points):
    outside = np.abs(local(entity, points)) - np.divide(entity.size[:2], 2)
    return np.linalg.norm(outside.clip(min=0), axis=-1)


@pytest.mark.slow
@pytest.mark.parametrize("count", COUNTS)
def test_a_robot_can_walk_to_the_object_and_on_to_the_square(count):
    for scene in scenes(PHYSICAL, count):
        ball, goal, table = scene["ball"], scene["goal"], scene["table_top"]
        boxes = [each for each in scene.entities if each.name.startswith("box_")]
        room = np.min([distance(each, GRID) for each in (table, *boxes)], axis=0)
        regions, _ = ndimage.label((room > 0.4) & (np.abs(GRID).max(axis=-1) < 3.6))
        start = regions[tuple((np.add(scene.robot_start[:2], 4) / CELL).astype(int))]
        walkable = GRID[regions == start]
        assert start and 1 <= len(boxes) <= 3
        assert np.linalg.norm(walkable - ball.position[:2], axis=1).min() < 0.3
        assert np.linalg.norm(walkable - goal.position[:2], axis=1).min() < 0.68
        squares = [each for each in scene.entities if re.match("goal|square_", each.name)]
        for square in squares:
            corners = np.abs(local(table, square.position)) + square.size[0] / 2
            assert (corners <= np.divide(table.size[:2], 2)).all()
            assert square.surface[2] == pytest.approx(table.surface[2])
        for one, other in combinations(squares, 2):
            assert np.abs(local(one, other.position)).max() > (one.size[0] + other.size[0]) / 2
        assert 2 <= len(squares) <= 3 and 3 <= len(scene.free) <= 5
        assert 0.55 <= table.surface[2] <= 0.85
        assert all(0.05 <= min(it.size) <= max(it.size) <= 0.09 for it in scene.free)
        assert all(0.03 <= each.mass <= 0.15 for each in scene.free)


def readings(scene, instruction, nouns, candidates):
    """What the words can mean, for a reader who cannot tell differences of under a fifth."""
    before, noun, after = re.search(
        rf"he (\w+ )?({nouns})\b( nearest| farthest)?", instruction
    ).groups()
    if noun in SHAPES:
        candidates = [each for each in candidates if each.shape == SHAPES[noun]]
    word = (before or after).strip()
    if word in COLORS:
        return [each.name for each in candidates if each.color == COLORS[word]]
    assert len(candidates) > 1 and word.endswith("er") == (len(candidates) == 2 and not after)
    if after:
        values = [[distance(scene["table_top"], each.position)] for each in candidates]
    else:
        values = np.log([each.size[:: 2 if each.solid else 3] for each in candidates])
    values = np.multiply(values, 1 if word.startswith(("larg", "far")) else -1)
    is_near_best = (values > values.max(axis=0) - 0.2).any(axis=1)
    return [each.name for each, fits in zip(candidates, is_near_best, strict=True) if fits]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize(
    "variation", [("distractors",), ("distractors", "language", "objects", "table")]
)
def test_an_instruction_has_exactly_one_reading(variation, count):
    said = ""
    for scene in scenes(variation, count):
        said += (instruction := PickBall(CONFIG).instruction(scene))
        squares = [each for each in scene.entities if re.match("goal|square_", each.name)]
        assert readings(scene, instruction, "|".join(SHAPES), scene.free) == ["ball"], instruction
        assert readings(scene, instruction, "square|patch", squares) == ["goal"], instruction
    assert ("nearest the table" in said and "larger" in said) == ("language" in variation)


def test_no_obstacle_fits_the_instruction_better_than_the_cube():
    task, relations = LoadedTask(CONFIG, VARIATIONS), 0
    for seed in range(120):
        drawn = task.draw(seed, 1)
        words, scene = drawn.instruction, drawn.scene
        boxes = [each for each in scene.entities if each.name.startswith("box_")]
        own, *theirs = (distance(scene["table_top"], it.position) for it in (scene["ball"], *boxes))
        assert not re.search("larg(er|est) (cube|block)", words)
        if relation := re.search("(cube|block) (near|far)", words):
            assert own < min(theirs) if relation[2] == "near" else own > max(theirs), words
            relations += 1
    assert relations


CHANGES = {
    "objects": "ball",
    "table": "table_.*|goal|floor",
    "distractors": "object_.|square_.",
    "search": "box_.",
    "language": "",
    "camera": "",
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_a_variation_leaves_all_else_as_it_was(name):
    pairs = zip(scenes((), 6), scenes((name,), 6), scenes((name,), 6), strict=True)
    for standard, varied, again in pairs:
        assert varied == again != standard
        assert list(find_scene_problems(varied)) == []
        assert Scene.from_json(varied.to_json()).entities == varied.entities
        assert (varied.robot_start == standard.robot_start) == (name != "search")
        assert varied["ball"].position[:2] == standard["ball"].position[:2]
        if name == "appearance":
            bare = [
                [replace(it, color=0, texture=0) for it in s.entities] for s in (standard, varied)
            ]
            assert bare[0] == bare[1] and varied.light != standard.light
        else:
            changed = {each.name for each in set(standard.entities) ^ set(varied.entities)}
            assert all(re.fullmatch(CHANGES[name], each) for each in changed), changed


def test_a_variation_draws_the_same_whatever_joins_it():
    alone = zip(*(scenes((name,), 5) for name in ("objects", "table", "camera")), strict=True)
    for together, (objects, table, camera) in zip(scenes(VARIATIONS, 5), alone, strict=True):
        assert together["ball"].size == objects["ball"].size
        assert together["table_top"].position == table["table_top"].position
        assert together.cameras == camera.cameras


def test_a_seed_means_the_same_variation_in_every_release():
    scene = LoadedTask(CONFIG, VARIATIONS).scene(0, 0)
    assert (
        scene.facts["instruction"] == "The green patch on the table is where the blue can belongs."
    )
    assert (*scene.robot_start[:2], scene["table_top"].yaw) == pytest.approx(
        (1.1514, 2.5861, 2.3661), abs=1e-4
    )


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("table", "0.7 m high"),
        ("table", "world's x and y"),
        ("objects", "radius"),
        ("objects", "cm above"),
        ("search", "sees it at the start"),
        ("appearance", "wooden"),
    ],
)
def test_the_rules_claim_nothing_that_varies(name, claim):
    assert claim in LoadedTask(CONFIG).rules() and claim not in LoadedTask(CONFIG, (name,)).rules()


@pytest.mark.parametrize(
    "text", ["table,search", " Search, TABLE ", "[search, table]", "table search table"]
)
def test_names_are_read_as_people_type_them(text):
    assert SimOptions.parse({"variation": text}).variation == "search,table"


def test_an_unknown_variation_lists_the_choices():
    with pytest.raises(InputError, match=r"did you mean 'distractors'.*appearance, .*table, all"):
        SimOptions.parse({"variation": "table,distractor"})


def test_ranges_that_leave_no_room_are_named():
    config = Config.from_dict({"variations": {"table": {"distance": [50, 60]}}})
    with pytest.raises(InputError, match=r"variations\.table"):
        LoadedTask(config, ("table",)).scene(0, 0)
    with pytest.raises(InputError, match=r"variations\.objects\.size: .*smaller first"):
        Config.from_dict({"variations": {"objects": {"size": [0.09, 0.05]}}})
