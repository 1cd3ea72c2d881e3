"""Writes the table of opcode facts from the SPIRV-Headers grammar: grammar.py GRAMMAR OUTPUT."""

import json
import sys
from pathlib import Path
from typing import Any

Instruction = dict[str, Any]

MASK_BITS = 32
RESOURCE_OPERANDS = {"Pointer", "Image", "Accel", "Acceleration Structure", "MatrixOffset"}
# These forward a pointer or a handle, or look at it, without touching what it names.
FORWARDING = {"OpSampledImage", "OpImage", "OpCopyObject", "OpSelect", "OpBitcast"}
INSPECTING = ("OpConvert", "OpLifetime", "OpSizeOf", "OpImageSparseTexelsResident")
# A plain call, and a matrix's reduction and per-element operation: by number, since names change.
CALLS = {57, 5366, 5369}
PURE_CLASSES = {"Arithmetic", "Bit", "Composite", "Conversion", "Relational_and_Logical"}
CLASSES = {
    "Type-Declaration": "TYPE",
    "Constant-Creation": "CONSTANT",
    "Arithmetic": "ARITHMETIC",
    "Bit": "ARITHMETIC",
    "Conversion": "ARITHMETIC",
}


def is_access(instruction: Instruction) -> bool:
    name = instruction["opname"]
    operands = {operand.get("name", "").strip("'") for operand in instruction.get("operands", [])}
    if name.startswith(INSPECTING) or name.startswith("OpType"):
        return False
    return (
        instruction["class"] in ("Image", "Atomic", "Tensor")
        or bool(operands & RESOURCE_OPERANDS)
        or name.startswith("OpCopyMemory")
        or name in ("OpArrayLength", "OpUntypedArrayLengthKHR")
    )


def classify(instruction: Instruction) -> str:
    name = instruction["opname"]
    if "AccessChain" in name:
        return "CHAIN"
    if name in FORWARDING or "TexelPointer" in name:
        return "FORWARD"
    if name in ("OpLine", "OpNoLine"):
        return "LINE"
    if name.startswith("OpExtInst") and name != "OpExtInstImport":
        return "EXTENDED"
    if name.startswith(("OpTensorLayout", "OpTensorView", "OpCreateTensor")):
        return "TENSOR"
    if instruction["opcode"] in CALLS:
        return "CALL"
    if name.startswith(("OpDemote", "OpReportIntersection", "OpIgnoreInter", "OpTerminateRay")):
        return "TERMINATE"
    if name.startswith("OpType"):
        return "TYPE"
    if is_access(instruction):
        return "ACCESS"
    return CLASSES.get(instruction["class"], "OTHER")


def id_words(operands: list[dict[str, str]]) -> tuple[int, bool]:
    """The words that are ids, and whether those are all that a function can define."""
    mask = 0
    for position, operand in enumerate(operands, start=1):
        kind, last = operand["kind"], position == len(operands)
        onwards = (1 << MASK_BITS) - (1 << position)
        if kind == "ImageOperands" and last:
            return mask | (onwards << 1) % (1 << MASK_BITS), True
        if kind.startswith("Id") or kind == "PairIdRefIdRef":
            mask |= onwards if operand.get("quantifier") == "*" else 1 << position
        elif kind.startswith("Pair") or kind in ("LiteralString", "TensorOperands"):
            return mask, False
        elif kind in ("MemoryAccess", "Decoration", "ExecutionMode"):
            return mask, kind == "MemoryAccess" and operands[-1]["kind"] == kind
    return mask, True


def row(instruction: Instruction) -> str:
    name = instruction["opname"]
    operands = instruction.get("operands", [])
    kinds = [operand["kind"] for operand in operands]
    result_at = kinds.index("IdResult") + 1 if "IdResult" in kinds else 0
    mask, exact = id_words(operands)
    group = classify(instruction)
    flags = {
        "ATOMIC": instruction["class"] == "Atomic",
        "WRITES": group == "ACCESS" and any(v in name for v in ("Store", "Write", "Accumulate")),
        "IMPLICIT_LOD": "ImplicitLod" in name or name == "OpImageQueryLod",
        "PURE": instruction["class"] in PURE_CLASSES and "Cooperative" not in name,
        "EXACT_IDS": exact,
        "COOPERATIVE": "Cooperative" in name,
    }
    flag_names = " | ".join(f"SPVD_OP_{flag}" for flag, is_set in flags.items() if is_set) or "0"
    min_words = 1 + sum("quantifier" not in operand for operand in operands)
    return f"{{ {mask:#x}u, SPVD_CLASS_{group}, {min_words}, {result_at}, {flag_names} }}"


def main() -> None:
    grammar = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    # Where an opcode has several names, the first is the current one.
    by_opcode = {each["opcode"]: each for each in reversed(grammar["instructions"])}
    ordered = sorted(by_opcode.items())
    lines = ['#include "passes/ir/opcodes.h"', ""]
    lines.append("const struct spvd_op_info spvd_op_infos[SPVD_OP_LIMIT + 1] = {")
    lines += [f"    [{opcode}] = {row(each)}," for opcode, each in ordered]
    lines += ["};", "", "const char *spvd_op_name(uint32_t op)", "{", "    switch (op) {"]
    lines += [f'    case {opcode}: return "{each["opname"]}";' for opcode, each in ordered]
    lines += ['    default: return "an unknown instruction";', "    }", "}", ""]
    Path(sys.argv[2]).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
