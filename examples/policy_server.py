"""A policy server in openpi's protocol, for a checkpoint of `lerobot-train`.

$(./t09 --prepare lerobot) examples/policy_server.py --checkpoint DIR/pretrained_model
./t09 demo --agent ws://127.0.0.1:8000

Without a checkpoint it walks ahead and holds its arms still, and needs no torch.
"""

import argparse
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from websockets.sync.server import ServerConnection, serve

from t09_sim.common.array_messages import pack, unpack

Policy = Callable[[dict[str, Any]], np.ndarray]  # from an observation to N x 20 setpoints


def walk_ahead(observation: dict[str, Any]) -> np.ndarray:
    chunk = np.tile(observation["observation.state"][:20], (25, 1))  # stay as you are, for 1 s
    chunk[:, 0] = 0.2
    return chunk


def load_checkpoint(folder: Path) -> Policy:
    import torch
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class, make_pre_post_processors

    config = PreTrainedConfig.from_pretrained(folder)
    network = get_policy_class(config.type).from_pretrained(folder)
    prepare, restore = make_pre_post_processors(config, str(folder))

    def infer(observation: dict[str, Any]) -> np.ndarray:
        batch = {key: torch.tensor(observation[key]) for key in config.input_features}
        batch |= {key: batch[key].permute(2, 0, 1) / 255 for key in config.image_features}
        chunk = network.predict_action_chunk(prepare(batch | {"task": observation["prompt"]}))
        return restore(chunk)[0].numpy()

    return infer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    arguments = parser.parse_args()
    if arguments.checkpoint and not (arguments.checkpoint / "config.json").is_file():
        parser.error(f"{arguments.checkpoint} has no config.json; name a pretrained_model folder")
    policy = load_checkpoint(arguments.checkpoint) if arguments.checkpoint else walk_ahead

    def answer(client: ServerConnection) -> None:
        client.send(pack({}))  # the metadata
        for request in client:
            try:
                client.send(pack({"actions": policy(unpack(request))}))
            except Exception:
                client.send(traceback.format_exc())  # as openpi does, so that t09 can show it
                raise

    # With the default time-outs, a policy that keeps Python busy for long would lose its clients.
    settings = {"compression": None, "max_size": None, "ping_interval": None, "open_timeout": None}
    with serve(answer, arguments.host, arguments.port, **settings) as server:
        print(f"ws://{arguments.host}:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
