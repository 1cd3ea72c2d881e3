"""Modules for the service's tests. Programs come from PATH, where test-env puts this build's."""

import random
import shutil
import struct
import subprocess
from pathlib import Path

BUILD = Path(shutil.which("spvd") or "").parent.parent
SHADER = (BUILD / "shaders/service.comp.spv").read_bytes()
OP_STRING, OP_SOURCE = 7, 3


def variant(number: int, module: bytes = SHADER) -> bytes:
    """Another request for the same shader: only the header's generator differs."""
    return module[:8] + struct.pack("<I", number) + module[12:]


def source_offset() -> int:
    words = memoryview(SHADER).cast("I")
    at = 5
    while words[at] & 0xFFFF != OP_SOURCE:
        at += words[at] >> 16
    return 4 * at


PADDING_AT = source_offset()


def padded(number: int, size: int) -> bytes:
    """A valid variant with about that many bytes of strings that do not compress."""
    letters = bytes(33 + value % 94 for value in range(256))
    generator = random.Random(number)
    strings, bound = [], struct.unpack_from("<I", SHADER, 12)[0]
    for start in range(0, size, 200_000):
        count = min(200_000, size - start) // 4
        text = generator.randbytes(4 * count).translate(letters) + bytes(4)
        strings.append(struct.pack("<II", (count + 3) << 16 | OP_STRING, bound) + text)
        bound += 1
    head = variant(number)[:12] + struct.pack("<I", bound) + SHADER[16:PADDING_AT]
    return head + b"".join(strings) + SHADER[PADDING_AT:]


def assemble(text: str) -> bytes:
    command = ["spirv-as", "--target-env", "spv1.3", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def compute(annotations: str = "", types: str = "", body: str = "", functions: str = "") -> bytes:
    return assemble(f"""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        {annotations}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        {types}
        %main = OpFunction %void None %signature
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd
        {functions}""")


def invalid() -> bytes:
    """Readable, but it adds integers with OpFAdd."""
    return compute(types="%one = OpConstant %uint 1", body="%sum = OpFAdd %uint %one %one")


def doubling_structs(levels: int) -> bytes:
    """Valid, and each level doubles the validator's time."""
    types = ["%level0 = OpTypeStruct %uint"]
    types += [f"%level{n + 1} = OpTypeStruct %level{n} %level{n}" for n in range(levels)]
    types += [f"%pointer = OpTypePointer Private %level{levels}"]
    return compute(types="\n".join([*types, "%variable = OpVariable %pointer Private"]))
