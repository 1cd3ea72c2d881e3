"""The model of a guarded device: a failed read yields zero, and a failed write is dropped."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from blocks import Array, Buffer

Json = dict[str, Any]
Slot = tuple[Buffer, int]
# Of a fault: its line, its kind, and the element of an array of buffers that it overruns.
Identity = tuple[int, str, int]

LONGEST_BUFFER = 16384
MOST_STEPS = 20000


class UnpredictableError(Exception):
    """These inputs run too long, or do something that has more than one right outcome."""


def capacity(buffer: Buffer) -> int:
    tail = buffer.members[-1]
    if isinstance(tail.placed.kind, Array) and tail.placed.kind.length == 0:
        return LONGEST_BUFFER
    return min(LONGEST_BUFFER, tail.offset + tail.placed.rules.size(tail.placed.kind))


def first_contents(slot: Slot) -> bytes:
    return random.Random(slot[0].binding * 16 + slot[1]).randbytes(LONGEST_BUFFER)


@dataclass(frozen=True)
class Inputs:
    arguments: tuple[int, ...]
    limits: dict[Slot, int]
    destroyed: Slot | None = None


@dataclass(frozen=True)
class Access:
    line: int
    verb: str
    invocation: int
    slot: Slot
    offset: int
    size: int
    has_negative_index: bool
    base: int  # the offset of the pointer that an address is indexed from


@dataclass
class Machine:
    inputs: Inputs
    steps: int = 0
    has_negative_index: bool = False
    memory: dict[Slot, bytearray] = field(default_factory=dict)
    reached: dict[Slot, int] = field(default_factory=dict)
    faults: dict[Identity, list[Json]] = field(default_factory=lambda: defaultdict(list))

    def step(self) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise UnpredictableError

    def contents(self, slot: Slot) -> bytearray:
        if slot not in self.memory:
            self.memory[slot] = bytearray(first_contents(slot))
        return self.memory[slot]

    def judge(self, access: Access) -> tuple[str, Json] | None:
        buffer, index = access.slot
        descriptor = {"set": 0, "binding": buffer.binding, "index": index}
        if index >= max(buffer.count, 1):
            return "descriptor-index", {**descriptor, "limit": buffer.count}
        if access.slot == self.inputs.destroyed:
            return "descriptor-destroyed", descriptor

        limit = self.inputs.limits[access.slot]
        if access.base >= limit:
            raise UnpredictableError  # it is the next buffer's pointer
        if 0 <= access.offset <= limit - access.size:
            if access.has_negative_index and buffer.kind != "address":
                raise UnpredictableError
            return None
        fields = {"access": access.verb, "size": access.size}
        if buffer.kind == "address":
            return "address-range", {**fields, "address": f"A{access.offset:+}"}
        # A report may round an offset that 32 bits cannot hold.
        exact = not access.has_negative_index and access.offset < 1 << 31
        offset = access.offset if exact else {"not_in": [0, limit - access.size + 1]}
        return "buffer-bounds", {**fields, **descriptor, "limit": limit, "offset": offset}

    def fault(self, line: int, kind: str, invocation: int, fields: Json) -> None:
        element = fields["index"] if kind == "buffer-bounds" else 0
        self.faults[line, kind, element].append({**fields, "invocation": [invocation, 0, 0]})

    def admit(self, access: Access) -> bytearray | None:
        """The buffer's bytes, or None after a fault."""
        fault = self.judge(access)
        if fault:
            kind, fields = fault
            self.fault(access.line, kind, access.invocation, fields)
            return None
        self.has_negative_index |= access.has_negative_index
        end = access.offset + access.size
        self.reached[access.slot] = max(self.reached.get(access.slot, 0), end)
        return self.contents(access.slot)

    def reports(self) -> list[Json]:
        """Repeats merge into one report, which shows any one of them."""
        return [
            {
                "kind": kind,
                "line": line,
                "count": [len({fault["invocation"][0] for fault in faults}), len(faults)],
                "any_of": list({repr(fault): fault for fault in faults}.values()),
            }
            for (line, kind, _), faults in self.faults.items()
        ]
