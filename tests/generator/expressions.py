"""32-bit integer expressions, each as GLSL and as its value in the model."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from machine import Machine

MASK = 0xFFFFFFFF

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": operator.mod,
    "&": operator.and_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

FUNCTIONS: dict[str, Callable[..., int]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "clamp": lambda value, least, most: min(max(value, least), most),
}


@dataclass
class Frame:
    machine: Machine
    invocation: int
    variables: dict[str, int]


def to_signed(bits: int) -> int:
    return bits - (bits >> 31 << 32)


@dataclass(frozen=True)
class Expression:
    text: str
    bits: Callable[[Frame], int]
    signed: bool = False

    def value(self, frame: Frame) -> int:
        return to_signed(self.bits(frame)) if self.signed else self.bits(frame)

    def cast(self, signed: bool) -> "Expression":
        if signed == self.signed:
            return self
        return Expression(f"{'int' if signed else 'uint'}({self.text})", self.bits, signed)

    def apply(self, symbol: str, other: "Expression | int") -> "Expression":
        """In this expression's type. Only unsigned ones may take %."""
        right = (constant(other) if isinstance(other, int) else other).cast(self.signed)
        return Expression(
            f"({self.text} {symbol} {right.text})",
            lambda frame: OPERATORS[symbol](self.value(frame), right.value(frame)) & MASK,
            self.signed,
        )

    def call(self, name: str, *others: "Expression") -> "Expression":
        """In this expression's type."""
        operands = [self, *(other.cast(self.signed) for other in others)]
        return Expression(
            f"{name}({', '.join(operand.text for operand in operands)})",
            lambda frame: FUNCTIONS[name](*(operand.value(frame) for operand in operands)) & MASK,
            self.signed,
        )


def constant(value: int) -> Expression:
    return Expression(f"{value}u", lambda _: value)


def choose(condition: Expression, yes: Expression, no: Expression) -> Expression:
    """In the type of yes."""
    other = no.cast(yes.signed)
    return Expression(
        f"({condition.text} ? {yes.text} : {other.text})",
        lambda frame: (yes if condition.bits(frame) else other).bits(frame),
        yes.signed,
    )


def argument(index: int) -> Expression:
    return Expression(f"args.a{index}", lambda frame: frame.machine.inputs.arguments[index])


def variable(name: str, signed: bool = False) -> Expression:
    return Expression(name, lambda frame: frame.variables[name], signed)


INVOCATION = Expression("gl_GlobalInvocationID.x", lambda frame: frame.invocation)
LOCAL_INVOCATION = Expression("gl_LocalInvocationID.x", lambda frame: frame.invocation)
# Everything that is read goes into it, so that no optimiser may drop a read.
SUM = variable("sum")
# A pointer in a variable of each function. The value of a pointer is its place in the table.
HELD = variable("held")


def table_pointer(index: Expression) -> Expression:
    return Expression(f"pointers[{index.text}]", index.bits)
