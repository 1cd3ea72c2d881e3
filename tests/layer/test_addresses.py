"""Buffers that come and go around work that reaches them by address."""

from harness import main


def test_frames_in_flight(box):
    outcome = box.run("in-flight 200 999", "--error-exitcode", "9", env={}).expect([])
    assert outcome.lines("frame") == [], outcome


def test_one_bad_frame_among_those_in_flight(box):
    outcome = box.run("in-flight 12 5").expect([], {"kind": "address-range"})
    assert outcome.lines("frame") == ["frame 5 has 1024 wrong sums"], outcome
    assert outcome.reports[0]["nearest_buffer"].startswith("freed too soon (freed, 64 bytes")


def test_overlapping_buffers(box):
    for seed in (1, 2, 3):
        outcome = box.run(f"overlapping {seed}", env={})
        assert outcome.lines("wrong") == ["wrong 0"], outcome.stdout
        assert 1000 < int(outcome.lines("guarded")[0].split()[1]) < 3500, outcome.stdout


def test_each_overrun_buffer_is_a_fault_of_its_own(box):
    over, under, null = box.run("among-many", env={}).reports
    assert (over["count"], under["count"], null["count"]) == (128, 64, 64)
    assert over["nearest_buffer"].startswith("overrun (live")
    assert under["nearest_buffer"].startswith("underrun (live")
    assert "offset -4; or " in under["nearest_buffer"]
    assert "nearest_buffer" not in null


main(globals())
