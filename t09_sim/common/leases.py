"""Names that one process on this host holds at a time.

A lease is an abstract Unix socket: it works between users, and the kernel frees it when its holder
dies. Like DDS traffic on loopback, it belongs to one network namespace.
"""

import hashlib
import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from t09_sim.common.errors import InputError, T09Error

_DOMAINS = range(20, 102)  # from 102 on, DDS ports fall among Linux's ephemeral ones


def try_lease(name: str) -> socket.socket | None:
    """Held until the socket is closed; None if someone else has it."""
    holder = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    try:
        holder.bind(f"\0t09_sim-{hashlib.sha256(name.encode()).hexdigest()[:32]}")
    except OSError:
        holder.close()
        return None
    return holder


@contextmanager
def leased_domain() -> Iterator[int]:
    """A ROS domain that no other run of ours has, and on which no node of this host listens."""
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        if str(domain) != os.environ.get("ROS_DOMAIN_ID") and (
            lease := try_lease(f"domain {domain}")
        ):
            with lease:
                if _is_quiet(domain):
                    yield domain
                    return
    raise T09Error(
        f"all ROS domains from {_DOMAINS[0]} to {_DOMAINS[-1]} are in use; use fewer workers"
    )


def require_free_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, None)[0][0]).close()
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(f"cannot listen on {host}:{port}: {cause}") from error


def _is_quiet(domain: int) -> bool:
    first_port = 7400 + 250 * domain  # RTPS gives each domain 250 ports
    table = Path("/proc/net/udp").read_text().splitlines()[1:]
    ports = (int(row.split()[1].partition(":")[2], 16) for row in table)
    return not any(first_port <= port < first_port + 250 for port in ports)
