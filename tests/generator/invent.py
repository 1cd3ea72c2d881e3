"""Makes up a shader from a seed."""

from dataclasses import dataclass, replace

from blocks import UINT, Array, Buffer, Matrix, Placed, Struct, Vector
from expressions import (
    HELD,
    INVOCATION,
    LOCAL_INVOCATION,
    SUM,
    Expression,
    argument,
    choose,
    constant,
    table_pointer,
    variable,
)
from invent_blocks import BlockInventor
from shader import COUNTS, OFFSETS, PICKS, STRIDES, Shader
from statements import (
    BREAK,
    CONTINUE,
    FINISH,
    RETURN,
    Assign,
    Atomic,
    Call,
    Function,
    If,
    Jump,
    Load,
    Loop,
    Place,
    Statement,
    Store,
    TileLoad,
)

MOST_LEAVES = 20
DEEPEST_STATEMENT = 3


@dataclass(frozen=True)
class Scope:
    jumps: tuple[Jump, ...]
    numbers: tuple[Expression, ...] = ()  # parameters, then counters from the outside in
    depth: int = 0


class Inventor(BlockInventor):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.counter_count = 0
        self.is_filter = seed % 4 in (1, 2)  # its loops may run about a centre, and limit indices
        self.uniform_reads: set[tuple[Buffer, str]] = set()

    def argument(self, group: range) -> Expression:
        return argument(self.dice.choice(group))

    def small(self, scope: Scope) -> Expression:
        """Small while the arguments are tame."""
        return self.dice.choice(
            [
                constant(self.dice.randrange(4)),
                self.argument(OFFSETS),
                self.argument(OFFSETS),
                INVOCATION,
                SUM.apply(">>", 7).apply("&", 3),
                *scope.numbers,
            ]
        )

    def limited_index(self, i: Expression, other: Expression) -> Expression:
        reach, edge = self.argument(COUNTS), self.argument(OFFSETS).apply("&", 0xFFFF)
        return self.dice.choice(
            [
                i.apply("+", reach).apply("+", other),
                i.cast(True).call("abs"),
                i.cast(True).apply("-", other).call("abs").apply("*", 2),
                i.apply("+", other).call("min", reach),
                i.apply("+", other).call("max", edge),
                i.apply("+", other).call("clamp", constant(0), edge),
                SUM.call("min", reach),
                i.apply("*", self.argument(STRIDES)).apply("+", reach.apply("*", 3)),
                reach.cast(i.signed).apply("-", i).apply(">>", 1),
            ]
        )

    def long_index(self, scope: Scope) -> Expression:
        """Mostly affine in the innermost counter; the last few only look so."""
        if not scope.numbers or self.chance(0.15):
            return self.small(scope).apply("+", self.argument(OFFSETS))
        i, other = scope.numbers[-1], self.small(scope)
        if self.is_filter and self.chance(0.5):
            return self.limited_index(i, other)
        return self.dice.choice(
            [
                i,
                i,
                i.apply("+", other),
                other.apply("+", i),
                i.apply("*", self.dice.randint(2, 3)).apply("+", other),
                i.apply("*", self.argument(STRIDES)).apply("+", other),
                other.apply("*", self.argument(COUNTS)).apply("+", i),
                i.apply("<<", 1).apply("+", 1),
                self.argument(OFFSETS).apply("+", 16).apply("-", i),
                i.apply("+", self.argument(OFFSETS)).apply("-", 1),
                i.apply("*", i),
                i.apply("^", other),
                i.apply(">>", 1),
                choose(self.condition(scope), i, other),
            ]
        )

    def descriptor_index(self, buffer: Buffer, scope: Scope) -> Expression:
        """Dynamically uniform, which every device can do."""
        choices = [self.argument(PICKS), constant(self.dice.randrange(max(buffer.count, 1)))]
        if self.shader.invocations == 1:
            choices.append(self.small(scope).apply("&", 1).apply("*", self.argument(PICKS)))
            choices += [counter.apply("&", 1) for counter in scope.numbers[-1:] if self.is_filter]
        return self.dice.choice(choices) if buffer.count else constant(0)

    def descend(self, place: Place, index: Expression) -> None:
        place.placed, stride = place.placed.element()
        place.text += f"[{index.text}]"
        place.indices.append((index, stride))

    def is_one_access(self, placed: Placed, is_written: bool) -> bool:
        if isinstance(placed.kind, Vector):
            return True
        if len(placed.leaves()) > MOST_LEAVES:
            return False
        if not is_written:
            return self.shader.has_whole_loads
        # Before SPIR-V 1.4, glslang stores an array or a struct piece by piece.
        return isinstance(placed.kind, Matrix) or self.shader.target >= "vulkan1.2"

    def pointer(self, scope: Scope) -> Expression | None:
        """None stands for the push constant."""
        loaded = table_pointer(self.small(scope).apply("&", 1))
        chosen = choose(self.condition(scope), HELD, table_pointer(constant(1)))
        return self.dice.choice([None, None, loaded, loaded, HELD, HELD, HELD, chosen])

    def hold(self, scope: Scope, declares: bool = False) -> list[Statement]:
        value = table_pointer(self.small(scope).apply("&", 1))
        addresses = [buffer for buffer in self.shader.buffers if buffer.kind == "address"]
        return [Assign(HELD, value, f"B{buffer.binding}" * declares) for buffer in addresses]

    def place(
        self,
        buffer: Buffer,
        scope: Scope,
        is_written: bool,
        pointer: Expression | None,
        index: Expression,
    ) -> tuple[Place, str]:
        """Also returns its path without the indices."""
        descriptor = self.descriptor_index(buffer, scope)
        last = len(buffer.members) - 1
        number = last if self.chance(0.8) else self.dice.randint(0, last)
        member, shape = buffer.members[number], f".m{number}"
        text = buffer.name + f"[{descriptor.text}]" * bool(buffer.count) + shape
        place = Place(buffer, descriptor, text, member.placed, member.offset, [])
        if buffer.kind == "address" and pointer:
            place.pointer, place.text = pointer, pointer.text + shape
        if number == last:
            assert isinstance(member.placed.kind, Array)
            place.length = member.placed.kind.length
            self.descend(place, index)

        while parts := place.placed.parts():
            kind = place.placed.kind
            if self.is_one_access(place.placed, is_written) and self.chance(0.45):
                break
            if isinstance(kind, Struct) or self.chance(0.5):
                path, offset, place.placed = self.dice.choice(parts)
                place.text += path
                place.offset += offset
            else:
                index = self.small(scope).cast(False).apply("%", kind.length)
                self.descend(place, index)
            shape += path if isinstance(kind, Struct) else "[]"
        return place, shape

    def tile_access(self, scope: Scope) -> Statement:
        """Often with an index that can just be proved to fit, or just cannot."""
        length = self.shader.tile_length
        edge = length + self.dice.choice([0, 0, 1])
        index = self.dice.choice([self.long_index(scope), *scope.numbers, LOCAL_INVOCATION])
        bounded = [index.cast(False).apply("%", edge), index.apply("&", edge - 1), index, index]
        load = TileLoad(self.dice.choice(bounded), length)
        tests = [index.apply("<", edge), index.apply("<=", edge - 1)]
        if self.chance(0.3):
            return If(self.dice.choice(tests), [load])
        return If(index.apply(">=", edge), [], [load]) if self.chance(0.15) else load

    def buffer_access(
        self, buffer: Buffer, scope: Scope, pointer: Expression | None, index: Expression
    ) -> list[Statement]:
        is_written = buffer.owner is not None and self.chance(0.55)
        place, shape = self.place(buffer, scope, is_written, pointer, index)
        if buffer.kind == "uniform":
            # An optimiser may merge two reads of one constant, and one line then never reports.
            if (buffer, shape) in self.uniform_reads:
                return []
            self.uniform_reads.add((buffer, shape))
        if is_written and place.placed.kind == Vector(UINT, 1) and self.chance(0.6):
            return [Atomic(place)]
        return [Store(place) if is_written else Load(place)]

    def accesses(self, scope: Scope) -> list[Statement]:
        """Often neighbours, which share a test unless their pointer or index changes."""
        if self.chance(0.2):
            return [self.tile_access(scope)]
        buffer = self.dice.choice(self.shader.buffers)
        pointer, index = self.pointer(scope), self.long_index(scope)
        result = self.buffer_access(buffer, scope, pointer, index)
        for _ in range(
            self.dice.choice([0, 1, 2, 3] if buffer.kind == "address" else [0, 0, 0, 1])
        ):
            if self.chance(0.15):
                result += self.hold(scope)
            near = self.dice.choice([index, index, index.apply("+", 1), index.apply("-", 1)])
            result += self.buffer_access(buffer, scope, pointer, near)
        if buffer.owner is None or self.shader.invocations == 1:
            return result
        return [If(INVOCATION.apply("==", buffer.owner), result)]

    def condition(self, scope: Scope) -> Expression:
        number = scope.numbers[-1] if scope.numbers else self.small(scope)
        return self.dice.choice(
            [
                SUM.apply(">>", 5).apply("%", self.dice.randint(2, 5)).apply("==", 0),
                number.apply(self.dice.choice(["==", ">", "<"]), self.argument(COUNTS)),
                INVOCATION.apply("+", number).apply("&", 3).apply("==", 1),
            ]
        )

    def course(self, i: Expression, scope: Scope) -> tuple[Expression, Expression, Expression]:
        """A counter's first value, the condition to go on, and its next value."""
        count = self.dice.choice(
            [self.argument(COUNTS), self.argument(COUNTS), constant(self.dice.randint(1, 5))]
        )
        # A start that depends on the sum gives an end that moves while the loop runs.
        start = self.dice.choice([constant(0), constant(0), self.small(scope)])
        end = start.apply("+", count)
        step = self.dice.choice([constant(1), constant(2), self.argument(STRIDES)])
        up, down = i.apply("+", 1), i.apply("-", 1)
        if self.is_filter and i.signed and self.chance(0.6):
            return constant(0).apply("-", count), i.apply("<=", count), i.apply("+", step)
        return self.dice.choice(
            [
                (start, i.apply("<", end), up),
                (start, i.apply("<", end), up),
                (start, i.apply("<", end), i.apply("+", step)),
                (start, i.apply("<=", end), i.apply("+", step)),
                (start, end.cast(i.signed).apply(">", i), up),
                (constant(0), i.apply("!=", count), up),
                (INVOCATION, i.apply("<", count.apply("*", 3)), i.apply("+", step)),
                (end, i.apply(">", start), down),
                (count, i.apply(">=", 0) if i.signed else i.apply("<=", count), down),
            ]
        )

    def loop(self, scope: Scope) -> list[Statement]:
        i = variable(f"i{self.counter_count}", signed=self.chance(0.4))
        self.counter_count += 1
        start, condition, following = self.course(i, scope)
        form = self.dice.choice(["for", "for", "for", "do", "forever"])
        jumps = (scope.jumps[0], BREAK, BREAK) + (CONTINUE,) * (form == "for")
        inner = Scope(jumps, (*scope.numbers, i), scope.depth + 1)

        body = self.body(inner, self.dice.randint(1, 3))
        # A second step could jump over the one value that ends the loop, whatever the inputs.
        if self.chance(0.1) and "!=" not in condition.text:
            body.insert(0, If(self.condition(inner), [Assign(i, following)]))
        result: list[Statement] = [Assign(i, start, "int" if i.signed else "uint")]
        result.append(Loop(form, condition, Assign(i, following), body))
        if self.chance(0.4):
            result.append(Assign(SUM, SUM.apply("+", i)))
        return result

    def loop_without_counter(self, scope: Scope) -> Statement:
        """What it reads decides when it ends."""
        form = self.dice.choice(["for", "do", "forever"])
        jumps = (scope.jumps[0], BREAK) + (CONTINUE,) * (form == "for")
        body = self.body(Scope(jumps, scope.numbers, scope.depth + 1), self.dice.randint(1, 3))
        stir = Assign(SUM, SUM.apply("*", 0x9E3779B1).apply("+", 1))
        return Loop(form, SUM.apply(">>", 30).apply("!=", 0), stir, body)

    def statements(self, scope: Scope) -> list[Statement]:
        roll = self.dice.random()
        may_nest = scope.depth < DEEPEST_STATEMENT
        if may_nest and roll < 0.06:
            return [self.loop_without_counter(scope)]
        if 0.62 < roll < 0.68:
            return [*self.hold(scope), *self.accesses(scope)]
        if may_nest and roll < (0.45 if scope.depth == 0 else 0.2):
            return self.loop(scope)
        if may_nest and roll > 0.92:
            inner = replace(scope, depth=scope.depth + 1)
            branches = self.body(inner, 1), self.body(inner, self.dice.randint(0, 1))
            return [If(self.condition(scope), *branches)]
        if scope.depth > 0 and 0.8 < roll < 0.92:
            return [
                If(self.condition(scope), [self.dice.choice(scope.jumps)]),
                *self.accesses(scope),
            ]
        if self.shader.functions and 0.68 < roll < 0.8:
            function = self.dice.choice(self.shader.functions)
            return [Call(function, self.small(scope), self.small(scope))]
        return self.accesses(scope)

    def body(self, scope: Scope, length: int) -> list[Statement]:
        return [statement for _ in range(length) for statement in self.statements(scope)]


def invent(seed: int) -> Shader:
    inventor = Inventor(seed)
    shader, dice = inventor.shader, inventor.dice
    kinds = ["storage", *dice.sample(["storage", "uniform", "address"], dice.randint(1, 2))]
    if shader.target == "vulkan1.0":
        kinds = [kind for kind in kinds if kind != "address"]
    shader.buffers = [inventor.buffer(binding, kind) for binding, kind in enumerate(kinds, start=1)]

    parameters = Scope((RETURN,), (variable("q", signed=True), variable("p")), depth=1)
    for number in range(dice.randint(0, 2)):
        shader.functions.append(
            Function(
                f"f{number}",
                inventor.hold(parameters, declares=True) + inventor.body(parameters, 2),
            )
        )
    shader.main.body = inventor.hold(Scope(()), declares=True)
    shader.main.body += inventor.body(Scope((FINISH,)), dice.randint(3, 5))
    shader.main.body += inventor.loop(Scope((FINISH,)))
    shader.main.body += [
        Call(function, inventor.argument(OFFSETS), INVOCATION) for function in shader.functions
    ]
    return shader
