"""The ways that shaders load and store tensors, each proved to the byte or not at all."""

import subprocess
import sys
import tempfile
from pathlib import Path

from edges import ask, compile_source

EXIT_SKIP = 77
HEAD = """#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x_id = 0) in; layout(constant_id = 1) const uint MODE = 0u;
layout(push_constant) uniform P { uint rows, columns, k; };
layout(binding = 0) uniform U { uint memory; }; layout(binding = 1) buffer B { uint d[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Block { uint w[4]; };
coopmat<uint, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> m; shared uint tile[256]; uint g;
#define G gl_WorkGroupID.x
#define TENSOR(mode) setTensorLayoutDimensionNV(createTensorLayoutNV(2, mode), rows, columns)
#define BLOCKS(size) setTensorLayoutDimensionNV(\
    setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1u, size), rows, columns)
#define TILE(tensor, row, column) sliceTensorLayoutNV(tensor, row, 16u, column, 16u)
#define LOAD(tensor, row, column) coopMatLoadTensorNV(m, d, 0u, TILE(tensor, row, column))
#define DECODE(size, read) uint f(const in Block b, const in uint at[2], const in uint i[2]) \
    { return read; } void main() { coopMatLoadTensorNV(m, d, 0u, TILE(BLOCKS(size), 0u, 0u), f); }
#define EACH(code) uint f(const in uint r, const in uint c, const in uint e, const in uint more) \
    { code; return e; } void main() { g = 5u; coopMatPerElementNV(m, m, f, k); }
"""
# Whatever follows the head is on one line.
LINE = HEAD.count("\n") + 1
GROUPS, CLAMP_TO_EDGE, ROWS, COLUMNS, K = 4, 2, 40, 64, 3


def words_to(row: int, column: int, stride: int = COLUMNS) -> int:
    return row * stride + column + 1


def in_main(body: str) -> str:
    return f"void main() {{ {body}; }}"


# The functions, and how many words their buffer must have.
IDIOMS: list[tuple[str, int | None]] = [
    (in_main("LOAD(TENSOR(0), 16u * G, 0u)"), words_to(63, 15)),
    (in_main("LOAD(TENSOR(1), 16u * G, 0u)"), words_to(ROWS - 1, 15)),
    (in_main("LOAD(TENSOR(1), memory, memory)"), ROWS * COLUMNS),
    (in_main("LOAD(TENSOR(MODE), 16u * G, 8u)"), words_to(ROWS - 1, 23)),
    (in_main("LOAD(TENSOR(3), 0u, 0u)"), ROWS * COLUMNS),
    (in_main("LOAD(TILE(TENSOR(0), 1u, 2u), 3u, 4u)"), words_to(19, 21)),
    (in_main("LOAD(setTensorLayoutStrideNV(TENSOR(0), 100u, 1u), 0u, 0u)"), words_to(15, 15, 100)),
    (in_main("coopMatStoreTensorNV(m, d, k, TILE(TENSOR(0), 0u, 0u))"), K + words_to(15, 15)),
    (
        in_main("for (uint c = 0u; c < columns; c += 16u) LOAD(TENSOR(0), 0u, c)"),
        words_to(15, COLUMNS - 1),
    ),
    (
        in_main(
            "tensorLayoutNV<2> t = TILE(TENSOR(0), 0u, 0u); for (uint i = 0u; i < k; i++) "
            "{ coopMatLoadTensorNV(m, d, 0u, t); t = TILE(t, 16u, 0u); }"
        ),
        words_to(16 * K - 1, 15),
    ),
    (
        "tensorLayoutNV<2> wide(const in tensorLayoutNV<2> t) "
        "{ return setTensorLayoutStrideNV(t, 100u, 1u); } "
        + in_main("tensorLayoutNV<2> t = TENSOR(0); if (memory > 0u) t = wide(t); LOAD(t, 0u, 0u)"),
        words_to(15, 15, 100),
    ),
    (in_main("LOAD(TENSOR(0), memory, 0u)"), None),
    (in_main("LOAD(TENSOR(0), G - 1u, 0u)"), None),
    (in_main("coopMatLoadTensorNV(m, tile, 0u, TILE(TENSOR(0), 0u, 0u))"), None),
    ("DECODE(4u, b.w[i[1]])", 4 * words_to(15, 3, COLUMNS // 4)),
    ("DECODE(8u, b.w[i[1] / 2u] + tile[at[0] % 256u])", 4 * words_to(15, 1, COLUMNS // 8)),
    ("DECODE(k + 1u, b.w[i[1]])", 4 * words_to(15, 3, COLUMNS // 4)),
    ("DECODE(k + 2u, b.w[i[1]])", None),
    ("DECODE(4u, b.w[at[1]])", None),
    ("EACH(d[r * columns + c + more + g] = e)", words_to(15, 15) + K + 5),
    ("EACH(d[g++] = e)", None),
    ("EACH(d[e] = e)", None),
    (in_main("for (int i = 0; i < m.length(); i++) d[k] += m[i]"), K + 1),
    (in_main("for (int i = 0; i <= m.length(); i++) d[k] += m[i]"), None),
    (
        in_main(
            "coopmat<uint, gl_ScopeWorkgroup, 32, 16, gl_MatrixUseAccumulator> larger; "
            "for (int i = 0; i < larger.length(); i++) d[k] += m[i]"
        ),
        None,
    ),
]


def main() -> int:
    command = [0, GROUPS, 32, CLAMP_TO_EDGE, 0, ROWS, COLUMNS, K, 0, 0, 0]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "idiom.comp")
        try:
            compile_source(f"{HEAD}void main() {{}}\n", source, "vulkan1.3")
        except subprocess.CalledProcessError:
            print("this glslang has no GL_NV_cooperative_matrix2")
            return EXIT_SKIP
        for functions, words in IDIOMS:
            for module in compile_source(f"{HEAD}{functions}\n", source, "vulkan1.3"):
                lines, [proof] = ask(module, [command])
                got = proof[1][2] // 4 if proof and LINE in lines else None
                if got != words:
                    failures += 1
                    print(f"{module.name}: {got} words, not {words}: {functions}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
