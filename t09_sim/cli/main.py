"""The entry point. A command's module is imported only when it runs, so that `t09` starts fast."""

import argparse
import importlib
import signal
import sys
from typing import NoReturn

import t09_sim
from t09_sim.common.errors import InputError, describe_unknown, exit_at_once, report_errors
from t09_sim.provision.variables import check_folders, check_graphics

# name: (needs ROS, summary). Each is a module of this package with add_arguments and run.
COMMANDS = {
    "demo": (True, "run and score one episode"),
    "launch": (True, "run a launch file, as `ros2 launch` does"),
    "exec": (True, "run any program inside the ROS environment"),
    "env": (False, "print the lines that set a shell up: source <(t09 env)"),
    "send": (False, "send one command to a running simulator"),
    "run": (False, "run a list of commands in one process, without ROS"),
    "eval": (False, "run and score many episodes, and write a report"),
    "tasks": (False, "list the built-in tasks"),
    "replay": (False, "simulate a stored episode again, and say whether it repeats"),
    "audit": (False, "check that a stored run's files are whole and its scores right"),
    "video": (False, "render a stored run's videos"),
    "report": (False, "write a stored run's HTML page"),
    "compare": (False, "set evaluations side by side, and say whether they really differ"),
    "view": (False, "show a stored run in 3D, in the browser"),
    "export": (False, "write stored episodes as a LeRobot dataset"),
    "demonstrate": (False, "run the solvers of some tasks, and write that as a dataset"),
    "live": (True, "start an episode for an agent that reads and writes files"),
    "mcp": (True, "offer the robot to a language model, as an MCP server"),
    "access": (False, "check, as an agent's user, what that agent can read"),
    "bench": (True, "measure speed, idle CPU and memory"),
    "check": (False, "check that a seed starts fairly, or that a walking policy works"),
    "doctor": (False, "check this machine and its environment"),
    "assets": (False, "list or fetch the third-party files"),
    "test": (True, "run the checks and tests of a checkout"),
}
_DRAWING = (
    "demo",
    "run",
    "eval",
    "video",
    "view",
    "export",
    "demonstrate",
    "live",
    "bench",
    "check",
)


class Parser(argparse.ArgumentParser):
    """Reports bad arguments as any other bad input is reported."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main() -> NoReturn:
    # SIGTERM cleans up as Ctrl-C does. A shell's background job starts with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    exit_at_once(report_errors(lambda: _dispatch(sys.argv[1:])))


def _dispatch(words: list[str]) -> int | None:
    if not words or words[0] in ("-h", "--help", "help"):
        print("usage: t09 COMMAND [ARGUMENT ...]\n")
        print(*(f"  {name:12} {summary}" for name, (_, summary) in COMMANDS.items()), sep="\n")
        print("\n`t09 COMMAND --help` lists a command's arguments.")
        return 0 if words else 2
    if words[0] == "--version":
        print(t09_sim.__version__)
        return 0
    if words[0] not in COMMANDS:
        raise InputError(describe_unknown("command", words[0], COMMANDS))
    needs_ros, summary = COMMANDS[words[0]]
    if not {"-h", "--help"} & set(words):
        check_folders()
        if words[0] in _DRAWING:  # before MuJoCo is imported, which reads the same variables
            check_graphics()
    command = importlib.import_module(f"t09_sim.cli.{words[0]}")
    parser = Parser(prog=f"t09 {words[0]}", description=summary, allow_abbrev=False)
    command.add_arguments(parser)
    arguments = parser.parse_args(words[1:])
    if needs_ros:
        from t09_sim.cli.restart import enter_ros

        enter_ros(checked=words[0] != "exec")  # the program may be there to find the fault
    from t09_sim.common.capacity import keep_freed_memory
    from t09_sim.common.lifetime import follow_owner  # ./t09 prints help before psutil is there

    follow_owner()
    keep_freed_memory()
    return command.run(arguments)
