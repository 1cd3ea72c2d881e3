"""Runs made-up loop nests through legalize on the device, before and after spirv-opt -O.

Run it under the build's test-env. A seed that fails leaves its shader and its case in the folder.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BINS = 4
WORD = 0xFFFFFFFF
DEPTH = 3
HEADING = f"""#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst {{ uint sum; }} dst;
layout(set = 0, binding = 1) buffer Bin {{ uint v; }} bins[{BINS}];
layout(push_constant) uniform Args {{ uint n; }} args;
"""

State = dict[str, int]


@dataclass
class Code:
    """GLSL, and what it does. A statement returns 0, or one of the jumps below."""

    text: str
    run: Callable[[State], int]


BREAK, CONTINUE, RETURN = 1, 2, 3


def constant(value: int) -> Code:
    return Code(f"{value}u", lambda _: value)


def variable(name: str) -> Code:
    return Code(name, lambda state: state[name])


def assignment(name: str, value: Code) -> Code:
    def run(state: State) -> int:
        state[name] = value.run(state) & WORD
        return 0

    return Code(f"{name} = {value.text};", run)


def sequence(statements: list[Code]) -> Code:
    def run(state: State) -> int:
        return next((jump for each in statements if (jump := each.run(state))), 0)

    return Code("\n".join(["{", *(each.text for each in statements), "}"]), run)


class Inventor:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def number(self, depth: int) -> Code:
        """Mostly made of the counters of the loops around it."""
        names = [f"i{level}" for level in range(depth)] * 4 + ["t", f"i{min(depth, DEPTH - 1)}"]
        left = variable(self.random.choice(names))
        right = self.random.choice([variable(self.random.choice(names)), constant(3), constant(1)])
        return self.random.choice(
            [
                left,
                Code(f"({left.text} + {right.text})", lambda s: left.run(s) + right.run(s) & WORD),
                Code(f"({left.text} - {right.text})", lambda s: left.run(s) - right.run(s) & WORD),
                Code(f"({left.text} ^ {right.text})", lambda s: left.run(s) ^ right.run(s)),
                Code(f"min({left.text}, {right.text})", lambda s: min(left.run(s), right.run(s))),
            ]
        )

    def condition(self, depth: int) -> Code:
        value = self.random.choice([variable("dst.sum"), variable("dst.sum"), self.number(depth)])
        rest = self.random.randrange(3)
        return Code(f"{value.text} % 3u == {rest}u", lambda state: value.run(state) % 3 == rest)

    def access(self, depth: int) -> Code:
        index = self.number(depth)
        element = f"bins[{index.text} % {BINS}u].v"

        def run(state: State) -> int:
            name = f"bin{index.run(state) % BINS}"
            old = state[name]
            state[name] = (old + state["dst.sum"]) & WORD
            state["dst.sum"] = (old * 7 + state["dst.sum"] + 1) & WORD
            return 0

        return Code(f"dst.sum = atomicAdd({element}, dst.sum) * 7u + dst.sum + 1u;", run)

    def loop(self, depth: int) -> Code:
        i = f"i{depth}"
        limits = [constant(self.random.randrange(5))] * 5 + [variable("args.n")]
        limit = self.random.choice(limits + [variable(f"i{depth - 1}")] * (2 * bool(depth)))
        body = self.block(depth + 1, in_loop=True)
        test = f"{i} < {limit.text}"
        # The text, and when the counter steps: after the body, or in the test before or after it.
        text, steps = self.random.choice(
            [
                (f"for (; {test}; {i}++) {body.text}", "after"),
                (f"for (;; {i}++) {{ if (!({test})) break; {body.text} }}", "after"),
                (f"for (;; {i}++) {{ if ({test}) {body.text} else break; }}", "after"),
                (f"while ({i}++ < {limit.text}) {body.text}", "first"),
                (f"do {body.text} while (++{test});", "last"),
            ]
        )

        def run(state: State) -> int:
            state[i] = 0
            while True:
                passes = steps == "last" or state[i] < limit.run(state)
                state[i] += steps == "first"
                jump = body.run(state) if passes else BREAK
                if jump in (BREAK, RETURN):
                    return jump if jump == RETURN else 0
                state[i] += steps != "first"
                if steps == "last" and state[i] >= limit.run(state):
                    return 0

        return Code(f"{i} = 0u;\n{text}", run)

    def choice(self, depth: int, in_loop: bool) -> Code:
        test = self.condition(depth)
        jumps = [Code("break;", lambda _: BREAK), Code("continue;", lambda _: CONTINUE)] * 3
        jumps.append(Code("return;", lambda _: RETURN))
        yes = self.random.choice(jumps) if in_loop else self.access(depth)
        if self.random.random() < 0.4:
            yes = sequence([self.simple(depth), yes])
        if self.random.random() < 0.15:
            return Code(
                f"switch (uint({test.text})) {{ case 1u: {yes.text} }}",
                lambda s: jump if test.run(s) and (jump := yes.run(s)) != BREAK else 0,
            )
        no = sequence([self.simple(depth) for _ in range(self.random.randrange(2))])
        return Code(
            f"if ({test.text}) {yes.text} else {no.text}",
            lambda state: (yes if test.run(state) else no).run(state),
        )

    def simple(self, depth: int) -> Code:
        roll = self.random.random()
        if roll < 0.25:
            return assignment("t", self.number(depth))
        if roll < 0.3 and depth:
            i = f"i{depth - 1}"
            return assignment(i, Code(f"{i} + 1u", lambda state: state[i] + 1))
        return self.access(depth)

    def block(self, depth: int, in_loop: bool) -> Code:
        statements = []
        for _ in range(self.random.randint(1, 3) if depth else 6):
            roll = self.random.random()
            if roll < (0.3 if depth else 0.7) and depth < DEPTH:
                statements.append(self.loop(depth))
            else:
                statements.append(self.choice(depth, in_loop) if roll < 0.6 else self.simple(depth))
        return sequence(statements)


def make_run(body: Code, n: int) -> dict[str, object]:
    state = {"args.n": n, "dst.sum": 0, "t": 0} | {f"i{level}": 0 for level in range(DEPTH)}
    state |= {f"bin{k}": k + n for k in range(BINS)}
    elements = [{"words": [k + n]} for k in range(BINS)]
    body.run(state)
    return {
        "name": f"n={n}",
        "push": [n],
        "resources": {"0.1": {"type": "storage-buffer", "elements": elements}},
        "words": {"0.0.0": [state["dst.sum"]]}
        | {f"0.1.{k}": [state[f"bin{k}"]] for k in range(BINS)},
        "reports": [],
    }


def write_case(seed: int, stem: Path) -> None:
    body = Inventor(seed).block(0, in_loop=False)
    counters = "".join(f", i{level} = 0u" for level in range(DEPTH))
    source = Path(f"{stem}.comp")
    source.write_text(f"{HEADING}void main() {{\nuint t = 0u{counters};\n{body.text}\n}}\n")
    plain, optimised = f"{source}.spv", f"{source}.optimised.spv"
    compile_it = ["glslangValidator", "-V", "--quiet", "--target-env", "vulkan1.1", str(source)]
    subprocess.run([*compile_it, "-o", plain], check=True)
    subprocess.run(["spirv-opt", "-O", plain, "-o", optimised], check=True)
    case = {
        "features": ["shaderStorageBufferArrayDynamicIndexing"],
        "variants": ["optimised"],
        "passes": ["legalize"],
        "alone": True,
        "resources": {"0.0": {"type": "storage-buffer", "elements": [{"words": [0]}]}},
        "runs": [make_run(body, n) for n in (0, 2, 3)],
    }
    stem.with_suffix(".json").write_text(json.dumps(case))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    failed = []
    for seed in range(options.first, options.first + options.count):
        stem = options.folder / f"loops-{seed}"
        write_case(seed, stem)
        result = subprocess.run(["run-case", f"{stem}.json"], capture_output=True, text=True)
        if result.returncode != 0:
            failed.append(seed)
            print(f"{stem}.json gave {result.returncode}:\n{result.stdout}{result.stderr}")
            continue
        for path in options.folder.glob(f"{stem.name}.*"):
            path.unlink()
    print(f"{len(failed)} of {options.count} seeds failed", *failed)
    return 1 if failed or options.count < 1 else 0


if __name__ == "__main__":
    sys.exit(main())
