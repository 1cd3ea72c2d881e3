"""Statements, each as GLSL and as its effect in the model. Every access has a line to itself."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from blocks import FLOAT, POINTER_OFFSETS, Buffer, Leaf, Placed, Scalar, Vector, spell
from expressions import INVOCATION, MASK, Expression, Frame, to_signed
from machine import Access

FACTOR = 31
# Keeps a stored float finite and normal, since a device may change the bits of others.
FLOAT_BITS, FLOAT_SET = 0x1FFFFFFF, 0x20000000


class Statement(Protocol):
    def write(self, lines: list[str], indent: str) -> None: ...
    def run(self, frame: Frame) -> None: ...


class BreakError(Exception):
    pass


class ContinueError(Exception):
    pass


class ReturnError(Exception):
    pass


def write_all(body: list[Statement], lines: list[str], indent: str) -> None:
    for statement in body:
        statement.write(lines, indent + "    ")


def run_all(body: list[Statement], frame: Frame) -> None:
    for statement in body:
        frame.machine.step()
        statement.run(frame)


def add_to_sum(frame: Frame, value: int) -> None:
    frame.variables["sum"] = (frame.variables["sum"] * FACTOR + value) & MASK


@dataclass
class Place:
    buffer: Buffer
    descriptor: Expression
    text: str
    placed: Placed
    offset: int
    indices: list[tuple[Expression, int]]  # each with its stride
    pointer: Expression | None = None  # unless it is the push constant
    line: int = 0
    length: int = 0  # of the array that the first index runs over, if it is fixed
    leaves: list[Leaf] = field(default_factory=list)

    def write(self, lines: list[str], line: str) -> None:
        lines.append(line)
        self.line = len(lines)
        self.leaves = self.placed.leaves()

    def reach(self, frame: Frame, verb: str) -> memoryview | None:
        # SPIR-V takes every index as signed.
        steps = [to_signed(index.bits(frame)) * stride for index, stride in self.indices]
        base = POINTER_OFFSETS[self.pointer.bits(frame)] if self.pointer else 0
        offset = base + self.offset + sum(steps)
        size = max(leaf.offset + leaf.scalar.size for leaf in self.leaves)
        slot = (self.buffer, self.descriptor.bits(frame))
        negative = any(step < 0 for step in steps)
        access = Access(self.line, verb, frame.invocation, slot, offset, size, negative, base)
        memory = frame.machine.admit(access)
        if memory is None:
            return None
        first = to_signed(self.indices[0][0].bits(frame)) if self.length > 1 else 0
        if not 0 <= first < max(self.length, 1):
            fields = {"access": verb, "index": first, "limit": self.length}
            frame.machine.fault(self.line, "member-bounds", frame.invocation, fields)
        return memoryview(memory)[offset:]


def read_leaf(memory: memoryview | None, leaf: Leaf) -> int:
    if memory is None:
        return 0
    return int.from_bytes(memory[leaf.offset : leaf.offset + leaf.scalar.size], "little")


def write_leaf(memory: memoryview | None, leaf: Leaf, value: int) -> None:
    if memory is not None:
        size = leaf.scalar.size
        memory[leaf.offset : leaf.offset + size] = value.to_bytes(8, "little")[:size]


def as_uint(text: str, scalar: Scalar) -> str:
    if scalar.size == 8:
        return f"(uint({text}) ^ uint({text} >> 32))"
    return f"floatBitsToUint({text})" if scalar == FLOAT else f"uint({text})"


@dataclass
class Load:
    place: Place

    def write(self, lines: list[str], indent: str) -> None:
        uses = " ".join(
            f"sum = sum * {FACTOR}u + {as_uint('t' + leaf.path, leaf.scalar)};"
            for leaf in self.place.placed.leaves()
        )
        kind = spell(self.place.placed.kind)
        self.place.write(lines, f"{indent}{{ {kind} t = {self.place.text}; {uses} }}")

    def run(self, frame: Frame) -> None:
        memory = self.place.reach(frame, "read")
        for leaf in self.place.leaves:
            value = read_leaf(memory, leaf)
            add_to_sum(frame, value ^ value >> 32)


def construct(placed: Placed, numbers: list[int]) -> str:
    """A value whose leaves are sum plus each of the numbers, which it takes from the list."""
    kind = placed.kind
    if not (isinstance(kind, Vector) and kind.length == 1):
        parts = ", ".join(construct(part, numbers) for _, _, part in placed.parts())
        return f"{spell(kind)}({parts})"
    value = f"sum + {numbers.pop(0)}u"
    if kind.scalar == FLOAT:
        return f"uintBitsToFloat(({value}) & {FLOAT_BITS}u | {FLOAT_SET}u)"
    return f"{kind.scalar.name}({value})"


@dataclass
class Store:
    place: Place

    def write(self, lines: list[str], indent: str) -> None:
        value = construct(self.place.placed, list(range(len(self.place.placed.leaves()))))
        self.place.write(lines, f"{indent}{self.place.text} = {value};")

    def run(self, frame: Frame) -> None:
        memory = self.place.reach(frame, "write")
        for number, leaf in enumerate(self.place.leaves):
            value = (frame.variables["sum"] + number) & MASK
            write_leaf(
                memory, leaf, value & FLOAT_BITS | FLOAT_SET if leaf.scalar == FLOAT else value
            )


@dataclass
class Atomic:
    place: Place

    def write(self, lines: list[str], indent: str) -> None:
        call = f"atomicAdd({self.place.text}, sum)"
        self.place.write(lines, f"{indent}sum = sum * {FACTOR}u + {call};")

    def run(self, frame: Frame) -> None:
        memory = self.place.reach(frame, "atomic")
        old = read_leaf(memory, self.place.leaves[0])
        write_leaf(memory, self.place.leaves[0], old + frame.variables["sum"])
        add_to_sum(frame, old)


@dataclass
class TileLoad:
    """Reads the shared array, each of whose words is one more than its index."""

    index: Expression
    length: int
    line: int = 0

    def write(self, lines: list[str], indent: str) -> None:
        lines.append(f"{indent}sum = sum * {FACTOR}u + tile[{self.index.text}];")
        self.line = len(lines)

    def run(self, frame: Frame) -> None:
        index = self.index.bits(frame)
        if index >= self.length:
            fields = {"access": "read", "index": to_signed(index), "limit": self.length}
            frame.machine.fault(self.line, "local-bounds", frame.invocation, fields)
        add_to_sum(frame, index + 1 if index < self.length else 0)


@dataclass
class Assign:
    target: Expression
    value: Expression
    declares: str = ""  # the type

    def text(self) -> str:
        kind = f"{self.declares} " if self.declares else ""
        return f"{kind}{self.target.text} = {self.value.cast(self.target.signed).text}"

    def write(self, lines: list[str], indent: str) -> None:
        lines.append(f"{indent}{self.text()};")

    def run(self, frame: Frame) -> None:
        frame.variables[self.target.text] = self.value.bits(frame)


@dataclass
class Jump:
    text: str
    signal: type[Exception]

    def write(self, lines: list[str], indent: str) -> None:
        lines.append(indent + self.text)

    def run(self, frame: Frame) -> None:
        raise self.signal


BREAK = Jump("break;", BreakError)
CONTINUE = Jump("continue;", ContinueError)
RETURN = Jump("return sum;", ReturnError)
FINISH = Jump(f"sums[{INVOCATION.text}] = sum; return;", ReturnError)


@dataclass
class If:
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)

    def write(self, lines: list[str], indent: str) -> None:
        lines.append(f"{indent}if {self.condition.text} {{")
        write_all(self.then, lines, indent)
        if self.otherwise:
            lines.append(f"{indent}}} else {{")
            write_all(self.otherwise, lines, indent)
        lines.append(indent + "}")

    def run(self, frame: Frame) -> None:
        run_all(self.then if self.condition.bits(frame) else self.otherwise, frame)


@dataclass
class Loop:
    """Its counter, if any, is declared before it. Only the form "for" may hold a continue."""

    form: str  # "for", "do" or "forever"
    condition: Expression
    advance: Assign
    body: list[Statement]

    def write(self, lines: list[str], indent: str) -> None:
        test = self.condition.text
        head, foot = {
            "for": (f"for (; {test}; {self.advance.text()}) {{", "}"),
            "do": ("do {", f"}} while {test};"),
            "forever": (f"while (true) {{ if (!{test}) break;", "}"),
        }[self.form]
        lines.append(indent + head)
        write_all(self.body if self.form == "for" else [*self.body, self.advance], lines, indent)
        lines.append(indent + foot)

    def run(self, frame: Frame) -> None:
        again = self.form == "do" or self.condition.bits(frame)
        with suppress(BreakError):
            while again:
                frame.machine.step()  # its body may be empty
                with suppress(ContinueError):
                    run_all(self.body, frame)
                self.advance.run(frame)
                again = self.condition.bits(frame)


@dataclass
class Function:
    name: str
    body: list[Statement]

    def write(self, lines: list[str]) -> None:
        lines.append(f"uint {self.name}(uint sum, uint p, int q) {{")
        write_all([*self.body, RETURN], lines, "")
        lines.append("}")

    def call(self, frame: Frame) -> int:
        with suppress(ReturnError):
            run_all(self.body, frame)
        return frame.variables["sum"]


@dataclass
class Call:
    function: Function
    p: Expression
    q: Expression

    def write(self, lines: list[str], indent: str) -> None:
        arguments = f"sum, {self.p.cast(False).text}, {self.q.cast(True).text}"
        lines.append(f"{indent}sum = {self.function.name}({arguments});")

    def run(self, frame: Frame) -> None:
        variables = {
            "sum": frame.variables["sum"],
            "p": self.p.bits(frame),
            "q": self.q.bits(frame),
        }
        frame.variables["sum"] = self.function.call(
            Frame(frame.machine, frame.invocation, variables)
        )
