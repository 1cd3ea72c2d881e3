"""spvctl's commands agree with each other, and with the layer, on what they take and refuse."""

import unittest

import wire
from modules import SHADER
from service import Service

REFLECT_LAYOUT, SUMMARY, LEAVE_OUT_PROVABLE = 0x1, 0x20000, 0x40000


class Agreement(Service):
    def test_doctor_takes_the_passes_that_run_takes(self):
        self.start()
        self.environment["SPVD_PASSES"] = "default,nan"
        self.assertIn("its workers answer", self.doctor())
        self.environment["SPVD_PASSES"] = "default,nonsense"
        self.assertRegex(self.doctor(), "PROBLEM +SPVD_PASSES: .*nonsense")

    def test_instrument_does_not_write_over_the_cache(self):
        self.start()
        self.instrument(SHADER)
        self.assertEqual(self.settled_stats()["entries"], 1)
        done = self.ctl("instrument", self.write("in.spv", SHADER), "-o", self.cache, status=1)
        self.assertIn("it is the cache", done.stderr)
        self.assertEqual(self.stats()["entries"], 1)

    def test_show_names_the_flags_that_the_layer_sets(self):
        self.start()
        flags = REFLECT_LAYOUT | SUMMARY | LEAVE_OUT_PROVABLE
        parameters = wire.pack({1: b"bounds,index\0", 4: flags})
        reply = self.call({**wire.request(SHADER), wire.PARAMETERS: parameters})
        self.assertEqual(reply.failure, 0, reply.text)
        [entry] = self.ctl_json("show", reply.data(wire.KEY).hex())
        self.assertEqual(entry["flags"], ["reflect-layout", "summary", "leave-out-provable"])


if __name__ == "__main__":
    unittest.main()
