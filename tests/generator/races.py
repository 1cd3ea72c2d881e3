"""Shaders with barriers and atomics, and a model that finds every pair of accesses that race.

A shader is a list of steps, which all invocations take. A step is a barrier, or an access that some
of them make. It has no race as it is, and a push constant names one barrier to leave out.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from machine import Json

SLOTS, WORD = 64, 0xFFFFFFFF
ACCESSES, TRIES = 7, 60
# A run has to race, or not, with either size of subgroup.
LEAST_SUBGROUP, MOST_SUBGROUP = 4, 64
MEMORY_OF = {"tile": "shared", "bound": "buffer", "linked": "buffer", "picture": "image"}
RESOURCE_OF = {"bound": "0.1.0", "linked": "A", "picture": "0.2.0"}
EVERY_MEMORY = frozenset(MEMORY_OF.values())


@dataclass(frozen=True)
class Barrier:
    text: str
    orders: frozenset[str]
    is_of_subgroup: bool = False


# From the weakest. A fence for the whole device would hand over through the shader's atomics.
BARRIERS = [
    Barrier("subgroupBarrier();", EVERY_MEMORY, is_of_subgroup=True),
    Barrier("barrier();", frozenset({"shared"})),
    Barrier("memoryBarrierShared(); barrier();", frozenset({"shared"})),
    Barrier("groupMemoryBarrier(); barrier();", EVERY_MEMORY),
]
DEVICE_BARRIERS = [
    Barrier("memoryBarrierBuffer(); barrier();", frozenset({"shared", "buffer"})),
    Barrier("memoryBarrierImage(); barrier();", frozenset({"shared", "image"})),
]


@dataclass(frozen=True)
class Formula:
    """Of a lane `i` and a workgroup `g`, in a form that GLSL and Python read alike."""

    text: str
    of: Callable[[int, int], int]


@dataclass(frozen=True)
class Access:
    array: str
    kind: str  # read, write or atomic
    condition: Formula
    slot: Formula
    value: Formula

    def statement(self) -> str:
        slot, value = self.slot.text, self.value.text
        texel = f"picture, ivec2(({slot}) % 8u, ({slot}) / 8u)"
        element = f"{'args.' * (self.array == 'linked')}{self.array}.v[{slot}]"
        forms = {
            "read": (f"imageLoad({texel}).x", element),
            "write": (f"imageStore({texel}, uvec4({value}))", f"{element} = {value}"),
            "atomic": (f"imageAtomicAdd({texel}, {value})", f"atomicAdd({element}, {value})"),
        }
        text = forms[self.kind][self.array != "picture"]
        text = f"sum = 3u * sum + {text}" if self.kind == "read" else text
        return f"if ({self.condition.text}) {text};"


Step = Access | Barrier


def is_atomic(step: Step) -> bool:
    return isinstance(step, Access) and step.kind == "atomic"


@dataclass(frozen=True)
class Touch:
    step: int
    access: Access
    lane: int
    group: int


@dataclass
class Program:
    lanes: int
    groups: int
    steps: list[Step]
    # Where an address lies is chance, and with it which of a descriptor's cells it would push out.
    has_address: bool

    def touches(self) -> Iterator[tuple[tuple[str, int, int], Touch]]:
        """In an order in which they could run, each with its location."""
        for number, step in enumerate(self.steps):
            for group, lane in itertools.product(range(self.groups), range(self.lanes)):
                if isinstance(step, Access) and step.condition.of(lane, group):
                    owner = group if step.array == "tile" else 0
                    location = (step.array, owner, step.slot.of(lane, group))
                    yield location, Touch(number, step, lane, group)

    def is_ordered(self, first: Touch, second: Touch, subgroup: int, without: int) -> bool:
        if first.group != second.group:
            return False
        return first.lane == second.lane or any(
            isinstance(step, Barrier)
            and number != without
            and MEMORY_OF[first.access.array] in step.orders
            and (not step.is_of_subgroup or first.lane // subgroup == second.lane // subgroup)
            for number, step in enumerate(self.steps[first.step : second.step], first.step)
        )

    def races(self, subgroup: int, without: int = -1) -> Iterator[tuple[Touch, Touch]]:
        earlier: dict[tuple[str, int, int], list[Touch]] = defaultdict(list)
        for location, second in self.touches():
            for first in earlier[location]:
                kinds = {first.access.kind, second.access.kind}
                if (len(kinds) > 1 or "write" in kinds) and not self.is_ordered(
                    first, second, subgroup, without
                ):
                    yield first, second
            earlier[location].append(second)

    def unchecked(self) -> int:
        """A subgroup barrier after an atomic is an acquire, and one before an atomic a release."""

        def hands_over(steps: list[Step]) -> bool:
            rest = itertools.dropwhile(lambda step: not is_atomic(step), steps)
            return any(isinstance(step, Barrier) and step.is_of_subgroup for step in rest)

        accesses = [step for step in self.steps if isinstance(step, Access)]
        writes_picture = any(each.array == "picture" and each.kind != "read" for each in accesses)
        return sum(
            hands_over(self.steps[:number]) and hands_over(self.steps[:number:-1])
            for number, step in enumerate(self.steps)
            if isinstance(step, Access)
            and not is_atomic(step)
            and (step.array != "picture" or writes_picture)
        )

    def results(self) -> Json:
        memory: dict[tuple[str, int, int], int] = defaultdict(int)
        sums = [0] * (self.groups * self.lanes)
        for location, touch in self.touches():
            value = touch.access.value.of(touch.lane, touch.group)
            own = touch.group * self.lanes + touch.lane
            if touch.access.kind == "read":
                sums[own] = (3 * sums[own] + memory[location]) & WORD
            else:
                memory[location] = value + memory[location] * (touch.access.kind == "atomic")
        words = {
            name: [memory[array, 0, slot] for slot in range(SLOTS)]
            for array, name in RESOURCE_OF.items()
        }
        if self.has_address:
            return {**words, "A": words["A"] + sums}
        return {**words, "A": words["A"] + [0] * len(sums), "0.0.0": sums}


def invent_access(dice: random.Random, program: Program, arrays: list[str]) -> Access:
    lanes, pick, mask = program.lanes, dice.randrange(program.lanes), dice.choice([1, 2, 3, 5])
    array = dice.choice(arrays)
    condition = dice.choice(
        [
            Formula("true", lambda i, g: True),
            Formula("true", lambda i, g: True),
            Formula(f"i < {pick + 1}u", lambda i, g: i <= pick),
            Formula(f"i == {pick}u", lambda i, g: i == pick),
            Formula(f"i == {pick}u && g == 0u", lambda i, g: i == pick and g == 0),
            Formula(f"(i & {mask}u) == 0u", lambda i, g: not i & mask),
        ]
    )
    lane = dice.choice(
        [
            Formula("i", lambda i, g: i),
            Formula(f"(i ^ {mask}u)", lambda i, g: i ^ mask),
            Formula(f"(i + {pick}u) % {lanes}u", lambda i, g: (i + pick) % lanes),
            Formula(f"({lanes - 1}u - i)", lambda i, g: lanes - 1 - i),
            Formula("i / 2u", lambda i, g: i // 2),
            Formula(f"{pick}u", lambda i, g: pick),
        ]
    )
    stride = 0 if array == "tile" or dice.random() < 0.15 else lanes
    slot = Formula(f"{stride}u * g + {lane.text}", lambda i, g: stride * g + lane.of(i, g))
    factor = dice.choice([0, 1, 1, 7])
    value = Formula(f"{factor}u * i + {mask}u", lambda i, g: factor * i + mask)
    kind = dice.choice(["read", "read", "write", "write", "atomic"])
    return Access(array, kind, condition, slot, value)


def invent_program(dice: random.Random) -> Program:
    lanes, groups = dice.choice([(8, 1), (8, 3), (16, 2), (16, 4), (32, 1), (32, 2), (64, 1)])
    own = Formula("i", lambda i, g: i)
    clear = Access(
        "tile", "write", Formula("true", lambda i, g: True), own, Formula("0u", lambda i, g: 0)
    )
    program = Program(lanes, groups, [clear], has_address=dice.random() < 0.25)
    choices = ["tile", "linked"] if program.has_address else ["tile", "bound", "picture"]
    arrays = dice.sample(choices, dice.choice([1, 1, 2]))
    fences_device = dice.random() < 0.4
    barriers = BARRIERS[dice.random() < 0.5 : -1] + DEVICE_BARRIERS * fences_device + BARRIERS[-1:]
    for _ in range(TRIES):
        access, before = invent_access(dice, program, arrays), program.steps
        if fences_device and access.kind == "atomic":
            continue
        for mend in [[], *([barrier] for barrier in barriers)]:
            program.steps = [*before, *mend, access]
            if not any(program.races(LEAST_SUBGROUP)):
                break
        else:
            program.steps = before
        if sum(isinstance(step, Access) for step in program.steps) > ACCESSES:
            break
    return program


HEADER = """\
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = {lanes}) in;
layout(set = 0, binding = 0) buffer Sums {{ uint sums[]; }};
layout(set = 0, binding = 1) coherent buffer Bound {{ uint v[]; }} bound;
layout(set = 0, binding = 2, r32ui) coherent uniform uimage2D picture;
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Linked {{ uint v[]; }};
layout(push_constant) uniform Args {{ Linked linked; uint without; }} args;
shared struct {{ uint v[{lanes}]; }} tile;
void main() {{
    uint i = gl_LocalInvocationIndex, g = gl_WorkGroupID.x, sum = 0u;
"""
FIRST_LINE = HEADER.count("\n") + 1


def source_of(program: Program) -> str:
    lines = [
        step.statement()
        if isinstance(step, Access)
        else f"if (args.without != {number}u) {{ {step.text} }}"
        for number, step in enumerate(program.steps)
    ]
    # This never runs, and keeps the optimiser from removing a tile that is only written.
    lines.append(f"if (args.without == {len(program.steps)}u) sum += tile.v[i];")
    sums = f"args.linked.v[{SLOTS}u + " if program.has_address else "sums["
    lines.append(f"{sums}gl_GlobalInvocationID.x] = sum;")
    return HEADER.format(lanes=program.lanes) + "".join(f"    {line}\n" for line in lines) + "}\n"


def describe(program: Program, own: Touch, other: Touch) -> Json:
    values = {touch.access.value.of(touch.lane, touch.group) for touch in (own, other)}
    agree = own.access.kind == other.access.kind and len(values) == 1
    return {
        "line": FIRST_LINE + own.step,
        "other_line": FIRST_LINE + other.step,
        "access": own.access.kind,
        "other_access": other.access.kind,
        "invocation": [own.group * program.lanes + own.lane, 0, 0],
        "other_invocation": [other.group * program.lanes + other.lane, 0, 0],
        "severity": "warning" if agree else "error",
    }


def run_without(program: Program, without: int) -> Json:
    """Each memory that surely races is reported, and every report is of a pair that races."""
    allowed: dict[str, list[Json]] = defaultdict(list)
    for first, second in program.races(LEAST_SUBGROUP, without):
        allowed[MEMORY_OF[first.access.array]] += [
            describe(program, first, second),
            describe(program, second, first),
        ]
    sure = {MEMORY_OF[first.access.array] for first, _ in program.races(MOST_SUBGROUP, without)}
    words = program.results()
    return {
        "name": f"without step {without}" if without >= 0 else "whole",
        "faulty": bool(allowed),
        "push": ["A+0", without],
        "words": {name: [None] * len(each) for name, each in words.items()} if allowed else words,
        "reports": [
            {
                "kind": "data-race",
                "memory": memory,
                "any_of": pairs,
                "count": [int(memory in sure), WORD],
            }
            for memory, pairs in allowed.items()
        ],
    }


def invent_case(seed: int) -> tuple[str, str, Json]:
    """A shader's source, its target, and its case for the device harness."""
    program = invent_program(random.Random(seed))
    barriers = [number for number, step in enumerate(program.steps) if isinstance(step, Barrier)]
    zeros, sums = [0] * SLOTS, [0] * (program.groups * program.lanes)
    return (
        source_of(program),
        "vulkan1.2",
        {
            "passes": ["race"],
            "alone": True,
            "unchecked": program.unchecked(),
            "features": ["bufferDeviceAddress"],
            "variants": ["optimised"],
            "groups": [program.groups, 1, 1],
            "resources": {
                "0.0": {
                    "type": "storage-buffer",
                    "elements": [{"words": sums}],
                },
                "0.1": {"type": "storage-buffer", "elements": [{"words": zeros}]},
                "0.2": {
                    "type": "storage-image",
                    "elements": [{"width": 8, "height": 8, "words": zeros}],
                },
                "A": {"words": zeros + sums},
            },
            "runs": [run_without(program, without) for without in [-1, *barriers]],
        },
    )
