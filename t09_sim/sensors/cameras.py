"""The cameras, as one sensor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from t09_sim.common.geometry import Images
from t09_sim.drawing.renderer import SceneRenderer
from t09_sim.robot.cameras import Camera, with_noise
from t09_sim.robot.config import Cameras
from t09_sim.robot.policy_inputs import fit_image
from t09_sim.scene.scene import Scene
from t09_sim.sensors.protocol import Sensor, TrueState
from t09_sim.tasks.protocol import EpisodeSetup

Draw = Callable[[TrueState], Images]  # without noise


@dataclass
class CameraRig(Sensor[Images]):
    """Adds each camera's noise and flaws to what `draw` gives."""

    setup: EpisodeSetup
    draw: Draw
    period: int = 0

    def read(self, truth: TrueState) -> Images:
        setup = self.setup
        key = setup.seed, setup.layout, truth.step
        return with_noise(self.draw(truth), setup.config.robot.cameras, setup.scene, key)

    @classmethod
    def drawn_by(
        cls, renderer: SceneRenderer, setup: EpisodeSetup, cameras: list[Camera], period: int = 0
    ) -> "CameraRig":
        """Unlike an engine, a renderer draws any moment, and on any thread."""

        def draw(truth: TrueState) -> Images:
            body = truth.body
            renderer.place(setup.scene, body.pelvis, body.joint_positions, truth.objects)
            return renderer.render_cameras(cameras)

        return cls(setup, draw, period)


def draw_for_policy(
    renderer: SceneRenderer,
    cameras: Sequence[Camera],
    size: int,
    config: Cameras,
    scene: Scene,
    key: tuple[int, ...],
) -> Images:
    """What the renderer shows, in squares of `size`, with the cameras' noise and without depth."""
    is_smaller = 0 < size < max(config.width, config.height)
    plain = [replace(camera, has_depth=False) for camera in cameras]
    images = with_noise(renderer.render_cameras(plain, size * is_smaller), config, scene, key)
    return {name: fit_image(image, size) for name, image in images.items()}
