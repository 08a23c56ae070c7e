#!/usr/bin/env bash
# Runs a file agent as another user, who can see neither the results nor the simulator's processes.
# The evaluation has to run as root, with its output below a folder of mode 700:
#
#   t09 eval --interface files --out /srv/private/run \
#     --agent "examples/run_unprivileged.sh nobody /srv/private my-agent --its-flags"
#
# With T09_AGENT_NETWORK=1 the agent keeps the host's network, which a hosted model needs. It can
# then reach DDS on loopback too, unless a firewall rule for its user blocks UDP ports 7400-32767.
set -euo pipefail
user=$1 private=$2
shift 2

chown -R "$user" "$PWD" # the fresh working folder, with the live folder in it
network=(--net)
[[ ${T09_AGENT_NETWORK:-} != 1 ]] || network=()

# Status 75 makes the episode an error: a run that failed the check must not count as a score.
exec unshare "${network[@]}" --pid --kill-child --mount-proc \
  setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups --no-new-privs \
  env -u PYTHONPATH -u LD_LIBRARY_PATH PATH=/usr/local/bin:/usr/bin:/bin HOME="$PWD" \
  sh -c 'python3 file_agent.py access live "$0" || exit 75; "$@"' "$private" "$@"
