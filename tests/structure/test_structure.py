"""Holds the tree to docs/architecture.md. A unit is a source file with its header, and it uses
the units that it includes and those whose symbols its object file needs."""

import graphlib
import re
import subprocess
import sys
import unittest
from collections import defaultdict
from os.path import commonprefix
from pathlib import Path

SOURCE, BUILD = (Path(path).resolve() for path in sys.argv[1:3])
LAYER = ["vk", "core", "report", "state", "shaders", "meta", "record", "checks", "queue", "entry"]
PASSES = ["ir", "analysis", "runtime", "summary", "guard", "shadow", "checks", "transforms"]
BASE = ["include", "common"]
CLIENT = [*BASE, "ipc", "client/lib"]


def in_order(parent, names, base):
    folders = [f"{parent}/{name}" for name in names]
    return {folder: base + folders[:number] for number, folder in enumerate(folders)}


MAY_USE = {
    "include": [],
    "common": ["include"],
    "ipc": BASE,
    "cache": [*BASE, "ipc"],
    **in_order("passes", PASSES, BASE),
    "passes": [*BASE, *(f"passes/{name}" for name in PASSES)],
    "config": [*BASE, "ipc", "cache"],
    "daemon": [*BASE, "ipc", "cache", "config", "passes"],
    "client/lib": [*BASE, "ipc"],
    "client/run": CLIENT,
    "client/ctl": [*CLIENT, "config", "client/run"],
    "client/load": [*CLIENT, "client/ctl"],
    **in_order("client/layer", LAYER, [*CLIENT, "client/run"]),
}
PRODUCT = {folder.split("/")[0] for folder in MAY_USE}
FILES = [
    path.relative_to(SOURCE)
    for top in {*PRODUCT, "bench", "examples", "tests"}
    for path in (SOURCE / top).rglob("*")
    if path.suffix in (".c", ".cpp", ".h")
]


def unit_of(path):
    return str(path.with_suffix(""))


def folder_of(unit):
    return max((folder for folder in MAY_USE if unit.startswith(folder + "/")), key=len)


def includes():
    known = set(FILES)
    for path in FILES:
        for name in re.findall(r'^#include ["<](.*)[">]', (SOURCE / path).read_text(), re.M):
            for start in (SOURCE / path.parent, SOURCE, SOURCE / "include"):
                target = (start / name).resolve()
                if target.is_relative_to(SOURCE) and target.relative_to(SOURCE) in known:
                    yield unit_of(path), unit_of(target.relative_to(SOURCE))
                    break


def symbols():
    """Yields a unit, one of its symbols, and whether it defines that."""
    sources = set(FILES)
    for built in BUILD.glob("**/CMakeFiles/*.dir/**/*.o"):
        folder, name = re.split(r"/CMakeFiles/[^/]*/", "./" + str(built.relative_to(BUILD)))
        source = Path(folder, name).with_suffix("")
        if source in sources:
            for line in subprocess.check_output(["nm", "-gP", built], text=True).splitlines():
                symbol, kind = line.split()[:2]
                yield unit_of(source), symbol, kind not in "Uwv"


def calls():
    """Several programs may define one name, and then the nearest is meant."""
    found = list(symbols())
    homes = defaultdict(list)
    for unit, symbol, is_defined in found:
        if is_defined:
            homes[symbol].append(unit)
    for unit, symbol, is_defined in found:
        if not is_defined and symbol in homes:
            yield unit, max(homes[symbol], key=lambda home: len(commonprefix([home, unit])))


class Structure(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.calls = {(a, b) for a, b in calls() if a != b}
        cls.uses = cls.calls | {(a, b) for a, b in includes() if a != b}

    def test_both_kinds_of_use_are_seen(self):
        self.assertTrue(("client/layer/entry/dispatch", "client/layer/entry/waits") in self.calls)
        self.assertTrue(("ipc/socket", "common/clock") in self.uses - self.calls)

    def test_no_unit_is_in_a_cycle(self):
        graph = graphlib.TopologicalSorter()
        for user, used in self.uses:
            graph.add(user, used)
        graph.prepare()

    def test_each_folder_uses_only_those_that_it_may(self):
        wrong = [
            f"{user} uses {used}"
            for user, used in sorted(self.uses)
            if user.split("/")[0] in PRODUCT
            and folder_of(used) not in (folder_of(user), *MAY_USE[folder_of(user)])
        ]
        self.assertEqual(wrong, [], "\n".join(wrong))

    def test_no_prefixed_struct_tag_is_defined_twice(self):
        text = "".join((SOURCE / path).read_text() for path in FILES)
        tags = re.findall(r"\bstruct (spvd_\w+) \{", text)
        self.assertGreater(len(tags), 50)
        self.assertEqual({tag for tag in tags if tags.count(tag) > 1}, set())

    def test_the_device_is_private_to_the_hooks(self):
        users = [p for p in FILES if re.search(r"\bstruct device\b", (SOURCE / p).read_text())]
        self.assertEqual({str(path.parent) for path in users}, {"client/layer/entry"})


unittest.main(argv=sys.argv[:1])
