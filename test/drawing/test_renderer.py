from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np

from t09_sim.benchmark.engine import measure_fidelity
from t09_sim.common.geometry import Pose
from t09_sim.drawing.context import Context
from t09_sim.drawing.figures import View
from t09_sim.drawing.smoothing import smooth_edges
from t09_sim.scene.scene import Light


def test_culling_changes_no_pixel(episode, monkeypatch):
    episode.execute('{"kind": "squat", "level": 0.8}')
    backend = episode.simulation.backend
    culled = backend.render()
    monkeypatch.setattr(View, "planes", np.array([[0, 0, 0, 1.0]]))
    assert all(np.array_equal(image, culled[name]) for name, image in backend.render().items())


def test_many_cameras_at_once_give_what_each_gives_alone(episode):
    renderer, own = episode.simulation.place_viewer(), episode.simulation.cameras
    cameras = [
        replace(own[index % 3], name=f"cam_{index}", width=width, height=48, has_depth=True)
        for index, width in enumerate([64, 64, 64, 64, 80, 96, 112, 128])
    ]
    together = renderer.render_cameras(cameras)
    assert len(together) == 16
    for camera in cameras:
        for name, alone in renderer.render_cameras([camera]).items():
            assert np.array_equal(alone, together[name]), name


def test_the_drawn_robot_is_within_2_mm_of_the_full_model(simulation):
    figures = measure_fidelity(simulation, ['{"kind": "squat", "level": 1}'])
    assert all(0.93 <= share < 1 for share in figures.values())


def test_a_ball_casts_its_shadow_away_from_the_light(episode):
    scene, renderer = episode.setup.scene, episode.simulation.viewer
    x, y, radius = scene["ball"].position
    above = Pose.from_rotation([x, y, 0.5], np.diag([1.0, -1.0, -1.0]))

    def beside_the_ball(direction):
        renderer.show(replace(scene, light=Light(direction)), episode.scene_state)
        image = renderer.render_view(above, 2 * np.arctan(0.5), 100, 100)  # 5 mm to a pixel
        offset = round(1.6 * radius / 0.005)
        return image[[50 + offset, 50 - offset], 50].mean(axis=1)

    south, north = beside_the_ball((0, 1, -1)) / beside_the_ball((0, -1, -1))
    assert north < 0.8 and south > 1.25


def test_shadows_that_overlap_are_no_darker_than_one(episode):
    renderer, feet = episode.simulation.place_viewer(), episode.scene_state.pelvis.position[:2]
    above = Pose.from_rotation([*feet, 2.2], np.diag([1.0, -1.0, -1.0]))
    once = renderer.render_view(above, 1.5, 100, 100)
    renderer._shadows = np.tile(renderer._shadows, (2, 1))
    assert np.array_equal(renderer.render_view(above, 1.5, 100, 100), once)
    renderer._shadows = np.empty((0, 3))
    assert (once < 0.8 * renderer.render_view(above, 1.5, 100, 100)).sum() > 100


def test_a_thread_waits_while_another_draws_in_any_context():
    first, second = Context(), Context()

    def draw():
        with second.in_use():
            pass

    with ThreadPoolExecutor(1) as thread, first.in_use():
        order = thread.submit(draw)
        assert not wait([order], 0.2).done
    order.result()
    first.close()
    second.close()


def test_smoothing_takes_the_stairs_out_of_an_edge_and_leaves_a_straight_one_sharp():
    rows, columns = np.mgrid[:40, :80]
    true = (rows + 0.5 - (10 + columns / 5)).clip(0, 1)[..., None] * 200
    stairs = np.repeat(200 * (true > 100), 3, axis=2).astype(np.uint8)
    assert np.abs(smooth_edges(stairs.copy()) - true).mean() < 0.6 * np.abs(stairs - true).mean()
    straight = np.repeat(200 * (rows > 20)[..., None], 3, axis=2).astype(np.uint8)
    assert np.array_equal(smooth_edges(straight.copy()), straight)
