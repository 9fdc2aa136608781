"""Each runs in a process of its own, since a thread that has given way cannot take that back."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)

_PROGRAM = """
import json, os, subprocess, sys
from kinesic.agents.cores import GivingWay, keep_to_one_core, use_any_core

def state(process=0):
    nicer = os.getpriority(os.PRIO_PROCESS, process) - niceness
    return len(os.sched_getaffinity(process)), os.sched_getscheduler(process), nicer

niceness, thread = os.nice(0), GivingWay("patient", 3)
states = [thread.submit(state).result()]
keep_to_one_core(1, int(sys.argv[1]))
states += [state(), thread.submit(state).result(), thread.submit(state).result()]
with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as helper:
    use_any_core(helper.pid, in_spare_time=True)
    print(json.dumps([*states, state(helper.pid)]))
"""


def states(workers):
    done = subprocess.run([sys.executable, "-c", _PROGRAM, str(workers)], capture_output=True)
    assert done.returncode == 0, done.stderr
    return [tuple(state) for state in json.loads(done.stdout)]


def test_a_worker_keeps_to_its_core_where_frames_give_way_and_its_helper_goes_anywhere():
    cores = len(os.sched_getaffinity(0))
    before, loop, patient, again, helper = states(cores)
    assert (before, loop) == ((cores, os.SCHED_OTHER, 0), (1, os.SCHED_OTHER, 0))
    assert patient == again == (1, os.SCHED_BATCH, 3)
    assert helper == (cores, os.SCHED_IDLE, 0)


def test_nothing_changes_unless_each_core_has_one_worker():
    cores = len(os.sched_getaffinity(0))
    assert set(states(cores + 1)) == {(cores, os.SCHED_OTHER, 0)}
