"""A whole compute shader: its source, and its execution in the model."""

from dataclasses import dataclass, field

from blocks import POINTERS_BINDING, Buffer, Struct, spell
from expressions import INVOCATION, Frame
from machine import Inputs, Machine
from statements import FINISH, Function, write_all

# Push constants, by what they are used as.
COUNTS, OFFSETS, STRIDES, PICKS = range(3), range(3, 6), range(6, 8), range(8, 10)
ARGUMENT_COUNT = PICKS.stop

SIZED_FEATURES = [
    "shaderInt8",
    "shaderInt16",
    "shaderInt64",
    "storageBuffer8BitAccess",
    "storageBuffer16BitAccess",
    "uniformAndStorageBuffer8BitAccess",
    "uniformAndStorageBuffer16BitAccess",
]
FEATURES = [
    "scalarBlockLayout",
    "shaderStorageBufferArrayDynamicIndexing",
    "shaderUniformBufferArrayDynamicIndexing",
    "uniformBufferStandardLayout",
]


@dataclass
class Shader:
    target: str
    invocations: int
    has_sized_types: bool
    # Of matrices, arrays and structs. The optimiser may split these, which changes what fails.
    has_whole_loads: bool
    tile_length: int  # of a shared array
    structs: list[Struct] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    main: Function = field(default_factory=lambda: Function("main", []))

    def features(self) -> list[str]:
        return FEATURES + SIZED_FEATURES * self.has_sized_types

    def source(self) -> str:
        """Also tells each access its line, so it comes before any run."""
        addresses = [buffer for buffer in self.buffers if buffer.kind == "address"]
        extensions = ["scalar_block_layout"] + ["buffer_reference"] * len(addresses)
        extensions += ["shader_explicit_arithmetic_types"] * self.has_sized_types
        lines = ["#version 450", *(f"#extension GL_EXT_{name} : require" for name in extensions)]
        lines.append(f"layout(local_size_x = {self.invocations}) in;")
        for struct in self.structs:
            members = " ".join(f"{spell(m)} m{i};" for i, m in enumerate(struct.members))
            lines.append(f"struct {struct.name} {{ {members} }};")
        lines.append("layout(binding = 0) buffer Sums { uint sums[]; };")
        lines += [buffer.declaration() for buffer in self.buffers]
        # From a storage buffer lavapipe loads null where no invocation is active, and then reads
        # through that, so the shader as written would crash.
        table = f"layout(scalar, binding = {POINTERS_BINDING}) uniform Table"
        lines += [f"{table} {{ B{buffer.binding} pointers[2]; }};" for buffer in addresses]
        lines.append(f"shared uint tile[{self.tile_length}];")
        arguments = [f"uint a{i};" for i in range(ARGUMENT_COUNT)]
        arguments += [f"B{buffer.binding} b{buffer.binding};" for buffer in addresses]
        lines.append(f"layout(push_constant) uniform Args {{ {' '.join(arguments)} }} args;")

        for function in self.functions:
            function.write(lines)
        lines += ["void main() {", f"    uint sum = {INVOCATION.text} + 1u;"]
        lines += [
            f"    for (uint i = {INVOCATION.text}; i < tile.length(); i += {self.invocations}u)",
            "        tile[i] = i + 1u;",
            "    barrier();",
        ]
        write_all([*self.main.body, FINISH], lines, "")
        return "\n".join([*lines, "}", ""])

    def run(self, inputs: Inputs) -> tuple[Machine, list[int]]:
        """The machine afterwards, and each invocation's sum."""
        machine = Machine(inputs)
        frames = [Frame(machine, i, {"sum": i + 1}) for i in range(self.invocations)]
        return machine, [self.main.call(frame) for frame in frames]
