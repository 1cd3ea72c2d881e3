"""The ways that real shaders index, each of which must be proved to the byte, or not at all."""

import sys
import tempfile
from pathlib import Path

from edges import ask, compile_source

HEAD = """#version 450
layout(local_size_x_id = 0) in; layout(constant_id = 1) const uint S = 1u;
layout(push_constant) uniform P { uint n, m; int k; };
layout(binding = 0) uniform U { uint memory; }; layout(binding = 1) buffer B { uint d[]; };
#define X gl_GlobalInvocationID.x
#define T gl_LocalInvocationID.x
void put(uint i) { atomicAdd(d[i], 1u); }
struct Inner { mediump uint low; uint whole; }; struct Outer { uint first; Inner inner; };
void spoil(inout Inner inner) { inner = Inner(0u, memory); }
"""
PUT_LINE = HEAD[: HEAD.index("void put")].count("\n") + 1
GROUPS, SIDE, SPECIALIZED, N, M, K = 4, 32, 3, 100, 10, -5
LAUNCHED = GROUPS * SIDE
# The body of main, and how many words its buffer must have.
IDIOMS: list[tuple[str, int | None]] = [
    ("put(X);", LAUNCHED),
    ("if (X >= n) return; put(X);", N),
    ("uint i = 4u * X; if (X >= n || m == 0u) return; put(i + 3u);", 4 * N),
    ("uvec2 p = uvec2(T, X / 32u); if (all(lessThan(p, uvec2(m, 2)))) put(p.y * m + p.x);", 2 * M),
    ("if (X + S <= n) for (uint i = 0u; i < S; i++) put(X + i);", N),
    ("for (uint i = X; i < 2u * n; i += gl_NumWorkGroups.x * 32u) put(i);", 2 * N),
    ("for (uint i = 4u * T; i < n; i += 128u) put(i + 3u);", N),
    ("uint at = m; for (uint i = 0u; i < S; i++) { put(at); at += n; }", M + 2 * N + 1),
    ("for (int i = int(n) - 1; i >= 0; i--) put(uint(i));", N),
    ("for (uint s = 16u; s > 0u; s >>= 1) if (T < s) put(T + s);", 32),
    # It needs 31, but all that is known of a counter that doubles is its limit.
    ("for (uint s = 1u; s < 32u; s *= 2u) if (T >= s) put(T - s);", 32),
    ("put(uint(clamp(int(X) + k, 0, int(n) - 1)));", N),
    ("put(X < n ? X : n - 1u);", N),
    ("put(X - X / m * m);", M),
    ("put(memory & 63u);", 64),
    ("if (S == 2u) put(1000u); else put(S);", SPECIALIZED + 1),
    ("uint side = 0u; for (uint i = 0u; i < memory; i++) { put(side); side ^= 1u; }", 2),
    ("uint at = 0u; for (uint i = 0u; i < memory; i++) { put(at); at = m; }", M + 1),
    ("uint i = 0u; while (i < n) for (uint j = 0u; j < 4u; j++) put(i++);", N),
    ("uint i = 0u; while (i < n) for (uint j = 0u; j < S; j++) put(i++);", N + 2),
    # Neither of these inner loops has as many rounds as its limit says.
    ("uint i = 0u; while (i < 11u) for (uint j = 1u; j < S; j++) put(i++);", 12),
    (
        "uint i = n; for (uint o = 0u; o < m; o++) { put(i); for (int j = 0; j < k; j++) i++; }",
        None,
    ),
    # Each pair of groups has its share of the sum, and counts its rounds from zero.
    (
        "uint at = gl_WorkGroupID.x / 2u * 60u, end = min(n, at + 60u); "
        "for (uint i = 0u; i < end - at; i++) put(at + i);",
        N,
    ),
    (
        "uint at = gl_WorkGroupID.x * 30u, end = min(n, at + 30u); "
        "for (uint i = 0u; i < end - at; i++) put(at + i);",
        N,
    ),
    ("uint at = gl_WorkGroupID.x * 40u; for (uint i = 0u; i < n - at; i++) put(at + i);", None),
    # With the break, a round of the outer loop may start anywhere.
    (
        "uint i = 0u; while (i < n) for (uint j = 0u; j < 4u; j++) "
        "{ put(i++); if (j == memory) break; }",
        N + 3,
    ),
    (
        "uint i = 0u; while (i < n) for (uint j = 0u; j < 4u; j++) "
        "{ if (j == memory) break; put(i++); }",
        N + 3,
    ),
    ("put(uint(int(X) + k));", None),
    ("put(X - 1u);", None),
    ("put(X * 0x8000000u);", None),
    ("put(X / (m - 10u));", None),
    ("put(memory);", None),
    ("mediump uint low = X; put(low);", None),
    ("Outer o; o.inner.whole = 1u; o.inner = Inner(0u, memory); put(o.inner.whole);", None),
    ("Outer o; o.inner.whole = 1u; spoil(o.inner); put(o.inner.whole);", None),
    ("Outer o; o.inner.low = X; put(o.inner.low); /* mediump */", None),
]


def main() -> int:
    command = [0, GROUPS, SIDE, SPECIALIZED, 0, N, M, K & 0xFFFFFFFF, 0, 0, 0]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for body, words in IDIOMS:
            source = Path(folder, "idiom.comp")
            plain, optimised = compile_source(f"{HEAD}void main() {{ {body} }}\n", source)
            # The optimiser may take a relaxed integer for a whole one.
            for module in [plain] if "mediump" in body else [plain, optimised]:
                lines, [proof] = ask(module, [command])
                got = None
                if proof is not None and PUT_LINE in lines:
                    got = proof[1][2] // 4 if 1 in proof else 0
                if got != words:
                    failures += 1
                    print(f"{module.name}: {got} words, not {words}: {body}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
