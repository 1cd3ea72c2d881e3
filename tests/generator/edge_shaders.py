"""Made-up shaders whose indices come from push constants, specialization constants and the launch,
with a model that runs them. Every value is a uint, and a signed operation casts its operands."""

import operator
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

MASK = 0xFFFFFFFF
PUSH_BLOCK = "uint p0, p1[2]; Word p3; uvec2 p4;"
PUSHED = ["p0", "p1[0]", "p1[1]", "p3.word", "p4.x", "p4.y"]
CONSTANTS = ["SIDE", "S1", "LENGTH"]
BUILT_INS = [f"gl_{name}ID.x" for name in ("GlobalInvocation", "LocalInvocation", "WorkGroup")]
LAUNCHED = "gl_NumWorkGroups.x"
LOCALS, PRIVATE = ["a", "b", "v.x", "v.y"], "g"
# Of a struct Outer. `s` is one of main's, and `h` is private.
MEMBERS = [".first", ".inner.low", ".inner.whole", ".pair[0]", ".pair[1]"]
EDGES = [0x7FFFFFFE, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFF8, 0xFFFFFFFE, MASK]
EDGES += [1 << 16, 1 << 29, 1 << 30, 0x55555556, 0x3FFFFFFF]
DESCRIPTORS, MEMBER_LENGTH = 3, 12
MOST_STEPS = 250


@dataclass(frozen=True)
class Access:
    line: int
    kind: str  # buffer, descriptor, member or local
    binding: int
    index: int
    follows_undefined: bool


@dataclass
class Invocation:
    values: dict[str, int]
    dice: random.Random  # for what is undefined, or comes from memory
    accesses: list[Access] = field(default_factory=list)
    steps: int = 0
    has_met_undefined: bool = False

    def count_round(self) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise OutOfStepsError

    def anything(self) -> int:
        return self.dice.choice([self.dice.randrange(64), self.dice.choice(EDGES)])


class OutOfStepsError(Exception):
    """What it has touched until then, it has touched all the same."""


Value = Callable[[Invocation], int]
# Returns "break", "continue", "return", or nothing.
Step = Callable[[Invocation], str]


def signed(word: int) -> int:
    return word - (word >> 31 << 32)


def signed_quotient(a: int, b: int) -> int | None:
    x, y = signed(a), signed(b)
    if y == 0 or (x, y) == (-(1 << 31), -1):
        return None
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def clamp(x: int, low: int, high: int) -> int | None:
    return min(max(x, low), high) if low <= high else None


# The text, and what it gives: None where that is undefined.
OPERATIONS: list[tuple[str, Callable[..., int | None]]] = [
    *[("({} + {})", operator.add)] * 6,
    *[("({} - {})", operator.sub)] * 2,
    *[("({} * {})", operator.mul)] * 4,
    ("({} / {})", lambda a, b: a // b if b else None),
    ("({} % {})", lambda a, b: a % b if b else None),
    ("({0} - {0} / {1} * {1})", lambda a, b: a % b if b else a),
    ("uint(int({}) / int({}))", signed_quotient),
    ("uint(int({}) % int({}))", lambda a, b: a % b if signed(a) >= 0 and signed(b) > 0 else None),
    ("({} << {})", lambda a, b: a << b if b < 32 else None),
    ("({} >> {})", lambda a, b: a >> b if b < 32 else None),
    ("uint(int({}) >> {})", lambda a, b: signed(a) >> b if b < 32 else None),
    ("({} & {})", operator.and_),
    ("({} & ~{})", lambda a, b: a & ~b),
    ("({} | {})", operator.or_),
    ("({} ^ {})", operator.xor),
    *[("min({}, {})", min)] * 2,
    ("max({}, {})", max),
    ("uint(min(int({}), int({})))", lambda a, b: min(signed(a), signed(b))),
    ("uint(max(int({}), int({})))", lambda a, b: max(signed(a), signed(b))),
    ("uint(abs(int({} - {})))", lambda a, b: abs(signed((a - b) & MASK))),
    ("high({}, {})", lambda a, b: a * b >> 32),
    ("clamp({}, 1u, {})", lambda a, b: clamp(a, 1, b)),
    (
        "uint(clamp(int({}), 0, int({}) - 1))",
        lambda a, b: clamp(signed(a), 0, signed(b - 1 & MASK)),
    ),
]
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def compare(
    how: str, a: tuple[str, Value], b: tuple[str, Value], with_sign: bool
) -> tuple[str, Value]:
    test, read = COMPARISONS[how], signed if with_sign else int
    text = f"int({a[0]}) {how} int({b[0]})" if with_sign else f"{a[0]} {how} {b[0]}"
    return text, lambda run: test(read(a[1](run)), read(b[1](run)))


def variable(name: str) -> tuple[str, Value]:
    return name, lambda run: run.values[name]


def run_all(steps: Sequence[Step], run: Invocation) -> str:
    return next((end for step in steps if (end := step(run))), "")


class Shader:
    """Each access has a line and a binding of its own, so that a proof is judged by every one."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.lines: list[str] = []
        self.declarations: list[str] = []
        self.names = [*PUSHED, *CONSTANTS, *BUILT_INS, LAUNCHED, PRIVATE]
        self.targets: list[str] = []
        self.callee: list[Step] = []
        self.counters = 0
        self.has_structs = self.dice.random() < 0.5
        self.is_relaxed = self.has_structs and self.dice.random() < 0.3
        self.structs: list[str] = []
        # One site that fails spoils the whole proof, so those with more sites have less nesting.
        self.depth = self.dice.choice([0, 0, 1, 2]) if self.has_structs else 2
        self.write("void callee(inout uint x, uint y) {")
        self.callee = self.function(["x", "y"], ["h"])
        self.write("void main() {")
        firsts = [(name, self.value(1)) for name in (*LOCALS, PRIVATE)]
        firsts += [(name, self.value(1)) for name in self.members_of(["s", "h"])]
        self.write("uint a, b; uvec2 v; Outer s; g = 0u;")
        steps = [self.assign(name, value) for name, value in firsts]
        self.main = [*steps, *self.function(LOCALS, ["s", "h"])]

    def write(self, text: str) -> None:
        self.lines.append(text)

    def members_of(self, structs: list[str]) -> list[str]:
        return [name + member for name in structs for member in MEMBERS if self.has_structs]

    def function(self, own: list[str], structs: list[str]) -> list[Step]:
        outer, members = self.names, self.members_of(structs)
        self.structs = structs if self.has_structs else []
        self.names, self.targets = [*outer, *members, *own, *own], [*own, *members, PRIVATE]
        steps = self.block(self.depth, in_loop=False)
        self.write("}")
        self.names, self.structs = outer, []
        return steps

    def source(self) -> str:
        """What comes before the functions is on the first lines, whose count is fixed."""
        head = [
            "layout(local_size_x_id = 0) in; const uint SIDE = gl_WorkGroupSize.x;",
            "layout(constant_id = 1) const uint S1 = 1u;",
            "layout(constant_id = 2) const uint LENGTH = 8u;",
            "struct Word { uint word; };",
            f"layout(push_constant) uniform P {{ {PUSH_BLOCK} }};",
            f"struct Inner {{ {'mediump' if self.is_relaxed else ''} uint low; uint whole; }};",
            "struct Outer { uint first; Inner inner; uint pair[2]; }; Outer h;",
            "Inner swapped(Inner i) { return Inner(i.whole, i.low); }",
            "void grow(inout Outer o, uint by) { o.inner.whole += by; }",
            "layout(binding = 0) uniform M { uint memory; }; shared uint tile[LENGTH]; uint g;",
            "uint high(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }",
            *self.declarations,
        ]
        return "\n".join(["#version 450", " ".join(head), *self.lines, ""])

    def literal(self) -> tuple[str, Value]:
        number = self.dice.choice([*range(9), 15, 16, 31] * 4 + EDGES[:7])
        return f"{number}u", lambda _: number

    def value(self, depth: int) -> tuple[str, Value]:
        luck = self.dice.random()
        if depth == 0 or luck < 0.3:
            if luck < 0.005:
                return "memory", lambda run: run.values["memory"]
            if self.structs and luck < 0.1:
                return variable(self.dice.choice(self.members_of(self.structs)))
            recent = self.names[-6:] if self.dice.random() < 0.5 else self.names
            return variable(self.dice.choice(recent))
        a = self.value(depth - 1)
        b = self.literal() if self.dice.random() < 0.4 else self.value(depth - 1)
        if luck < 0.36:
            test = self.condition(0)
            text = f"({test[0]} ? {a[0]} : {b[0]})"
            return text, lambda run: a[1](run) if test[1](run) else b[1](run)
        form, compute = self.dice.choice(OPERATIONS)

        def result(run: Invocation) -> int:
            exact = compute(a[1](run), b[1](run))
            run.has_met_undefined |= exact is None
            return run.anything() if exact is None else exact & MASK

        return form.format(a[0], b[0]), result

    def condition(self, depth: int) -> tuple[str, Value]:
        if depth == 0 or self.dice.random() < 0.7:
            limit = self.literal() if self.dice.random() < 0.3 else self.value(depth)
            how = self.dice.choice([*COMPARISONS, "<", ">="])
            return compare(how, self.value(1), limit, self.dice.random() < 0.3)
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        if self.dice.random() < 0.5:
            return f"({a[0]} && {b[0]})", lambda run: a[1](run) and b[1](run)
        return f"({a[0]} || !({b[0]}))", lambda run: a[1](run) or not b[1](run)

    def store(self, text: str, values: dict[str, Value]) -> Step:
        """A statement that gives several variables new values at once."""
        self.write(text)

        def step(run: Invocation) -> str:
            for name, word in [(name, value(run)) for name, value in values.items()]:
                is_undefined = self.is_relaxed and name.endswith(".low") and word > 0xFFFF
                run.has_met_undefined |= is_undefined
                run.values[name] = run.anything() if is_undefined else word
            return ""

        return step

    def assign(self, name: str, value: tuple[str, Value]) -> Step:
        return self.store(f"{name} = {value[0]};", {name: value[1]})

    def change_struct(self) -> Step:
        """An access follows, to show whether the proof has seen the change."""
        to, source = self.dice.choice(self.structs), self.dice.choice(self.structs)
        a, b = self.value(1), self.value(1)
        low, whole = f"{to}.inner.low", f"{to}.inner.whole"
        given = {member: variable(source + member)[1] for member in MEMBERS}

        def either(condition: Value, first: Value, name: str) -> Value:
            return lambda run: first(run) if condition(run) else run.values[name]

        def names_element(i: int) -> Value:
            return lambda run: selector[1](run) & 1 == i

        # One that is undefined would choose anew for each member.
        selector = self.value(0)
        test = compare("<", selector, self.value(0), with_sign=False)
        choices: list[tuple[str, dict[str, Value]]] = [
            (f"{to} = {source};", {to + member: given[member] for member in MEMBERS}),
            (
                f"{to} = {test[0]} ? {source} : {to};",
                {to + m: either(test[1], given[m], to + m) for m in MEMBERS},
            ),
            (f"{to}.inner = Inner({a[0]}, {b[0]});", {low: a[1], whole: b[1]}),
            (
                f"{to}.inner = swapped({source}.inner);",
                {low: given[".inner.whole"], whole: given[".inner.low"]},
            ),
            (f"grow({to}, {a[0]});", {whole: lambda run: run.values[whole] + a[1](run) & MASK}),
            (
                f"{to}.pair[{selector[0]} & 1u] = {a[0]};",
                {
                    f"{to}.pair[{i}]": either(names_element(i), a[1], f"{to}.pair[{i}]")
                    for i in (0, 1)
                },
            ),
        ]
        text, values = self.dice.choice(choices)
        watched = self.dice.choice([*values, *values, *self.members_of([to])])
        steps = [self.assign(watched, self.literal())] if self.dice.random() < 0.5 else []
        steps += [self.store(text, values), self.access(variable(watched))]
        return lambda run: run_all(steps, run)

    def access(self, given: tuple[str, Value] | None = None) -> Step:
        kinds = ["buffer"] * 12 + ["descriptor", "member", "local"]
        kind = "buffer" if given else self.dice.choice(kinds)
        binding = len(self.declarations) + 1
        index = given or self.value(self.dice.choice([0, 1, 1, 2]))
        members, array, place = {
            "buffer": ("uint d[];", "", f"b{binding}.d[{index[0]}]"),
            "descriptor": ("uint d;", f"[{DESCRIPTORS}]", f"b{binding}[{index[0]}].d"),
            "member": (f"uint d[{MEMBER_LENGTH}], after;", "", f"b{binding}.d[{index[0]}]"),
            "local": ("uint d;", "", f"tile[{index[0]}]"),
        }[kind]
        self.declarations.append(
            f"layout(binding = {binding}) buffer B{binding} {{ {members} }} b{binding}{array};"
        )
        self.write(f"atomicAdd({place}, 1u);")
        line = len(self.lines) + 2

        def step(run: Invocation) -> str:
            at = index[1](run)
            run.accesses.append(Access(line, kind, binding, at, run.has_met_undefined))
            return ""

        return step

    def branch(self, depth: int, in_loop: bool) -> Step:
        test = self.condition(1)
        self.write(f"if ({test[0]}) {{")
        first = self.block(depth - 1, in_loop, most=2)
        self.write("} else {")
        second = self.block(depth - 1, in_loop, most=2) if self.dice.random() < 0.4 else []
        self.write("}")
        return lambda run: run_all(first if test[1](run) else second, run)

    def switch(self, depth: int) -> Step:
        selector, cases = self.value(1), []
        self.write(f"switch ({selector[0]}) {{")
        for label in ("case 0u", "case 2u", "default"):
            self.write(f"{label}:")
            steps, ends = self.block(depth - 1, False, most=1), self.dice.random() < 0.7
            self.write("break;" if ends or label == "default" else "")
            cases.append([*steps, *([lambda _: "break"] if ends else [])])
        self.write("}")

        def step(run: Invocation) -> str:
            first = {0: 0, 2: 1}.get(selector[1](run), 2)
            end = run_all([each for case in cases[first:] for each in case], run)
            return end if end == "return" else ""

        return step

    def leave(self, in_loop: bool) -> Step:
        how = self.dice.choice(["break", "continue", "return"] if in_loop else ["return"])
        test = self.condition(1)
        self.write(f"if ({test[0]}) {how};")
        return lambda run: how if test[1](run) else ""

    def loop(self, depth: int) -> Step:
        self.counters += 1
        name, is_fixed = f"i{self.counters}", self.dice.random() < 0.25
        start, limit, stride = (self.literal() if is_fixed else self.value(n) for n in (1, 1, 0))
        stride = self.literal() if self.dice.random() < 0.6 else stride
        sign, move, hows = self.dice.choice(
            [("+", operator.add, ["<", "<", "<=", "!="])] * 5
            + [("-", operator.sub, [">", ">="]), ("*", operator.mul, ["<"])]
            + [(">>", operator.rshift, [">"])]
        )
        stride = ("1u", lambda _: 1) if sign == ">>" else stride
        test = compare(self.dice.choice(hows), variable(name), limit, self.dice.random() < 0.3)
        tests_first = self.dice.random() < 0.85
        if tests_first:
            self.write(f"for (uint {name} = {start[0]}; {test[0]}; {name} {sign}= {stride[0]}) {{")
        else:
            self.write(f"uint {name} = {start[0]}; do {{")
        outer, self.names = self.names, [*self.names, *[name] * 4]
        targets = self.targets
        self.targets = [*targets, *[name] * 4] if self.dice.random() < 0.3 else targets
        body = self.block(depth - 1, True)
        if depth > 1 and self.dice.random() < 0.2:
            body.append(self.unrolled(name))
        self.names, self.targets = outer, targets
        self.write("}" if tests_first else f"}} while ({name} {sign}= {stride[0]}, {test[0]});")

        def step(run: Invocation) -> str:
            run.values[name] = start[1](run)
            goes_on = not tests_first or test[1](run)
            while goes_on:
                run.count_round()
                end = run_all(body, run)
                if end in ("break", "return"):
                    return "" if end == "break" else end
                run.values[name] = move(run.values[name], stride[1](run)) & MASK
                goes_on = test[1](run)
            return ""

        return step

    def unrolled(self, counter: str) -> Step:
        """A fixed loop, which moves the counter of the one around it."""
        other, first = self.dice.choice(self.targets), self.dice.choice([0, 0, 0, 1])
        rounds = self.dice.choice(["1u", "2u", "3u", "4u", "S1", "S1", "p0", "p1[0]"])
        how = self.dice.choice(["<", "<", "<", "<="])
        self.write(f"for (uint k = {first}u; k {how} {rounds}; k++) {{")
        body = [self.access()]
        if self.dice.random() < 0.5:
            test = self.condition(0)
            self.write(f"if ({test[0]}) break;")
            body.append(lambda run: "break" if test[1](run) else "")
        body += [self.increment(counter), self.increment(other)]
        self.write("}")

        def step(run: Invocation) -> str:
            limit = run.values[rounds] if rounds in run.values else int(rounds[:-1])
            for _ in range(first, limit + (how == "<=")):
                run.count_round()
                if run_all(body, run):
                    break
            return ""

        return step

    def increment(self, name: str) -> Step:
        return self.assign(name, (f"{name} + 1u", lambda run: run.values[name] + 1 & MASK))

    def call(self) -> Step:
        target, argument = self.dice.choice(LOCALS), self.value(1)
        self.write(f"callee({target}, {argument[0]});")

        def step(run: Invocation) -> str:
            run.values |= {"x": run.values[target], "y": argument[1](run)}
            run_all(self.callee, run)
            run.values[target] = run.values["x"]
            return ""

        return step

    def change(self) -> Step:
        name = self.dice.choice(self.targets)
        if self.dice.random() < 0.4:
            return self.assign(name, self.value(2))
        by = self.literal() if self.dice.random() < 0.6 else self.value(0)
        sign, move = self.dice.choice(
            [("+", operator.add)] * 4 + [("-", operator.sub), ("^", operator.xor)]
        )
        text = f"{name} {sign} {by[0]}"
        return self.assign(name, (text, lambda run: move(run.values[name], by[1](run)) & MASK))

    def block(self, depth: int, in_loop: bool, most: int = 3) -> list[Step]:
        makers: list[Callable[[], Step]] = [self.access, self.access, self.change, self.change]
        makers += [lambda: self.leave(in_loop)]
        if depth > 0:
            makers += [lambda: self.branch(depth, in_loop), *[lambda: self.loop(depth)] * 3]
            makers += [lambda: self.switch(depth)] * (self.dice.random() < 0.3)
        if self.structs:
            makers += [self.change_struct] * 4
        if self.callee:
            makers.append(self.call)
        count = self.dice.randint(1, most)
        steps = [self.dice.choice(makers)() for _ in range(count)]
        return [*steps, self.access()] if most == 3 else steps

    def run(self, values: dict[str, int], dice: random.Random) -> list[Access]:
        run = Invocation({**values, PRIVATE: 0}, dice)
        run.values["memory"] = run.anything()
        with suppress(OutOfStepsError):
            run_all(self.main, run)
        return run.accesses
