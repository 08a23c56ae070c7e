"""The cameras, as one sensor."""

from collections.abc import Callable
from dataclasses import dataclass

from t09_sim.backends.mujoco.renderer import SceneRenderer
from t09_sim.common.geometry import Images
from t09_sim.robot.cameras import Camera, with_noise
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
