"""Shaders that make NaNs or leave things unwritten, with a model that knows where each came from.

A shader moves numbers among variables, a vector, an array and shared memory, through selects,
branches, loops and a call, and stores one result. Its numbers are floats, which may become NaN or
infinite, or words, which may never have been written.
"""

import math
import operator
import random
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from machine import Json, UnpredictableError

SLOTS = 4  # of the vector and of each array
SCALARS = ["a", "b", "c"]
INPUT_COUNT, SWITCH_COUNT = 8, 4
FLOATS = (
    [0.0] * 4 + [1.0, 1.0, 2.0, 4.0, -1.0, 0.25] * 2 + [2.0**100, math.inf, -math.inf, math.nan]
)
WORDS = [0, 0, 1, 6, 0xFFFF]
TRIES, RUNS_OF_A_KIND = 200, 3


@dataclass(frozen=True)
class Value:
    number: float = 0
    # Who is to blame: any one of these lines, each with its `what` or `memory`.
    sources: frozenset[tuple[int, str]] = frozenset()
    was_shared: bool = False


@dataclass
class State:
    inputs: list[float]
    switches: list[int]
    memory: dict[str, Value] = field(default_factory=dict)
    round: int = 0
    read_when_bad: set[str] = field(default_factory=set)  # of shared memory


Action = Callable[[State], None]


def rank(number: float) -> int:
    return 2 if math.isnan(number) else int(math.isinf(number))


def divide(left: float, right: float) -> float:
    if right != 0:
        return left / right
    return math.nan if left == 0 else left * math.copysign(math.inf, right)


def to_single(number: float) -> float:
    """Only what needs no rounding is the same on every device."""
    if abs(number) >= 2.0**128:
        return math.copysign(math.inf, number)
    is_exact = number == struct.unpack("f", struct.pack("f", number))[0]
    if not math.isnan(number) and (not is_exact or 0 < abs(number) < 2.0**-100):
        raise UnpredictableError
    return number


def float_result(name: str, line: int, left: Value, right: Value) -> Value:
    operands = [left, right]
    if name == "min":
        if math.isnan(left.number) or math.isnan(right.number):
            raise UnpredictableError
        number = min(left.number, right.number)
        operands = [each for each in operands if each.number == number]
    elif (
        name == "/"
        and right.number
        and not rank(right.number)
        and abs(math.frexp(right.number)[0]) != 0.5
    ):
        raise UnpredictableError
    else:
        functions = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide}
        number = to_single(functions[name](left.number, right.number))
    worst = max(rank(each.number) for each in operands)
    if rank(number) > worst:
        return Value(number, frozenset({(line, "nan" if math.isnan(number) else "infinity")}))
    given = [each for each in operands if rank(each.number) == rank(number) == worst]
    sources = frozenset(source for each in given for source in each.sources)
    # Until the shader ends, a value from shared memory is not known to have no maker.
    if sources and any(each.was_shared and not each.sources for each in given):
        raise UnpredictableError
    return Value(number, sources, worst > 0 and any(each.was_shared for each in given))


def word_result(name: str, left: Value, right: Value) -> Value:
    if name == "&" and any(not each.sources and each.number == 0 for each in (left, right)):
        return Value()
    functions = {"+": operator.add, "^": operator.xor, "&": operator.and_}
    number = functions[name](int(left.number), int(right.number)) & 0xFFFFFFFF
    return Value(number, left.sources | right.sources)


@dataclass
class Program:
    dice: random.Random
    has_floats: bool
    lines: list[str] = field(default_factory=list)
    computed: set[frozenset[str]] = field(default_factory=set)
    callee_line: int = 0

    def add(self, text: str) -> int:
        self.lines.append(text)
        return len(self.lines)

    def read(self, state: State, name: str, line: int) -> Value:
        is_shared = name.startswith("tile")
        value = state.memory.get(name)
        if value is None:
            return Value(0, frozenset({(line, "shared" if is_shared else "local")}))
        if is_shared and (rank(value.number) or value.sources):
            state.read_when_bad.add(name)
            return Value(value.number, value.sources, was_shared=True)
        return value

    def write(self, state: State, name: str, value: Value) -> None:
        if name in state.read_when_bad and (rank(value.number) or value.sources):
            raise UnpredictableError  # its maker replaces that of what was read
        state.memory[name] = value

    def result(self, name: str, line: int, left: Value, right: Value) -> Value:
        if self.has_floats:
            return float_result(name, line, left, right)
        return word_result(name, left, right)

    def place(self) -> tuple[str, Callable[[State], str]]:
        """Its text, and its name in the model's memory."""
        kind = self.dice.choice([*SCALARS, *SCALARS, "vector", "array", "tile"])
        slot, switch = self.dice.randrange(SLOTS), self.dice.randrange(SWITCH_COUNT)
        if kind in SCALARS:
            return kind, lambda _: kind
        if kind == "vector":
            return f"vector.{'xyzw'[slot]}", lambda _: f"vector{slot}"
        text = f"{kind}[(switches[{switch}] + round + {slot}u) % {SLOTS}u]"
        return text, lambda state: f"{kind}{(state.switches[switch] + state.round + slot) % SLOTS}"

    def operand(self) -> tuple[str, Callable[[State, int], Value]]:
        index = self.dice.randrange(INPUT_COUNT)
        if self.dice.random() < 0.4:
            return f"inputs[{index}]", lambda state, _: Value(state.inputs[index])
        text, name = self.place()
        return text, lambda state, line: self.read(state, name(state), line)

    def assignment(self, indent: str) -> Action:
        target, name = self.place()
        (left_text, left), (right_text, right) = self.operand(), self.operand()
        names = ["+", "-", "*", "/", "/", "min"] if self.has_floats else ["+", "^", "&"]
        how, switch = self.dice.choice([*names, "copy", "mix"]), self.dice.randrange(SWITCH_COUNT)
        # An optimiser would merge two lines that compute the same.
        key = frozenset({how, left_text, right_text})
        how = "copy" if key in self.computed or left_text == right_text else how
        self.computed.add(key)
        text = {
            "copy": left_text,
            "mix": f"mix({left_text}, {right_text}, switches[{switch}] > 1u)",
            "min": f"min({left_text}, {right_text})",
        }.get(how, f"{left_text} {how} {right_text}")
        line = self.add(f"{indent}{target} = {text};")

        def run(state: State) -> None:
            if how in ("copy", "mix"):
                value = (right if how == "mix" and state.switches[switch] > 1 else left)(
                    state, line
                )
            else:
                value = self.result(how, line, left(state, line), right(state, line))
            self.write(state, name(state), value)

        return run

    def whole_vector(self, indent: str) -> Action:
        text, operand = self.operand()
        how = "*" if self.has_floats else "+"
        line = self.add(f"{indent}vector = vector.yzwx {how} {text};")

        def run(state: State) -> None:
            old = [self.read(state, f"vector{(i + 1) % SLOTS}", line) for i in range(SLOTS)]
            other = operand(state, line)
            state.memory |= {
                f"vector{i}": self.result(how, line, each, other) for i, each in enumerate(old)
            }

        return run

    def call(self, indent: str) -> Action:
        total, (text, operand) = self.dice.choice(SCALARS), self.operand()
        line = self.add(f"{indent}add({total}, {text});")

        def run(state: State) -> None:
            given = self.read(state, total, line), operand(state, line)
            state.memory[total] = self.result("+", self.callee_line, *given)

        return run

    def construct(self, indent: str, is_loop: bool) -> Action:
        switch = self.dice.randrange(SWITCH_COUNT)
        head = f"for (round = 0u; round < switches[{switch}]; round++)"
        self.add(f"{indent}{head if is_loop else f'if (switches[{switch}] > 1u)'} {{")
        body = self.body(indent + "    ", self.dice.randint(1, 3), may_loop=False)
        self.add(indent + "}")

        def run(state: State) -> None:
            if not is_loop:
                for action in body * (state.switches[switch] > 1):
                    action(state)
                return
            for number in range(state.switches[switch]):
                state.round = number
                for action in body:
                    action(state)
            state.round = state.switches[switch]

        return run

    def body(self, indent: str, length: int, may_loop: bool) -> list[Action]:
        actions = []
        for _ in range(length):
            roll = self.dice.random()
            if roll < 0.25 and len(indent) <= 8:
                actions.append(self.construct(indent, may_loop and roll < 0.12))
            else:
                make = (
                    self.call
                    if roll > 0.92
                    else self.whole_vector
                    if roll > 0.85
                    else self.assignment
                )
                actions.append(make(indent))
        return actions

    def first_values(self) -> list[Action]:
        """Floats all have one, and words only some."""
        names = [(name, name) for name in SCALARS] + [
            (f"{kind}[{i}]", f"{kind}{i}")
            for kind in ("vector", "array", "tile")
            for i in range(SLOTS)
        ]
        chosen = {}
        for text, name in names:
            if self.has_floats or self.dice.random() < 0.65:
                chosen[name] = self.dice.randrange(INPUT_COUNT)
                self.add(f"    {text} = inputs[{chosen[name]}];")
        return [
            lambda state: state.memory.update(
                {name: Value(state.inputs[i]) for name, i in chosen.items()}
            )
        ]

    def invent(self) -> Callable[[State], tuple[Value, int]]:
        """Writes the lines. What it returns gives the result, and the line that stores it."""
        scalar, vector = ("float", "vec4") if self.has_floats else ("uint", "uvec4")
        exact = "precise " * self.has_floats
        self.add("#version 450")
        self.add(f"layout(binding = 0) buffer Result {{ {scalar} result; }};")
        arguments = f"{scalar} inputs[{INPUT_COUNT}]; uint switches[{SWITCH_COUNT}];"
        self.add(f"layout(push_constant) uniform Args {{ {arguments} }};")
        self.add(f"{exact}shared {scalar} tile[{SLOTS}];")
        self.callee_line = self.add(
            f"void add({exact}inout {scalar} total, {scalar} more) {{ total += more; }}"
        )
        self.add("void main() {")
        self.add(f"    {exact}{scalar} {', '.join(SCALARS)}, array[{SLOTS}];")
        self.add(f"    {exact}{vector} vector;")
        self.add("    uint round = 0u;")
        actions = self.first_values() + self.body("    ", self.dice.randint(6, 14), may_loop=True)
        (left_text, left), (right_text, right) = self.place(), self.place()
        line = self.add(f"    {exact}{scalar} sum = {left_text} + {right_text}; result = sum;")
        self.add("}")

        def run(state: State) -> tuple[Value, int]:
            for action in actions:
                action(state)
            ends = [self.read(state, name(state), line) for name in (left, right)]
            return self.result("+", line, *ends), line

        return run


def bits_of(number: float, has_floats: bool) -> int:
    return struct.unpack("I", struct.pack("f", number))[0] if has_floats else int(number)


def describe(program: Program, state: State, value: Value, line: int) -> Json:
    kind, key = ("non-finite", "what") if program.has_floats else ("uninitialized", "memory")
    sources = [{"line": source, key: name} for source, name in sorted(value.sources)]
    is_known = not math.isnan(value.number) and (program.has_floats or not sources)
    return {
        # The bits of a NaN or of an undefined value cannot be compared with the original's.
        "faulty": bool(sources) or not is_known,
        "push": [bits_of(number, program.has_floats) for number in state.inputs] + state.switches,
        "words": {"0.0.0": [bits_of(value.number, program.has_floats) if is_known else None]},
        "reports": [{"kind": kind, "other_line": line, "any_of": sources}] * bool(sources),
    }


def invent_case(seed: int) -> tuple[str, str, Json]:
    """A shader's source, its target, and its case for the device harness."""
    dice = random.Random(seed)
    program = Program(dice, has_floats=seed % 2 == 0)
    execute = program.invent()
    runs: dict[bool, list[Json]] = {False: [], True: []}
    for number in range(TRIES):
        inputs = [dice.choice(FLOATS if program.has_floats else WORDS) for _ in range(INPUT_COUNT)]
        state = State(inputs, [dice.randrange(SLOTS) for _ in range(SWITCH_COUNT)])
        with suppress(UnpredictableError):
            value, line = execute(state)
            if len(runs[bool(value.sources)]) < RUNS_OF_A_KIND:
                runs[bool(value.sources)].append(
                    {"name": str(number), **describe(program, state, value, line)}
                )
    return (
        "\n".join([*program.lines, ""]),
        "vulkan1.1",
        {
            "passes": ["nan", "uninit"],
            "variants": ["optimised"] * program.has_floats,
            "resources": {"0.0": {"type": "storage-buffer", "elements": [{"words": [9]}]}},
            "runs": runs[False] + runs[True],
        },
    )
