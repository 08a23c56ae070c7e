"""The services of `simulation_interfaces` that apply here. They are on the ground truth's side."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from simulation_interfaces import srv
from simulation_interfaces.msg import (
    Bounds,
    EntityState,
    Result,
    SimulationState,
    SimulatorFeatures,
)

from t09_sim.client.messages import get_xyz, set_pose, set_xyz, to_header
from t09_sim.common.geometry import Pose, norm, vector
from t09_sim.ros.simulator.episode_server import EpisodeServer
from t09_sim.scene.entities import FLOOR, TRIM, WALL


def _result(code: int = Result.RESULT_OK, message: str = "") -> Result:
    return Result(result=code, error_message=message)


def _unsupported(message: str) -> Result:
    return _result(Result.RESULT_FEATURE_UNSUPPORTED, message)


class StandardServices:
    """Answers the services of `simulation_interfaces` from the running episode."""

    def __init__(
        self, node: Node, server: EpisodeServer, reset: Callable[[int, int], Awaitable[str]]
    ) -> None:
        self._server, self._reset = server, reset
        self._stopped_episode = ""  # the one that stopping began, until it is played
        for kind, name, callback in (
            (srv.GetSimulatorFeatures, "get_simulator_features", self._get_features),
            (srv.GetSimulationState, "get_simulation_state", self._get_state),
            (srv.SetSimulationState, "set_simulation_state", self._set_state),
            (srv.ResetSimulation, "reset_simulation", self._reset_simulation),
            (srv.GetEntities, "get_entities", self._get_entities),
            (srv.GetEntitiesStates, "get_entities_states", self._get_entities),
            (srv.GetEntityState, "get_entity_state", self._get_entity_state),
        ):
            node.create_service(
                kind, f"truth/{name}", callback, callback_group=ReentrantCallbackGroup()
            )

    def _get_features(self, _request: Any, response: Any) -> Any:
        names = [
            "ENTITY_STATE_GETTING",
            "SIMULATION_RESET",
            "SIMULATION_RESET_STATE",
            "SIMULATION_STATE_GETTING",
        ]
        if self._server.is_realtime:
            names += ["SIMULATION_STATE_SETTING", "SIMULATION_STATE_PAUSE"]
        response.features.features = [getattr(SimulatorFeatures, name) for name in names]
        return response

    def _state(self) -> int:
        server = self._server
        if server.episode.end_reason or server.episode.setup.episode_id == self._stopped_episode:
            return SimulationState.STATE_STOPPED
        playing = not server.paused if server.is_realtime else server.is_executing
        return SimulationState.STATE_PLAYING if playing else SimulationState.STATE_PAUSED

    def _get_state(self, _request: Any, response: Any) -> Any:
        response.state.state, response.result = self._state(), _result()
        return response

    async def _set_state(self, request: Any, response: Any) -> Any:
        server, wanted, state = self._server, request.state.state, self._state()
        stopped, paused = SimulationState.STATE_STOPPED, SimulationState.STATE_PAUSED
        is_over = bool(server.episode.end_reason)  # it counts as stopped, but has to be reset
        if not server.is_realtime:
            response.result = _unsupported("in lockstep, only commands make time pass")
        elif wanted not in (stopped, paused, SimulationState.STATE_PLAYING):
            response.result = _unsupported("only stopped, playing and paused can be set")
        elif wanted == state and not is_over:
            response.result = _result(response.ALREADY_IN_TARGET_STATE)
        elif (state, wanted) == (stopped, paused):
            response.result = _result(response.INCORRECT_TRANSITION, "it is stopped; play it first")
        else:
            server.paused = wanted != SimulationState.STATE_PLAYING
            needs_reset = wanted == stopped or is_over
            episode_id = await self._begin_again() if needs_reset else ""
            self._stopped_episode = episode_id if wanted == stopped else ""
            response.result = (
                _result(response.STATE_TRANSITION_ERROR, "the reset failed; see the log")
                if needs_reset and not episode_id
                else _result()
            )
        return response

    async def _begin_again(self) -> str:
        setup = self._server.episode.setup
        return await self._reset(setup.seed, setup.layout)

    async def _reset_simulation(self, request: Any, response: Any) -> Any:
        if request.scope != request.SCOPE_STATE:  # the default scope includes time
            response.result = _unsupported(
                "the clock never goes back, so only SCOPE_STATE is supported"
            )
        else:
            done = await self._begin_again()
            response.result = (
                _result() if done else _result(Result.RESULT_OPERATION_FAILED, "see the log")
            )
        return response

    def _entities(self) -> dict[str, EntityState]:
        server = self._server
        scene, (state, body) = server.episode.setup.scene, server.latest
        still = vector([0, 0, 0])
        turning = body.pelvis.rotation @ body.angular_velocity
        found = {"robot": (body.pelvis, body.linear_velocity, turning)}
        found |= {name: (it.pose, it.velocity, it.spin) for name, it in state.objects.items()}
        for each in scene.entities:  # a whole, such as a table, is where its first part's top is
            if each.part_of not in (FLOOR, WALL, TRIM):
                pose = Pose(vector(each.surface), each.pose.quat)
                found.setdefault(each.contact_name, (pose, still, still))
        entities = {}
        for name, (pose, velocity, spin) in found.items():
            entities[name] = entity = EntityState(
                header=to_header(server.topics.time_of(state.step))
            )
            set_pose(entity.pose, pose)
            set_xyz(entity.twist.linear, velocity)
            set_xyz(entity.twist.angular, spin)
        return entities

    def _get_entity_state(self, request: Any, response: Any) -> Any:
        entities = self._entities()
        if request.entity in entities:
            response.state, response.result = entities[request.entity], _result()
        else:
            response.result = _result(
                Result.RESULT_NOT_FOUND, f"the entities are {', '.join(entities)}"
            )
        return response

    def _get_entities(self, request: Any, response: Any) -> Any:
        filters, bounds = request.filters, request.filters.bounds
        if (
            filters.categories
            or filters.tags.tags
            or bounds.type not in (Bounds.TYPE_EMPTY, Bounds.TYPE_SPHERE)
        ):
            response.result = _unsupported("entities can be filtered by name and by sphere")
            return response
        try:
            entities = {
                name: each
                for name, each in self._entities().items()
                if re.search(filters.filter, name)
            }
            if bounds.type == Bounds.TYPE_SPHERE:
                center, radius = bounds.points
                entities = {
                    name: each
                    for name, each in entities.items()
                    if norm(vector(get_xyz(each.pose.position)) - get_xyz(center)) <= radius.x
                }
        except (re.error, ValueError) as error:
            response.result = _result(Result.RESULT_OPERATION_FAILED, f"bad filter: {error}")
            return response
        response.entities, response.result = list(entities), _result()
        if hasattr(response, "states"):
            response.states = list(entities.values())
        return response
