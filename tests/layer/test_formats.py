"""`spvctl report` as text and as SARIF, the files that it reads, and a report's module."""

import json
import re
import subprocess

from faulty_shader import LOCAL, NAN, OVERRUN, RACE, SOURCE, build, last_report, line_of, spvctl
from harness import main, skip_on_old_lavapipe

FRAMES = [
    {"object": "/game", "address": "0x10", "function": "draw", "file": "src/a.c", "line": 12},
    {"object": "/lib/libengine.so", "address": "0x1234"},
]
STACKS = [{"what": "recorded", "frames": FRAMES}, {"what": "destroyed", "frames": FRAMES[1:]}]


def write(box, *records, name="made"):
    (box.folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def text(box, *files):
    return spvctl(box, "report", *files).stdout


def sarif(box, *arguments):
    log = json.loads(spvctl(box, "report", "--format", "sarif", *arguments).stdout)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return run


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_a_fault_reads_as_the_run_printed_it(box):
    for scenario, passes in [
        (f"{build(box)} {LOCAL} {OVERRUN} 1 2000000000 {NAN} {RACE}", "all"),
        ("lines layer-lines.comp 1 7 2 0", "image,arith"),
        ("named", "default"),
        ("address-freed", "default"),
        ("steps write:1 read:1 fill:2 copy:2:3", "hazard"),
        ("arguments begin draw:2:1:7 end", "draw"),
    ]:
        outcome = box.run(scenario, "--passes", passes, env={})
        printed, read = (
            re.sub(r"; \d+ times in all", "", each)
            for each in (outcome.stderr, text(box, last_report(box)))
        )
        causes = re.findall(r"^(\S.*\n(?:  .*\n)*?)  this cause", read, re.MULTILINE)
        assert len(causes) == len(outcome.reports), (outcome, read)
        assert all(cause in printed for cause in causes), (outcome, read)


def test_causes_are_counted_over_files_with_errors_first(box):
    scenario = build(box)
    box.run("bad-formats", env={})
    box.run(f"{scenario} {OVERRUN} {LOCAL} {OVERRUN}", env={})
    box.run(f"{scenario} {OVERRUN}", "--skip", "nothing", env={})
    box.run("named-clean", "--skip", "compute", env={})
    whole = text(box, *sorted(box.folder.glob("report-*")))
    assert re.findall(r"^(\S+):(\d+): (\w+):", whole, re.MULTILINE) == [
        ("faulty.comp", str(line_of("local")), "error"),
        ("faulty.comp", str(line_of("overrun")), "error"),
        ("layer-formats.comp", "8", "warning"),
        ("layer-formats.comp", "9", "warning"),
    ], whole
    assert "  this cause: 2 faults, 9 times\n" in whole
    assert re.search(r"^ +1 +2 +9  error +buffer-bounds$", whole, re.MULTILINE), whole
    assert re.search(r"^unchecked: 1 shader: .*--skip", whole, re.MULTILINE), whole
    assert whole.splitlines()[-1].startswith(
        "3 errors and 2 warnings, from 4 causes; 4 processes, 3 of 4 shaders instrumented"
    )
    assert whole.endswith(", 1 printf message\n")


def test_stacks_instructions_and_newer_records(box):
    fault, summary = box.run("lines layer-lines.comp.stripped 0 9", env={}).records
    more = {"commands": 7, "proved": 2, "sampled_out": 1}
    name = write(
        box,
        {**fault, "stacks": STACKS, "instructions": ["> %5 = OpLoad \x1b[2J"], "resource": "a"},
        {**fault, "resource": "b"},
        {"kind": "yet-to-come", "text": "it broke", "severity": "error", "action": "vkCmdDraw #1"},
        {**summary, **more},
    )
    whole = text(box, name)
    for part in [
        "  instructions:\n  > %5 = OpLoad \\x1b[2J\n",
        "  the command was recorded at:\n    draw src/a.c:12\n    /lib/libengine.so+0x1234\n",
        "  the resource was destroyed at:\n",
        "  also resource: b\n",
        "error: it broke [yet-to-come]\n  action: vkCmdDraw #1\n",
        ", 7 commands, 2 proved, 1 sampled out\n",
    ]:
        assert part in whole, (part, whole)
    stripped, newer = sarif(box, name)["results"]
    assert place(stripped["locations"][0]) == ("src/a.c", 12)
    assert [len(stack["frames"]) for stack in stripped["stacks"]] == [2, 1]
    assert place(newer["locations"][0]) == (name, 3)


def test_files_as_people_save_them(box):
    box.run(f"{build(box)} {LOCAL} {OVERRUN}", env={})
    plain = last_report(box).read_text()
    records = [json.loads(line) for line in plain.splitlines()]
    wanted = text(box, last_report(box))
    for saved in [
        plain.replace("\n", "\r\n"),
        plain.replace("\n", "\r"),
        "\ufeff" + plain.replace("\n", "\n\ufeff", 1),
        plain.rstrip(),
        "\n" + plain.replace("\n", " \n\n"),
        "".join(json.dumps(record, indent=2) for record in records),
        json.dumps(records),
    ]:
        (box.folder / "saved").write_text(saved, newline="")
        done = spvctl(box, "report", "saved")
        assert (done.stdout, done.stderr) == (wanted, ""), saved
    piped = subprocess.check_output(["spvctl", "report", "-"], input=plain, text=True)
    assert piped == wanted


def test_a_file_that_ends_early(box):
    box.run(f"{build(box)} {LOCAL}", env={})
    plain = last_report(box).read_text()
    for saved in [plain[:-2], plain[:-60], plain[:-60] + "\r\n", plain.split("mmary")[0] + "\n"]:
        (box.folder / "cut").write_text(saved)
        done = spvctl(box, "report", "cut")
        assert "1 error and 0 warnings" in done.stdout, done
        for said in (done.stdout, done.stderr):
            assert "cut:2: the last record is cut off" in said, done
            assert "lacks the summary of 1 process" in said, done
    assert "is empty: no process was checked" in spvctl(box, "report", write(box)).stderr
    assert not sarif(box, write(box))["invocations"][0]["executionSuccessful"]


def test_what_is_no_report_is_refused(box):
    good = '{"kind":"summary"}\n'
    for saved, complaint in [
        (good + '{"kind":"summ\n' + good, "bad:2: this is not JSON"),
        (good + '{"kind":"summary",}\n', "bad:2: this is not JSON"),
        (good + "spvd: 1 fault\n", "bad:2: this is not a record"),
        ('{"name":"spvd"}', "bad:1: this is not a record"),
        ('{"kind":"Deployment"}', "bad:1: 'Deployment' is no kind of record"),
        ('{"kind":"arithmetic","line":"3"}', "bad:1: line must be a whole number"),
        ('{"kind":"local-bounds","limit":null}', "bad:1: limit must be a whole number"),
        ('{"kind":"arithmetic","stage":"Compute"}', "bad:1: 'Compute' is no stage"),
        ('{"kind":"arithmetic","severity":"Error"}', "bad:1: severity must be"),
        (good.encode("utf-16"), "bad:1: this is not UTF-8"),
        (good.encode("utf-16-le"), "bad:1: this is not UTF-8"),
    ]:
        (box.folder / "bad").write_bytes(saved if type(saved) is bytes else saved.encode())
        done = spvctl(box, "report", "bad", "--format", "suppressions", status=1)
        assert complaint in done.stderr and done.stdout == "", done
    assert "cannot read absent" in spvctl(box, "report", "absent", status=1).stderr
    assert "Is a directory" in spvctl(box, "report", ".", status=1).stderr
    assert "'pdf' is not text" in spvctl(box, "report", "bad", "--format=pdf", status=2).stderr


def test_sarif_points_at_the_lines(box):
    def results(source):
        scenario = build(box, source, name="my shaders/a.comp")
        box.run(f"{scenario} {OVERRUN} {NAN}", "--passes", "bounds,nan", env={})
        return sarif(box, last_report(box), "--source-dir", "game/build/..")["results"]

    uri = "game/my%20shaders/a.comp"
    overrun, nan = results(SOURCE)
    assert (overrun["ruleId"], overrun["level"]) == ("buffer-bounds", "error")
    assert overrun["occurrenceCount"] == 3
    assert overrun["message"]["text"].startswith(
        "write to `results[100000]` is out of bounds\nset 0, binding 0: 4 bytes at offset 400000"
    )
    assert place(overrun["locations"][0]) == (uri, line_of("overrun"))
    assert place(nan["locations"][0]) == (uri, line_of("made"))
    assert place(nan["relatedLocations"][0]) == (uri, line_of("out"))
    before = [each["partialFingerprints"] for each in (overrun, nan)]
    moved = results(SOURCE.replace("void main", "\n\nvoid main"))
    assert [each["partialFingerprints"] for each in moved] == before and before[0] != before[1]


def test_sarif_names_and_text(box):
    fault, summary = box.run("plain", env={}).records
    files = [box.folder / "a/b.comp", "/elsewhere/c.comp", "C:\\game\\d.comp", "./é:f.comp"]
    faults = [{**fault, "file": str(file), "resource": "{0} [a](http://b)"} for file in files]
    reasons = [{"accesses": 1, "reason": "too large"}]
    run = sarif(box, write(box, *faults, {**summary, "reasons": reasons}))
    assert {place(result["locations"][0])[0] for result in run["results"]} == {
        "a/b.comp",
        "file:///elsewhere/c.comp",
        "file:///C:/game/d.comp",
        "%C3%A9%3Af.comp",
    }
    assert "resource: {{0}} [a] (http://b)" in run["results"][0]["message"]["text"]
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert notification["message"]["text"] == "unchecked: 1 access: too large"


def test_sarif_has_both_commands_of_a_missing_barrier(box):
    outcome = box.run("steps write:1 read:1", "--passes", "hazard", env={})
    (fault,) = skip_on_old_lavapipe(outcome).reports
    (result,) = sarif(box, last_report(box))["results"]
    assert "{}:{}".format(*place(result["relatedLocations"][0])) == fault["other_location"]
    assert f"fix: {fault['fix']}" in result["message"]["text"]


def test_show_prints_and_saves_the_module_of_a_report(box):
    (fault,) = box.run(f"{build(box, flag='-g0')} {LOCAL}", env={}).reports
    box.run("plain", env={})
    entries = spvctl(box, "ls").stdout.count("\n")
    for name in (fault["hash"], fault["shader"].upper()):
        listing = spvctl(box, "show", name, "--disassemble", "--module", "saved.spv").stdout
        assert re.search(rf"= {fault['opcode']} .* ; word {fault['word']}$", listing, re.MULTILINE)
        assert (box.folder / "saved.spv").read_bytes() == (box.folder / "faulty.spv").read_bytes()
        (box.folder / "saved.spv").unlink()
    subprocess.run(["spirv-as", "-", "-o", "/dev/null"], input=listing, text=True, check=True)
    assert (
        json.loads(spvctl(box, "show", fault["shader"], "--json").stdout)["hash"] == fault["hash"]
    )
    assert spvctl(box, "ls").stdout.count("\n") == entries
    assert "none has that hash" in spvctl(box, "show", "0123456789abcdef", status=1).stderr


main(globals())
