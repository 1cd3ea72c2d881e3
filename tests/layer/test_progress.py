"""`spvctl run` tells a terminal, and nothing else, why a first start takes long."""

import os
import pty
import select
import signal
import subprocess
import time

from harness import TIMEOUT_SECONDS, main

LINE = b"spvd: compiling shaders, which later runs find in the cache: 1 done"
# Longer than run takes to say it.
LONG_SECONDS = 3


def start_paused(stderr):
    """The program has made one shader, and makes another after a line of input."""
    command = ["spvctl", "run", "--timeout-ms=3600000", "--", "layer-app"]
    command += ["mesh", "paused", "second-shader"]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, bufsize=0
    )
    assert process.stdout.readline() == b"paused\n"
    return process


def read_until(terminal, wanted):
    text = b""
    while wanted not in text and select.select([terminal], [], [], TIMEOUT_SECONDS / 2)[0]:
        text += os.read(terminal, 4096)
    return text


def test_on_a_terminal_while_the_daemon_is_slow(box):
    terminal, stderr = pty.openpty()
    process = start_paused(stderr)
    box.daemon.send_signal(signal.SIGSTOP)
    process.stdin.write(b"\n")
    text = read_until(terminal, LINE)
    box.daemon.send_signal(signal.SIGCONT)
    process.communicate()
    assert LINE in text and process.returncode == 0, text
    assert b"2 of 2 shaders" in read_until(terminal, b"2 of 2 shaders")


def test_not_in_a_pipe(box):
    process = start_paused(subprocess.PIPE)
    box.daemon.send_signal(signal.SIGSTOP)
    process.stdin.write(b"\n")
    time.sleep(LONG_SECONDS)
    box.daemon.send_signal(signal.SIGCONT)
    text = process.communicate()[1]
    assert b"2 of 2 shaders" in text and b"compiling" not in text, text


def test_not_while_the_program_is_slow_by_itself(box):
    """The first run fills the cache. What a slow machine says of its start is thrown away."""
    start_paused(subprocess.DEVNULL).communicate(b"\n")
    terminal, stderr = pty.openpty()
    process = start_paused(stderr)
    while select.select([terminal], [], [], 0.5)[0]:
        os.read(terminal, 4096)
    has_spoken = select.select([terminal], [], [], LONG_SECONDS)[0]
    process.communicate(b"\n")
    assert b"2 of 2 shaders" in read_until(terminal, b"2 of 2 shaders") and not has_spoken


main(globals())
