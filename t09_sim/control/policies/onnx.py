"""Running an ONNX network."""

import os
from pathlib import Path
from typing import Any


def open_network(file: Path) -> Any:
    """On one thread: these networks are too small to share out."""
    # It reads this as it is imported. Its own switch, below, comes too late to stop the first call.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # slow to import

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
