"""A policy server in openpi's protocol, for a checkpoint of `lerobot-train`.

$(./t09 --prepare lerobot) examples/policy_server.py --checkpoint DIR/pretrained_model
./t09 demo --agent ws://127.0.0.1:8000

Without a checkpoint it walks ahead and holds its arms still, and needs no torch.
"""

import argparse
import copy
import importlib
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from t09_sim.common.array_messages import pack, unpack
from t09_sim.common.errors import InputError
from t09_sim.lerobot_plugin.checkpoints import require_fit

Request = dict[str, Any]
Policy = Callable[[Request], np.ndarray]  # from a request to N x 20 setpoints


class WalkAhead:
    """Stands in for a checkpoint."""

    past_steps = 0

    def begin_episode(self) -> Policy:
        return self._walk

    def _walk(self, request: Request) -> np.ndarray:
        chunk = np.tile(request["observation.state"][:20], (25, 1))  # stay as you are, for 1 s
        chunk[:, 0] = 0.2
        return chunk


class Checkpoint:
    """Gives the actions that `lerobot-eval` would get from it, a chunk at a time."""

    def __init__(self, folder: Path, device: str | None, is_blind: bool) -> None:
        from lerobot.configs import PreTrainedConfig
        from lerobot.policies import get_policy_class, make_pre_post_processors

        # If it was trained on a device that this machine lacks, LeRobot chooses another.
        self._config = config = PreTrainedConfig.from_pretrained(folder)
        config.device = device or config.device
        self._network = get_policy_class(config.type).from_pretrained(folder, config=config)
        here = {"device_processor": {"device": config.device}}
        self._prepare, self._restore = make_pre_post_processors(
            config, str(folder), preprocessor_overrides=here
        )
        self.past_steps = config.n_obs_steps - 1
        self._steps = getattr(config, "n_action_steps", None) or config.action_chunk_size
        self._is_blind, self._one_at_a_time = is_blind, threading.Lock()

    def begin_episode(self) -> Policy:
        own = copy.copy(self._network)  # with the same weights, and soon a memory of its own
        if hasattr(own, "temporal_ensembler"):
            own.temporal_ensembler = copy.copy(own.temporal_ensembler)
        own.reset()
        return lambda request: self._infer(own, request)

    def _infer(self, network: Any, request: Request) -> np.ndarray:
        import torch

        instruction, past = request.pop("prompt"), request.pop("past", [])
        require_fit(self._config, self._prepare, {key: it.shape for key, it in request.items()})
        with self._one_at_a_time, torch.inference_mode():
            for moment in past:
                # With an action left to give, a policy only notes what it sees.
                network._queues["action"].append(torch.zeros(1))
                network.select_action(self._to_batch(moment, instruction))
            batch = self._to_batch(request, instruction)
            rows = [self._restore(network.select_action(dict(batch))) for _ in range(self._steps)]
        return torch.cat(rows).numpy()

    def _to_batch(self, moment: Request, instruction: str) -> dict[str, Any]:
        from lerobot.envs import preprocess_observation

        pixels = {
            key.removeprefix("observation.images."): image * (not self._is_blind)
            for key, image in moment.items()
            if key != "observation.state"
        }
        seen = {"pixels": pixels, "agent_pos": moment["observation.state"].copy()}
        return self._prepare(preprocess_observation(seen) | {"task": [instruction]})


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--plugin", help="a module to import, for a policy that LeRobot lacks")
    parser.add_argument("--device", help="such as cpu or cuda; by default the checkpoint's")
    parser.add_argument("--blind", action="store_true", help="show the policy black images")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    arguments = parser.parse_args()
    if arguments.checkpoint and not (arguments.checkpoint / "config.json").is_file():
        parser.error(f"{arguments.checkpoint} has no config.json; name a pretrained_model folder")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.plugin:
        importlib.import_module(arguments.plugin)
    served = WalkAhead()
    if arguments.checkpoint:
        served = Checkpoint(arguments.checkpoint, arguments.device, arguments.blind)

    def answer(client: ServerConnection) -> None:
        with suppress(ConnectionClosed):  # an agent is stopped as soon as its episode is won
            serve_episode(client)

    def serve_episode(client: ServerConnection) -> None:
        policy = served.begin_episode()
        client.send(pack({"past_steps": served.past_steps}))  # the metadata
        for request in client:
            # An error goes back as text, as openpi sends it, so that t09 can show it.
            try:
                client.send(pack({"actions": policy(unpack(request))}))
            except InputError as error:
                client.send(str(error))
            except Exception:
                client.send(traceback.format_exc())
                raise

    # With the default time-outs, a policy that keeps Python busy for long would lose its clients.
    settings = {"compression": None, "max_size": None, "ping_interval": None, "open_timeout": None}
    with serve(answer, arguments.host, arguments.port, **settings) as server:
        print(f"ws://{arguments.host}:{server.socket.getsockname()[1]}", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
