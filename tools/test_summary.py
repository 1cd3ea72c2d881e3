"""Sums up ctest's JUnit files, naming each skipped test with its reason."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(test: ElementTree.Element) -> str:
    if test.get("status") == "run":
        return "passed"
    # ctest also marks as skipped a test whose program is missing.
    skipped = test.find("skipped")
    if skipped is not None and skipped.get("message", "").startswith("SKIP_"):
        return "skipped"
    return "failed"


def main(paths: list[str]) -> None:
    totals: Counter[str] = Counter()
    for path in paths:
        if not Path(path).exists():
            sys.exit(f"{path} is missing: the tests did not run")
        for test in ElementTree.parse(path).iter("testcase"):
            totals[outcome(test)] += 1
            if outcome(test) == "skipped":
                lines = test.findtext("system-out", "").strip().splitlines()
                # A private daemon logs its end after the test has given its reason.
                said = [line for line in lines if not line.startswith("spvd: ")] or ["no reason"]
                print(f"skipped {test.get('name')}: {said[-1].removeprefix('SKIP: ')}")
    skips = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skips}")


if __name__ == "__main__":
    main(sys.argv[1:])
