"""spvctl run, the environment, and the daemon's part."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import USUAL_FAULT, USUAL_RESULTS, main, skip
from processes import is_running, wait_until

ENABLE = {"SPVD_ENABLE": "1"}
NOTICE = "the program runs on with its own shaders"


def test_exit_status(box):
    gate = ("--error-exitcode", "9", "--")
    assert box.spvctl_run(*gate, "sh", "-c", "exit 7").status == 7
    assert box.spvctl_run(*gate, "sh", "-c", "layer-app plain; layer-app clean").status == 9
    assert box.spvctl_run("--", "no-such-program").status == 127
    assert box.spvctl_run("--", str(box.folder)).status == 126
    assert not list(box.folder.glob("spvd-run-*"))


def test_a_program_without_vulkan_is_pointed_out(box):
    outcome = box.spvctl_run("echo", "--passes")
    assert outcome.stdout == "--passes\n"
    assert "nothing was checked" in outcome.stderr


def test_wrong_calls(box):
    for options, status, complaint in [
        (["--passes", "index,bonds"], 2, "bonds"),
        (["--error-exitcode", "256"], 2, "a number from 0 to 255"),
        (["--timeout-ms", "-1"], 2, "--timeout-ms: '-1' is not a number"),
        (["--colour"], 2, "--colour"),
        (["--suppress", "absent"], 2, "cannot read"),
        (["--coverage", "."], 1, "Is a directory"),
        (["--report", "absent/report"], 1, "cannot write"),
    ]:
        outcome = box.spvctl_run(*options, "--", "echo", "ran")
        assert (outcome.status, outcome.stdout) == (status, ""), outcome
        assert complaint in outcome.stderr, outcome
    assert box.spvctl_run().status == 2


def test_a_report_file_serves_every_process(box):
    (box.folder / "all").write_text('{"kind":"printf","text":"stale"}\n')
    box.spvctl_run("--report", "all", "--", "sh", "-c", "cd /; layer-app plain; layer-app clean")
    kinds = [json.loads(line)["kind"] for line in (box.folder / "all").read_text().splitlines()]
    assert kinds == ["buffer-bounds", "summary", "summary"]


def test_a_signal_reaches_the_program(box):
    running = box.start(["spvctl", "run", "--", "sh", "-c", "echo up; exec sleep 100"])
    running.wait_for_line("up")
    running.process.terminate()
    assert running.finish().status == 128 + signal.SIGTERM


def test_the_environment_alone(box):
    assert box.start(["layer-app", "clean"]).finish().stderr == ""
    env = {**ENABLE, "SPVD_ERROR_EXITCODE": "9", "SPVD_PASSES": "index,bounds"}
    outcome = box.start(["layer-app", "plain"], env).finish().expect(USUAL_RESULTS, USUAL_FAULT)
    assert (outcome.status, outcome.summary["faults"]) == (9, 1)


def test_it_starts_a_daemon(box):
    box.stop_daemon()
    try:
        box.run("plain", env={}).expect(USUAL_RESULTS, USUAL_FAULT)
    finally:
        subprocess.run(["spvctl", "stop"], capture_output=True)


def test_the_daemon_is_not_idle_while_the_program_lives(box):
    box.stop_daemon()
    script = "spvctl stats --json >stats; sleep 1.5; layer-app plain"
    outcome = box.spvctl_run("sh", "-c", script, env={"SPVD_IDLE_EXIT": "1"})
    outcome.expect(USUAL_RESULTS, USUAL_FAULT)
    pid = json.loads((box.folder / "stats").read_text())["pid"]
    wait_until(lambda: not is_running(pid), "the daemon has gone")
    assert "stopping: idle" in (box.folder / "socket.log").read_text()


def test_absent_daemon(box):
    box.stop_daemon()
    outcome = box.start(["layer-app", "immutable-samplers"], ENABLE).finish().expect([42, 42])
    assert outcome.stderr.count(NOTICE) == 1
    assert (outcome.summary["instrumented"], outcome.summary["unchecked"]) == (0, 2)


def lose_daemon_midway(box, lose, **env):
    box.run("clean", env={})  # so that the first shader needs no job, however busy the machine
    running = box.start(["layer-app", "paused"], {**ENABLE, **env})
    running.wait_for_line("paused")
    lose()
    start = time.monotonic()
    outcome = running.finish("\n").expect([*USUAL_RESULTS, 101], USUAL_FAULT)
    assert outcome.stderr.count(NOTICE) == 1
    assert (outcome.summary["instrumented"], outcome.summary["unchecked"]) == (1, 2)
    return time.monotonic() - start


def test_dead_daemon(box):
    lose_daemon_midway(box, lambda: box.stop_daemon(signal.SIGKILL))


def test_slow_daemon(box):
    seconds = lose_daemon_midway(
        box, lambda: box.daemon.send_signal(signal.SIGSTOP), SPVD_TIMEOUT_MS="5000"
    )
    assert seconds >= 5


def test_programs_at_once_share_results(box):
    programs = [box.start(["spvctl", "run", "--", "layer-app", "draw"]) for _ in range(2)]
    assert [program.finish().summary["instrumented"] for program in programs] == [2, 2]
    assert box.stats()["jobs"] == 2


def test_a_second_run_makes_nothing_new(box):
    cache = box.folder / "driver"
    env = {
        "MESA_SHADER_CACHE_DISABLE": "false",
        "MESA_SHADER_CACHE_DIR": str(cache),
        "__GL_SHADER_DISK_CACHE_PATH": str(cache),
    }

    def run_and_measure():
        assert box.run("draw", "--passes", "bounds", env=env).summary["instrumented"] == 2
        return {path: path.stat().st_size for path in cache.rglob("*") if path.is_file()}

    cache.mkdir()
    first = run_and_measure()
    box.stop_daemon()
    box.start_daemon()
    assert run_and_measure() == first
    assert box.stats()["jobs"] == 0
    if len(first) < 2:
        skip("the driver keeps no shader cache")


def test_only_the_entry_point_is_exported(box):
    library = Path(shutil.which("spvctl")).parent.parent / "lib/libVkLayer_spvd.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    assert symbols.split()[2::3] == ["vkNegotiateLoaderLayerInterfaceVersion"]


main(globals())
