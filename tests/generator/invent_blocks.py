"""Makes up a shader's settings, types and buffers from a seed."""

import random

from blocks import (
    PLAIN_SCALARS,
    SIZED_SCALARS,
    Array,
    Buffer,
    Matrix,
    Member,
    Placed,
    Rules,
    Scalar,
    Struct,
    Type,
    Vector,
    round_up,
)
from shader import Shader

FIXED_TAIL_LENGTH = 48
DEEPEST_TYPE = 2


class BlockInventor:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        target = self.dice.choice(["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.2"])
        sized = target != "vulkan1.0" and self.chance(0.4)
        invocations, tile_length = self.dice.choice([1, 1, 5, 11]), self.dice.choice([11, 16, 40])
        self.shader = Shader(target, invocations, sized, seed % 3 == 0, tile_length)

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def type(self, scalars: tuple[Scalar, ...], depth: int) -> Type:
        roll = self.dice.random() * (1 if depth < DEEPEST_TYPE else 0.55)
        if roll < 0.45:
            return Vector(self.dice.choice(scalars), self.dice.choice([1, 1, 2, 3, 3, 4]))
        if roll < 0.55:
            return Matrix(self.dice.randint(2, 4), self.dice.randint(2, 4))
        if roll < 0.7:
            return Array(self.type(scalars, depth + 1), self.dice.randint(2, 3))
        members = tuple(self.type(scalars, depth + 1) for _ in range(self.dice.randint(1, 3)))
        self.shader.structs.append(Struct(f"S{len(self.shader.structs)}", members))
        return self.shader.structs[-1]

    def buffer(self, binding: int, kind: str) -> Buffer:
        sized = self.shader.has_sized_types and kind != "address"
        scalars = PLAIN_SCALARS + SIZED_SCALARS * sized
        packing = self.dice.choice(["std140", "std430", "scalar"])
        types = [self.type(scalars, 1) for _ in range(self.dice.randint(0, 2))]
        is_fixed = kind == "uniform" or self.chance(0.15)
        types.append(Array(self.type(scalars, 0), FIXED_TAIL_LENGTH * is_fixed))

        members, end = [], 0
        for each in types:
            rules = Rules(packing, self.chance(0.5))
            offset = round_up(end + self.dice.choice([0, 0, 5, 20]), rules.alignment(each))
            members.append(Member(offset, Placed(each, rules)))
            end = round_up(offset + rules.size(each), rules.alignment(each))
        count = self.dice.choice([0, 0, 2, 3]) * (kind != "address")
        is_written = kind != "uniform" and self.chance(0.6)
        owner = self.dice.randrange(self.shader.invocations) if is_written else None
        return Buffer(kind, binding, count, tuple(members), owner)
