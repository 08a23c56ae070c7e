"""A node that is asked to stop does so, or says why it had to be ended."""

import sys

from support.processes import run


def test_a_signal_at_the_end_of_an_idle_wait_does_not_hang_the_simulator():
    # On a busy machine, the handler that notes a stop can outlast the wait that it interrupts.
    program = """
import faulthandler, signal, time
from t09_sim.ros.simulator.command_servers import JobQueue
faulthandler.dump_traceback_later(20, exit=True)
signal.signal(signal.SIGALRM, lambda *_: time.sleep(0.5))
signal.setitimer(signal.ITIMER_REAL, 0.2)
print(JobQueue().run_next(0.5))
"""
    assert run([sys.executable, "-c", program]).stdout == "False\n"


def test_a_process_that_does_not_stop_says_where_it_was():
    program = """
import signal, time
from t09_sim.common import lifetime
def stuck_here():
    time.sleep(60)
lifetime._GRACE = 0.5
stop = lifetime.StopRequest()
signal.raise_signal(signal.SIGINT)
stuck_here()
"""
    printed = run([sys.executable, "-c", program], 1).stderr
    assert "had not stopped 0.5 s after it was asked to" in printed
    assert "in stuck_here" in printed


def test_a_program_that_crashes_leaves_the_signal_in_its_log():
    owned = [sys.executable, "-m", "t09_sim.common.run_owned", "sh", "-c", "kill -SEGV $$"]
    assert "stopped by signal 11 (Segmentation fault)" in run(owned, 139).stderr
