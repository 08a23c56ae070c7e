"""The request and response topics of `LocoClient` and the motion switcher."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from t09_sim.env.motor_inputs import MotorInputs
from t09_sim.env.motor_modes import UNAVAILABLE, UNKNOWN_STATE
from t09_sim.robot.requests import RejectedError
from t09_sim.unitree import messages
from t09_sim.unitree.complaints import Complaints
from t09_sim.unitree.network import Network

_DEPTH, _LONGEST_PARAMETER = 16, 4096
_VERSION_API = 1
_UNITREES_IDS = {*range(1001, 1011), *range(7001, 7011), *range(7101, 7121)}  # each is logged
_MISSING, _BAD_PARAMETER, _UNKNOWN_TASK = "not_implemented", "bad_parameter", "unknown_task"
# The SDK's error codes.
_CODES = {_MISSING: 3203, _BAD_PARAMETER: 3204, UNAVAILABLE: 7301, "ended": 7301}
_CODES |= {UNKNOWN_STATE: 7302, _UNKNOWN_TASK: 7303}
_MODE = "ai"

Handler = Callable[[MotorInputs, str], Any]


class _Parameter(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Velocity(_Parameter):
    velocity: tuple[float, float, float]
    duration: Annotated[float, Field(ge=0, le=1e9)] = 1.0


class _Number(_Parameter):
    data: float


class _Whole(_Parameter):
    data: int


class _Name(_Parameter):
    name: str


def _read[Model: _Parameter](model: type[Model], text: str) -> Model:
    if len(text) > _LONGEST_PARAMETER:
        raise RejectedError(_BAD_PARAMETER, f"its parameter is over {_LONGEST_PARAMETER} long")
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its parameter"
        raise RejectedError(_BAD_PARAMETER, f"{where}: {first['msg'].lower()}") from None


def _set_velocity(motors: MotorInputs, text: str) -> None:
    asked = _read(_Velocity, text)
    motors.call("walk", *asked.velocity, asked.duration)


def _set_balance_mode(_motors: MotorInputs, text: str) -> None:
    if _read(_Whole, text).data:
        raise RejectedError(_MISSING, "the simulated robot does not step on the spot")


def _set_task(_motors: MotorInputs, _text: str) -> None:
    raise RejectedError(_UNKNOWN_TASK, "the simulated robot has no gestures; use arm_sdk")


def _select_mode(motors: MotorInputs, text: str) -> None:
    if _read(_Name, text).name not in (_MODE, "normal"):
        raise RejectedError(_BAD_PARAMETER, f"the simulated robot has only the mode {_MODE}")
    motors.call("select")


_LOCO: dict[int, Handler] = {
    7001: lambda motors, _: {"data": int(motors.modes.state)},
    7002: lambda motors, _: {"data": int(motors.modes.is_stepping)},
    7003: lambda _motors, _: {"data": 0},
    7005: lambda motors, _: {"data": round(motors.modes.legs.stand_height, 3)},
    7101: lambda motors, text: motors.call("enter", _read(_Whole, text).data),
    7102: _set_balance_mode,
    7104: lambda motors, text: motors.call("set_height", _read(_Number, text).data),
    7105: _set_velocity,
    7106: _set_task,
}
_SWITCHER: dict[int, Handler] = {
    1001: lambda motors, _: {"form": "0", "name": "" if motors.modes.is_released else _MODE},
    1002: _select_mode,
    1003: lambda motors, _: motors.call("release"),
}


class Service:
    """One pair of topics."""

    def __init__(
        self, network: Network, name: str, version: str, handlers: dict[int, Handler]
    ) -> None:
        self._name, self._version, self._handlers = f"api/{name}", version, handlers
        self._requests = network.reader(f"api/{name}/request", messages.Request, _DEPTH)
        self._responses = network.writer(f"api/{name}/response", messages.Response, _DEPTH)

    def serve(self, motors: MotorInputs, complaints: Complaints) -> None:
        for request in self._take_requests(complaints):
            call, code, data = request.header.identity.api_id, 0, ""
            try:
                data = self._answer(motors, call, request.parameter)
            except RejectedError as rejection:
                code = _CODES[rejection.reason]
                cause = f"{call if call in _UNITREES_IDS else 'other call'} {rejection.reason}"
                complaints.add(self._name, cause, f"call {call} gets the code {code}: {rejection}")
            self._respond(request, code, data)

    def refuse_waiting(self, complaints: Complaints) -> None:
        """Those that were meant for the last episode's robot."""
        for request in self._take_requests(complaints):
            self._respond(request, _CODES[UNAVAILABLE], "")

    def _take_requests(self, complaints: Complaints) -> Iterator[Any]:
        for _ in range(_DEPTH):
            try:
                samples = self._requests.take(1)
            except UnicodeDecodeError:
                complaints.add(self._name, "malformed", "dropped a request that is not in UTF-8")
                continue
            if not samples:
                return
            if samples[0].sample_info.valid_data:
                yield samples[0]

    def _respond(self, request: Any, code: int, data: str) -> None:
        if not request.header.policy.noreply:
            header = messages.ResponseHeader(request.header.identity, messages.ResponseStatus(code))
            self._responses.write(messages.Response(header, data, []))

    def _answer(self, motors: MotorInputs, call: int, parameter: str) -> str:
        if call == _VERSION_API:
            return self._version
        if call not in self._handlers:
            raise RejectedError(_MISSING, "the simulated robot does not have it")
        answer = self._handlers[call](motors, parameter)
        return "" if answer is None else json.dumps(answer)


def offer_services(network: Network) -> list[Service]:
    """Gestures and sound are there only to refuse, so that nobody waits for them."""
    return [
        Service(network, "sport", "1.0.0.0", _LOCO),
        Service(network, "motion_switcher", "1.0.0.1", _SWITCHER),
        Service(network, "arm", "1.0.0.14", {}),
        Service(network, "voice", "1.0.0.0", {}),
    ]
