"""Holds the proofs for made-up shaders to a model, before and after spirv-opt -O.

A proof says how large each buffer must be, so it is tried against every size at once: it is wrong
if any invocation of the model reaches further. A seed that fails leaves its shader in the folder.
"""

import argparse
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from edge_shaders import (
    BUILT_INS,
    CONSTANTS,
    EDGES,
    LAUNCHED,
    MASK,
    MEMBER_LENGTH,
    PUSHED,
    Access,
    Shader,
)
from generate import repeat_lines

COMMANDS = 24
# For each binding: its first and last descriptor, and their bytes.
Proof = dict[int, tuple[int, ...]]


def invent_command(dice: random.Random) -> list[int]:
    """In the order that `prove` reads."""
    wildness = dice.choice([0, 0, 0.1, 0.3])

    def word(most: int) -> int:
        if dice.random() < wildness:
            return dice.choice(EDGES) + dice.randint(-1, 1) & MASK
        return dice.randint(dice.random() < 0.8, most)

    side = dice.choice([1, 2, 3, 4])
    first = dice.choice([0, 0, 0, 1, word(3) // side])
    groups = max(1, min(dice.choice([1, 2, 3, word(3)]), (MASK + 1) // side - first, MASK))
    constants = [side, word(5), dice.choice([1, 4, 16, 64, 4096])]
    return [first, groups, *constants, *(word(dice.choice([3, 9, 20])) for _ in PUSHED)]


def accesses_of(shader: Shader, command: list[int], dice: random.Random) -> Iterator[Access]:
    first, groups, side = command[:3]
    values = dict(zip([*CONSTANTS, *PUSHED], command[2:], strict=True)) | {LAUNCHED: groups}
    for group in {first, first + groups // 2, first + groups - 1}:
        for local in range(side):
            ids = dict(zip(BUILT_INS, (group * side + local, local, group), strict=True))
            yield from shader.run(values | ids, dice)


def room_left(access: Access, proof: Proof, length: int) -> int:
    """In elements. Below 0 the access is a fault, with descriptors that just meet the proof."""
    if access.kind == "local":
        return length - 1 - access.index
    if access.binding not in proof:
        return -1
    first, last, size = proof[access.binding]
    if access.kind == "descriptor":
        return min(access.index - first, last - access.index, size // 4 - 1)
    room = size // 4 - 1 - access.index
    return min(room, MEMBER_LENGTH - 1 - access.index) if access.kind == "member" else room


def ask(module: Path, commands: list[list[int]]) -> tuple[set[int], list[Proof | None]]:
    """Returns the lines of which every site is provable, and a proof for each command."""
    text = "".join(" ".join(map(str, command)) + "\n" for command in commands)
    sites, *answers = subprocess.check_output(["prove", module], input=text, text=True).splitlines()
    marks = [(int(site[:-2]), site.endswith("1")) for site in sites.split()]
    lines = {line for line, _ in marks} - {line for line, is_provable in marks if not is_provable}

    def read(answer: str) -> Proof | None:
        premises = [tuple(map(int, each.split(":"))) for each in answer.split()[1:]]
        return {each[0]: each[1:] for each in premises} if answer != "none" else None

    return lines, [read(answer) for answer in answers]


def compile_source(text: str, source: Path, target: str = "vulkan1.0") -> list[Path]:
    plain, optimised = source.with_suffix(".spv"), source.with_suffix(".optimised.spv")
    source.write_text(text)
    options = ["--target-env", target, "-g", "--quiet"]
    subprocess.run(["glslangValidator", *options, source, "-o", plain], check=True)
    repeat_lines(plain)
    subprocess.run(["spirv-opt", "-O", plain, "-o", optimised], check=True)
    return [plain, optimised]


def try_seed(seed: int, source: Path, totals: Counter[str]) -> list[str]:
    """Returns what was wrong."""
    shader, dice = Shader(seed), random.Random(seed)
    commands = [invent_command(dice) for _ in range(COMMANDS)]
    answers = {module: ask(module, commands) for module in compile_source(shader.source(), source)}
    wrong = []
    for number, command in enumerate(commands):
        proofs = [(m, lines, each[number]) for m, (lines, each) in answers.items()]
        totals["commands"] += len(proofs)
        if all(proof is None for _, _, proof in proofs):
            continue
        accesses = set(accesses_of(shader, command, dice))
        for module, lines, proof in proofs:
            if proof is None:
                continue
            # The optimiser has made its own choice of what is undefined.
            is_exact = ".optimised" not in module.suffixes
            judged = (
                a for a in accesses if a.line in lines and (is_exact or not a.follows_undefined)
            )
            rooms = {a: room_left(a, proof, command[4]) for a in judged}
            totals["proved"] += 1
            totals["proved to the last byte"] += 0 in rooms.values()
            wrong += [f"{module}: {command}: {a}" for a, room in rooms.items() if room < 0][:1]
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1, help="how many seeds")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    totals: Counter[str] = Counter()
    failed = []
    for seed in range(options.first, options.first + options.count):
        wrong = try_seed(seed, options.folder / f"seed-{seed}.comp", totals)
        if wrong:
            failed.append(seed)
            print("a wrong proof:", wrong[0], flush=True)
        else:
            for path in options.folder.glob(f"seed-{seed}.*"):
                path.unlink()

    print(", ".join(f"{count} {name}" for name, count in totals.items()))
    print(f"{len(failed)} of {options.count} seeds failed", *failed)
    # A prover that proves nothing is never wrong.
    return 1 if failed or totals["proved to the last byte"] < totals["commands"] // 10 else 0


if __name__ == "__main__":
    sys.exit(main())
