"""Ctrl-C waits for a write, and for no other thread."""

import subprocess
import sys

COMMAND = """
import asyncio, os, signal, threading, time
from fanfold.cli import main
from fanfold.cli.commands import runs
from fanfold.runtime.workers.loop import to_the_end

def never_ends():
    os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()

def write():
    time.sleep(1)
    print("written")

async def run(args):
    await asyncio.gather(to_the_end(write), asyncio.to_thread(never_ends))

runs.run = run
raise SystemExit(main.main(["runs"]))
"""


def test_ctrl_c_abandons_a_thread_that_never_ends_but_lets_a_write_finish():
    done = subprocess.run([sys.executable, "-c", COMMAND], capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, "written\n", "")
