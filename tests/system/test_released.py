"""What a release wrote always opens whole.

released/ holds a cache and its export, as that version's spvd and spvctl wrote them. Each has five
requests for service.comp and layer-draw.frag, which between them set every option of `spvctl
instrument`. The files never change.
"""

import unittest
from pathlib import Path

from service import Service

RELEASED = Path(__file__).parent / "released"
PASSES = ["", "address,bounds,index,printf", "all", "bounds,cover", "legalize"]


class Released(Service):
    def open_cache(self):
        self.write("store/cache.db", (RELEASED / "0.1.0.db").read_bytes())
        self.start()

    def expect_entries(self, current):
        entries = self.ctl_json("ls")
        self.assertEqual(sorted(entry["passes"] for entry in entries), PASSES)
        self.assertEqual({entry["current"] for entry in entries}, {current})
        shown = {entry["passes"]: self.ctl_json("show", entry["key"])[0] for entry in entries}
        wanted = {"entry": "main", "root": "push-constant:120", "validate": "strict"}
        self.assertEqual({key: shown["all"][key] for key in wanted}, wanted)
        self.assertEqual(shown["bounds,cover"]["root"], "descriptor:3:1")
        self.assertGreater(shown["all"]["sites"], 0)

    def test_its_cache_is_read_and_warmed(self):
        self.open_cache()
        self.assertEqual(self.ctl_json("verify"), [{"checked": 5, "damaged": 0}])
        self.expect_entries(current=False)
        self.assertEqual(self.ctl_json("warm"), [{"made": 5, "cached": 0, "failed": 0}])
        self.expect_entries(current=True)

    def test_its_export_is_imported(self):
        self.start()
        imported = self.ctl_json("import", RELEASED / "0.1.0.requests")
        self.assertEqual(imported, [{"made": 5, "cached": 0, "failed": 0}])
        self.expect_entries(current=True)

    def test_its_cache_gives_the_same_export(self):
        self.open_cache()
        self.ctl("export", "requests")
        exported = (self.folder / "requests").read_bytes()
        self.assertEqual(exported, (RELEASED / "0.1.0.requests").read_bytes())


if __name__ == "__main__":
    unittest.main()
