"""A baseline from `spvctl report` hides the faults of its report, and no others."""

import json
import os

from faulty_shader import LOCAL, NAN, OVERRUN, RACE, SOURCE, build, last_report, line_of, spvctl
from harness import main, skip_on_old_lavapipe

RED = 9
READ = "value = table[word] + max(word, 1); // local"
MOVED = SOURCE.replace("void main()", "// Three\n// more\n// lines.\nvoid main()").replace(
    READ, "value=table[ word ]  + max(word,1);   // checked\n    value += 2;"
)


def more(code):
    return SOURCE.replace("// more", code)


def make_baseline(box, scenario, *options):
    outcome = skip_on_old_lavapipe(box.run(scenario, *options, env={}))
    assert outcome.reports, outcome
    rules = spvctl(box, "report", last_report(box), "--format", "suppressions").stdout
    (box.folder / "baseline").write_text(rules)
    return [line for line in rules.splitlines() if not line.startswith("#")]


def gate(box, scenario, *options, status=0):
    options = ("--suppress", "baseline", "--error-exitcode", str(RED), *options)
    return box.run(scenario, *options, env={}, status=status)


def expect_green(box, scenario, *options):
    outcome = gate(box, scenario, *options).expect(None)
    assert outcome.summary["suppressed"] > 0 and "matched nothing" not in outcome.stderr, outcome


def unmatched_lines(outcome):
    said = [line for line in outcome.stderr.splitlines() if "this rule matched nothing" in line]
    return [int(line.split(":")[2]) for line in said]


def test_it_survives_moved_lines_and_another_build(box):
    faults = f"{LOCAL} {OVERRUN} {NAN}"
    rules = make_baseline(box, f"{build(box)} {faults}", "--passes", "default,nan")
    assert len(rules) == 3, rules
    for source, flag in [(SOURCE, "-g"), (MOVED, "-g"), (MOVED, "-g --target-env vulkan1.2")]:
        scenario = f"{build(box, source, flag)} 0 5 1 9999 {NAN}"
        expect_green(box, scenario, "--passes", "default,nan")
    assert make_baseline(box, scenario, "--passes", "default,nan") == rules


def test_a_new_fault_turns_the_gate_red(box):
    make_baseline(box, f"{build(box)} {LOCAL}")
    gate(box, f"{build(box)} {LOCAL} {OVERRUN}", status=RED).expect(None, {"kind": "buffer-bounds"})
    source = more("if (choice == 4) value = table[word + 1]; // new")
    new = {"line": line_of("new", source)}
    gate(box, f"{build(box, source)} 4 9", status=RED).expect(None, new)
    gate(box, f"{build(box, name='other.comp')} {LOCAL}", status=RED)


def test_a_copy_of_a_known_line_is_new_even_in_another_process(box):
    make_baseline(box, f"{build(box)} {LOCAL}")
    scenario = build(box, more(f"if (choice == 4)\n{READ}"))
    gate(box, f"{scenario} {LOCAL} 4 9", status=RED).expect(None, {"kind": "local-bounds"})
    both = f"layer-app {scenario} {LOCAL}; layer-app {scenario} 4 9"
    outcome = box.spvctl_run("--suppress", "baseline", "--error-exitcode=9", "--", "sh", "-c", both)
    assert outcome.status == RED, outcome
    assert make_baseline(box, f"{scenario} {LOCAL} 4 9")[0].endswith(" places=2")
    expect_green(box, f"{scenario} 4 9 {LOCAL}")


def test_a_module_with_names_but_no_lines(box):
    make_baseline(box, f"{build(box, flag='')} {LOCAL} {OVERRUN}")
    expect_green(box, f"{build(box, MOVED, '')} {LOCAL} {OVERRUN}")
    scenario = build(box, more("if (choice == 4) value = table[word + 1];"), "")
    gate(box, f"{scenario} {LOCAL} 4 9", status=RED).expect(None, {"path": "table[10]"})


def test_a_stripped_module_is_known_by_its_hash(box):
    scenario = build(box, more("if (choice == 4) value = table[word + 1];"), "-g0")
    make_baseline(box, f"{scenario} {LOCAL}")
    expect_green(box, f"{scenario} {LOCAL}", "--passes", "local")
    gate(box, f"{scenario} 4 9", status=RED)
    assert unmatched_lines(gate(box, f"{build(box, MOVED, '-g0')} {LOCAL}", status=RED)) == [2]


def test_a_race_is_known_by_both_its_lines(box):
    (rule,) = make_baseline(box, f"{build(box)} {RACE}", "--passes", "race")
    expect_green(box, f"{build(box, MOVED)} {RACE}", "--passes", "race")
    rival = SOURCE.replace("tile[me] = word + me;", "tile[me] = word * me;")
    gate(box, f"{build(box, rival)} {RACE}", "--passes", "race", status=RED)

    words = dict(word.split("=", 1) for word in rule.split())
    mirrored = f"kind=data-race source={words['other_source']} other_source={words['source']}\n"
    (box.folder / "baseline").write_text(mirrored)
    expect_green(box, f"{build(box)} {RACE}", "--passes", "race")


def test_faults_of_commands(box):
    hazard = ("--passes", "hazard")
    assert len(make_baseline(box, "steps write:1 read:1 fill:2 copy:2:3", *hazard)) == 2
    expect_green(box, "steps write:6 fill:2 copy:2:3 write:1 read:1", *hazard)
    new = {"what": "write-after-write"}
    gate(box, "steps fill:2 copy:3:2", *hazard, status=RED).expect(None, new)


def test_a_warning_does_not_excuse_an_error(box):
    scenario = "robust-device"
    (rule,) = make_baseline(box, scenario)
    assert "severity=warning" in rule
    expect_green(box, scenario)
    gate(box, scenario, "--robust-faults", status=RED)
    make_baseline(box, scenario, "--robust-faults")
    expect_green(box, scenario, "--robust-faults")


def test_odd_names_and_lines(box):
    odd = 'value = table[word] /* "é" \udcff \u201c [*?] \\ # */' + " + 1" * 300 + ";"
    scenario = build(box, SOURCE.replace(READ, odd), name="my shaders/[a], b*'s;.comp")
    make_baseline(box, f"{scenario} {LOCAL}")
    expect_green(box, f"{scenario} {LOCAL}")


def test_another_checkout(box):
    make_baseline(box, f"{build(box, name=str(box.folder / 'shaders/a.comp'))} {LOCAL}")
    expect_green(box, f"{build(box, name=str(box.folder / 'ci/shaders/a.comp'))} {LOCAL}")
    gate(box, f"{build(box, name=str(box.folder / 'ci/a.comp'))} {LOCAL}", status=RED)


def test_rules_that_no_process_matched_are_named(box):
    scenario = build(box)
    rules = "kind=local-bounds\n# none\nkind=texel-bounds\nkind=buffer-bounds\npipeline=sky\n"
    (box.folder / "rules").write_text(rules)
    killed = scenario.replace("lines", "lines-then-killed", 1)
    both = f"layer-app {killed} {OVERRUN}; layer-app {scenario} {LOCAL}"
    outcome = box.spvctl_run("--suppress", "rules", "--error-exitcode=9", "--", "sh", "-c", both)
    assert (outcome.status, unmatched_lines(outcome)) == (0, [3, 5]), outcome
    assert "rules:3: this rule matched nothing: kind=texel-bounds\n" in outcome.stderr
    assert unmatched_lines(box.spvctl_run("--suppress", "rules", "--", "true")) == []
    assert list(box.folder.glob("spvd-run-*")) == []


def test_mistakes_in_the_new_fields(box):
    for rule, complaint in [
        ("places=1", "names no field"),
        ("line=1 places=0", "'places=0' is not a number from 1"),
        ("line=1 places=1 places=2", "second time"),
        ("severity=fatal", "matches no severity"),
        ("word=0x10", "matches no number"),
        ("path=a[]", "needs \\[]"),
        ("kind=buffer-bounds resource=lights", "needs a kind that is found in commands"),
    ]:
        (box.folder / "rules").write_text(rule)
        outcome = box.spvctl_run("--suppress", "rules", "--", "true")
        assert outcome.status == 2 and complaint in outcome.stderr, outcome


def test_what_no_rule_can_hide_is_said(box):
    lost = {"kind": "dropped", "count": 3, "severity": "error"}
    summary = {"kind": "summary", "lost_faults": 3, "suppressed": 1}
    (box.folder / "lost").write_text(f"{json.dumps(lost)}\n{json.dumps(summary)}\n")
    done = spvctl(box, "report", "lost", "--format", "suppressions")
    assert all(line.startswith("#") for line in done.stdout.splitlines()), done
    assert "# No rule can hide this: error: 3 records did not fit" in done.stdout
    assert "no rule can hide" in done.stderr and "keep its rules too" in done.stderr, done


def test_a_large_baseline(box):
    """To try each rule on each fault would take minutes."""
    scenario = f"{build(box)} {LOCAL}"
    fault, summary = box.run(scenario, env={}).records
    others = [{**fault, "line": 100 + n, "source": f"x = table[{n}];"} for n in range(20000)]
    (box.folder / "many").write_text(
        "".join(json.dumps(r) + "\n" for r in [fault, *others, summary])
    )
    start = os.times().children_user
    rules = spvctl(box, "report", "many", "--format", "suppressions").stdout
    assert os.times().children_user - start < 20
    (box.folder / "baseline").write_text(rules)
    outcome = gate(box, scenario).expect(None)
    assert len(unmatched_lines(outcome)) == 20 and "20000 rules matched nothing" in outcome.stderr
    assert len(outcome.stderr.splitlines()[-1].split()) == 20000 - 20


main(globals())
