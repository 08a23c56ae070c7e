"""Messages whose every field has a value of its own. `unitree_bytes.json` has the SDK's bytes."""

import numpy as np


def numbered(packet):
    """The fields count up from 1 in their order, modulo 100. Floats have a quarter more."""
    record, count = packet.new(), 0

    def fill(view):
        nonlocal count
        if view.shape:
            for index in range(len(view)):
                fill(view[index, ...])
        elif view.dtype.names:
            for name in view.dtype.names:
                fill(view[name])
        else:
            count += 1
            view[...] = count % 100 + 0.25 * np.issubdtype(view.dtype, np.floating)

    fill(record)
    return record
