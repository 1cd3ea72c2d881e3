"""GLSL's types, and where each byte of them lies under each set of layout rules."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    vector: str
    size: int


UINT = Scalar("uint", "uvec", 4)
FLOAT = Scalar("float", "vec", 4)
PLAIN_SCALARS = (UINT, UINT, FLOAT, Scalar("int", "ivec", 4))
SIZED_SCALARS = (
    Scalar("uint8_t", "u8vec", 1),
    Scalar("uint16_t", "u16vec", 2),
    Scalar("uint64_t", "u64vec", 8),
)


@dataclass(frozen=True)
class Vector:
    """With a length of 1, a scalar."""

    scalar: Scalar
    length: int


@dataclass(frozen=True)
class Matrix:
    length: int
    rows: int


@dataclass(frozen=True)
class Array:
    """With a length of 0, one that the buffer's size ends."""

    element: "Type"
    length: int


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple["Type", ...]


Type = Vector | Matrix | Array | Struct


def spell(kind: Type) -> str:
    match kind:
        case Vector(scalar, length):
            return scalar.name if length == 1 else f"{scalar.vector}{length}"
        case Matrix(columns, rows):
            return f"mat{columns}x{rows}"
        case Array(element, length):
            base, bracket, inner = spell(element).partition("[")
            return f"{base}[{length or ''}]{bracket}{inner}"
        case Struct(name):
            return name


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


@dataclass(frozen=True)
class Rules:
    packing: str
    row_major: bool

    def as_array(self, matrix: Matrix) -> Array:
        if self.row_major:
            return Array(Vector(FLOAT, matrix.length), matrix.rows)
        return Array(Vector(FLOAT, matrix.rows), matrix.length)

    def alignment(self, kind: Type) -> int:
        least = 16 if self.packing == "std140" else 1
        match kind:
            case Vector(scalar, length):
                return scalar.size * (1 if self.packing == "scalar" else (1, 2, 4, 4)[length - 1])
            case Matrix():
                return self.alignment(self.as_array(kind))
            case Array(element):
                return max(least, self.alignment(element))
            case Struct(_, members):
                return max(least, *map(self.alignment, members))

    def stride(self, array: Array) -> int:
        return round_up(self.size(array.element), self.alignment(array))

    def offsets(self, struct: Struct) -> list[int]:
        offsets, end = [], 0
        for member in struct.members:
            offsets.append(round_up(end, self.alignment(member)))
            end = offsets[-1] + self.size(member)
        return offsets

    def size(self, kind: Type) -> int:
        match kind:
            case Vector(scalar, length):
                return scalar.size * length
            case Matrix():
                return self.size(self.as_array(kind))
            case Array(element, length):
                end = self.stride(kind) * (length - 1) + self.size(element)
            case Struct(_, members):
                end = self.offsets(kind)[-1] + self.size(members[-1])
        return end if self.packing == "scalar" else round_up(end, self.alignment(kind))


@dataclass(frozen=True)
class Leaf:
    path: str
    offset: int
    scalar: Scalar


@dataclass(frozen=True)
class Placed:
    """A type in a block. The components of a row-major matrix's column lie a gap apart."""

    kind: Type
    rules: Rules
    gap: int = 0

    def element(self) -> tuple["Placed", int]:
        """What an index selects, and its stride."""
        match self.kind:
            case Vector(scalar):
                return Placed(Vector(scalar, 1), self.rules), self.gap or scalar.size
            case Matrix(_, rows):
                stride = self.rules.stride(self.rules.as_array(self.kind))
                if self.rules.row_major:
                    return Placed(Vector(FLOAT, rows), self.rules, stride), FLOAT.size
                return Placed(Vector(FLOAT, rows), self.rules), stride
            case Array(element):
                return Placed(element, self.rules), self.rules.stride(self.kind)
            case Struct():
                raise TypeError("a struct has members, not elements")

    def parts(self) -> list[tuple[str, int, "Placed"]]:
        """The spelling, the offset and the type of each member or element."""
        if isinstance(self.kind, Struct):
            members = zip(self.rules.offsets(self.kind), self.kind.members, strict=True)
            return [(f".m{i}", at, Placed(m, self.rules)) for i, (at, m) in enumerate(members)]
        if isinstance(self.kind, Vector) and self.kind.length == 1:
            return []
        element, stride = self.element()
        return [(f"[{i}]", i * stride, element) for i in range(self.kind.length)]

    def leaves(self) -> list[Leaf]:
        if isinstance(self.kind, Vector) and self.kind.length == 1:
            return [Leaf("", 0, self.kind.scalar)]
        return [
            Leaf(path + leaf.path, offset + leaf.offset, leaf.scalar)
            for path, offset, part in self.parts()
            for leaf in part.leaves()
        ]


@dataclass(frozen=True)
class Member:
    offset: int
    placed: Placed


# A table in memory has pointers to these offsets of the buffer that is reached by address.
POINTER_OFFSETS = (0, 32)
POINTERS_BINDING = 4


@dataclass(frozen=True, eq=False)
class Buffer:
    """A block whose last member is a long array."""

    kind: str  # "storage", "uniform" or "address"
    binding: int
    count: int  # of descriptors; 0 if it is no array of them
    members: tuple[Member, ...]
    # The one invocation that uses it and may write, so that none race. None: all may read.
    owner: int | None

    @property
    def name(self) -> str:
        return f"args.b{self.binding}" if self.kind == "address" else f"b{self.binding}"

    def declaration(self) -> str:
        packing = self.members[0].placed.rules.packing
        members = " ".join(
            f"layout(offset = {m.offset}{', row_major' * m.placed.rules.row_major}) "
            f"{spell(m.placed.kind)} m{i};"
            for i, m in enumerate(self.members)
        )
        block = f"B{self.binding} {{ {members} }}"
        if self.kind == "address":
            qualifiers = f"{packing}, buffer_reference, buffer_reference_align = 4"
            return f"layout({qualifiers}) buffer {block};"
        keyword = "uniform" if self.kind == "uniform" else "buffer"
        array = f"[{self.count}]" if self.count else ""
        return f"layout({packing}, binding = {self.binding}) {keyword} {block} {self.name}{array};"
