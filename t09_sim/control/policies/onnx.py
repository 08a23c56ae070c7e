"""Running an ONNX network."""

from pathlib import Path
from typing import Any


def open_network(file: Path) -> Any:
    """On one thread: these networks are too small to share out."""
    import onnxruntime  # slow to import

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
