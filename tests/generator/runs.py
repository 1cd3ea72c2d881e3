"""Picks inputs for a shader, and writes what the model predicts as a case of the device harness."""

import random
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from blocks import POINTER_OFFSETS, POINTERS_BINDING, round_up
from machine import Inputs, Json, Machine, Slot, UnpredictableError, capacity, first_contents
from shader import COUNTS, OFFSETS, PICKS, STRIDES, Shader

TRIES = 40
NEIGHBOUR_SIZE = 4096
PASSES = ["index", "bounds", "address", "local"]
# Near the ends of buffers, and where a product with a stride, or a sum, wraps.
WILD_VALUES = [2, 3, 7, 20, 47, 48, 1000, 1 << 26, 1 << 27, 1 << 28, 1 << 29, 1 << 30, 0x15555556]
WILD_VALUES += [0x7FFFFFFD, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFC, 0xFFFFFFFE, 0xFFFFFFFF]


def slots(shader: Shader) -> list[Slot]:
    return [(buffer, i) for buffer in shader.buffers for i in range(max(buffer.count, 1))]


def fitting(shader: Shader, dice: random.Random) -> Inputs:
    """Tame arguments, and buffers that end with the last byte that those touch."""
    most = dice.choice([2, 4, 6])
    groups = [
        (COUNTS, dice.randint(0, 1), most),
        (OFFSETS, 0, most),
        (STRIDES, 1, 3),
        (PICKS, 0, 1),
    ]
    arguments = tuple(dice.randint(low, high) for group, low, high in groups for _ in group)
    machine, _ = shader.run(Inputs(arguments, {slot: capacity(slot[0]) for slot in slots(shader)}))
    return Inputs(arguments, {slot: machine.reached.get(slot, 1) for slot in slots(shader)})


def shortened(shader: Shader, dice: random.Random) -> Inputs:
    inputs = fitting(shader, dice)
    limits = dict(inputs.limits)
    for slot in dice.sample(list(limits), dice.randint(1, len(limits))):
        limits[slot] = max(1, limits[slot] - dice.choice([1, 1, 4, dice.randrange(limits[slot])]))
    return replace(inputs, limits=limits)


def wild(shader: Shader, dice: random.Random) -> Inputs:
    inputs = fitting(shader, dice)
    arguments = list(inputs.arguments)
    for index in dice.sample(range(len(arguments)), dice.randint(1, 3)):
        arguments[index] = dice.choice(WILD_VALUES)
    return replace(inputs, arguments=tuple(arguments))


def destroyed(shader: Shader, dice: random.Random) -> Inputs:
    victim = dice.choice([slot for slot in slots(shader) if slot[0].kind != "address"])
    return replace(fitting(shader, dice), destroyed=victim)


def words(contents: bytes | bytearray, limit: int) -> list[int]:
    """Padded, so that a device's own check of whole vectors does not stand in for ours."""
    return list(struct.unpack_from(f"<{round_up(limit, 16) // 4}I", contents))


def describe(machine: Machine, sums: list[int]) -> Json:
    inputs = machine.inputs
    sums_buffer = {"type": "storage-buffer", "elements": [{"size": 4 * len(sums)}]}
    run: Json = {
        "faulty": bool(machine.faults),
        "negative_index": machine.has_negative_index,
        "push": list(inputs.arguments),
        "resources": {"0.0": sums_buffer},
        "words": {"0.0.0": sums},
        "reports": machine.reports(),
    }
    for slot, limit in inputs.limits.items():
        buffer, index = slot
        element: Json = {"words": words(first_contents(slot), limit)}
        if buffer.kind == "address":
            name = "A"
            run["resources"][name] = element
            # The one before does not touch it, or the pointer would be at that one's end too.
            run["ranges"] = [
                {"address": f"A-{NEIGHBOUR_SIZE + 1}", "size": NEIGHBOUR_SIZE},
                {"address": "A+0", "size": limit},
                {"address": f"A+{limit}", "size": NEIGHBOUR_SIZE},
            ]
            table = {"words": [f"A+{offset}" for offset in POINTER_OFFSETS]}
            run["resources"][f"0.{POINTERS_BINDING}"] = {
                "type": "uniform-buffer",
                "elements": [table],
            }
            run["push"].append("A+0")
        else:
            name = f"0.{buffer.binding}.{index}"
            element |= {"state": "destroyed"} if slot == inputs.destroyed else {"told": limit}
            empty = {"type": f"{buffer.kind}-buffer", "elements": []}
            run["resources"].setdefault(f"0.{buffer.binding}", empty)["elements"].append(element)
        if buffer.owner is not None:
            run["words"][name] = words(machine.contents(slot), limit)
    return run


def find_run(shader: Shader, pick: Callable[[], Inputs], faulty: bool) -> Json | None:
    for _ in range(TRIES):
        with suppress(UnpredictableError):
            machine, sums = shader.run(pick())
            if bool(machine.faults) == faulty:
                return describe(machine, sums)
    return None


def make_case(shader: Shader, seed: int) -> Json:
    dice = random.Random(seed)
    runs = []
    for number, kind in enumerate([fitting] * 2 + [shortened] * 3 + [wild] * 4 + [destroyed]):
        run = find_run(shader, partial(kind, shader, dice), faulty=kind is not fitting)
        if run:
            runs.append({"name": f"{number}, {kind.__name__}", **run})
    variants = [] if shader.has_whole_loads else ["optimised"]
    return {"features": shader.features(), "passes": PASSES, "variants": variants, "runs": runs}
