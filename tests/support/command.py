"""The installed command, in a process of its own."""

import subprocess
import sys
import time

FANFOLD = [sys.executable, "-m", "fanfold.cli"]


def fanfold(*arguments, stdin="", **options):
    command = [*FANFOLD, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=240, **options)


def start_fanfold(*arguments, **options):
    command = [*FANFOLD, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
