"""Random streams for the scenario `steps`, and a plain model of which commands lack a barrier."""

import random
from dataclasses import dataclass, field
from typing import Any

Step = tuple[Any, ...]  # a name, and its numbers

INDIRECT, COMPUTE, TRANSFER = 0x2, 0x800, 0x1000
INDIRECT_READ, SHADER_READ, SHADER_WRITE = 0x1, 0x20, 0x40
TRANSFER_READ, TRANSFER_WRITE = 0x800, 0x1000
WRITES = SHADER_WRITE | TRANSFER_WRITE
ALL_COMMANDS, ALL_ACCESSES = 0x10000, 0x18000
ALL_ORDERED = f"barrier:{ALL_COMMANDS}:{ALL_ACCESSES}:{ALL_COMMANDS}:{ALL_ACCESSES}"
PARTS = (0, 1, 4)

# For each of a step's parts, the stage and the access.
USES = {
    "read": [(COMPUTE, SHADER_READ)],
    "load": [(COMPUTE, SHADER_READ)],
    "write": [(COMPUTE, SHADER_WRITE)],
    "store": [(COMPUTE, SHADER_WRITE)],
    "fill": [(TRANSFER, TRANSFER_WRITE)],
    "copy": [(TRANSFER, TRANSFER_READ), (TRANSFER, TRANSFER_WRITE)],
}


@dataclass
class Access:
    index: int
    part: int
    stage: int
    type: int
    waiting: int = 0  # the stages that wait for it
    flushed: int = 0  # those that wait until it is available
    visible: list[tuple[int, int]] = field(default_factory=list)

    def pass_barrier(
        self, source: int, sources: int, target: int, targets: int, part: int | None = None
    ) -> None:
        covers = part in (None, self.part)
        if self.flushed & source or (covers and self.stage & source and self.type & sources):
            self.flushed |= target
            if covers:
                self.visible.append((target, targets))
        if (self.stage | self.waiting) & source:
            self.waiting |= target

    def precedes(self, later: "Access") -> bool:
        if not self.type & WRITES:
            return not later.type & WRITES or bool(self.waiting & later.stage)
        if later.type & WRITES:
            return bool(self.flushed & later.stage)
        return any(stages & later.stage and types & later.type for stages, types in self.visible)


def unordered(steps: list[Step], overwritten_too: bool = False) -> list[tuple[Access, Access]]:
    """The pairs of accesses that conflict in no order, but for those with a write between them."""
    live: list[Access] = []
    pairs = []
    for index, (name, *numbers) in enumerate(steps):
        if "barrier" in name:
            for access in live:
                access.pass_barrier(*numbers)
        for part, use in zip(numbers, USES.get(name, ()), strict=False):
            new = Access(index, part, *use)
            pairs += [(old, new) for old in live if old.part == part and not old.precedes(new)]
            if new.type & WRITES and not overwritten_too:
                live = [old for old in live if old.part != part]
            live.append(new)
    return pairs


def mend(rng: random.Random, earlier: Access, later: Access) -> list[Step]:
    """A barrier of any form, or two that chain through the other stage."""
    if not earlier.type & WRITES:
        return [("barrier", earlier.stage, 0, later.stage, 0)]
    between = earlier.stage ^ COMPUTE ^ TRANSFER
    scopes = (earlier.stage, earlier.type, later.stage, later.type)
    chain: list[Step] = [
        ("barrier", *scopes[:2], between, 0),
        ("barrier2", between, 0, *scopes[2:]),
    ]
    forms: list[Step] = [
        ("barrier", *scopes),
        ("barrier2", *scopes),
        ("part-barrier", *scopes, later.part),
    ]
    return rng.choice([chain, *([form] for form in forms)])


def generate(seed: int) -> tuple[list[Step], list[Step]]:
    """A correct stream, and the same without one of its barriers."""
    rng = random.Random(seed)
    steps: list[Step] = []
    for _ in range(16):
        name = rng.choice(list(USES))
        step: Step = (name, *rng.sample(PARTS, len(USES[name])))
        while pairs := unordered([*steps, step]):
            steps += mend(rng, *pairs[0])
        steps += rng.choice(
            [[step]] * 4 + [[("submit",), step], [("secondary",), step, ("execute",)]]
        )
    dropped = rng.choice([i for i, step in enumerate(steps) if "barrier" in step[0]])
    return steps, steps[:dropped] + steps[dropped + 1 :]


def spell(steps: list[Step]) -> str:
    return " ".join(":".join(map(str, step)) for step in steps)
