"""Writes a small Llama of random weights as GGUF: real kernels run, with nothing to download."""

import math
import random
import struct
from pathlib import Path

WIDTH, HIDDEN, LAYERS, HEADS, VOCABULARY = 256, 768, 4, 4, 512
ALIGNMENT, BLOCK_WEIGHTS = 32, 256

# GGUF's numbers for the types of values, of tensors and of tokens.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
F32, Q4_K, Q6_K = 0, 12, 14
NORMAL, UNKNOWN, CONTROL, BYTE = 1, 2, 3, 6


def string(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def encode(value: int | float | str, integer: int = UINT32) -> tuple[int, bytes]:
    if isinstance(value, str):
        return STRING, string(value)
    if isinstance(value, float):
        return FLOAT32, struct.pack("<f", value)
    return integer, struct.pack("<I", value)


def metadata() -> list[bytes]:
    tokens = [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL)]
    tokens += [(f"<0x{byte:02X}>", BYTE) for byte in range(256)]
    tokens += [(f"word{i}", NORMAL) for i in range(VOCABULARY - len(tokens))]
    scalars: dict[str, int | float | str] = {
        "general.architecture": "llama",
        "llama.attention.head_count": HEADS,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "llama.block_count": LAYERS,
        "llama.context_length": 1024,
        "llama.embedding_length": WIDTH,
        "llama.feed_forward_length": HIDDEN,
        "tokenizer.ggml.model": "llama",
    }
    arrays = {
        "tokenizer.ggml.tokens": [encode(text) for text, _ in tokens],
        "tokenizer.ggml.token_type": [encode(kind, INT32) for _, kind in tokens],
    }
    entries = {key: encode(value) for key, value in scalars.items()}
    for key, items in arrays.items():
        head = struct.pack("<IQ", items[0][0], len(items))
        entries[key] = ARRAY, head + b"".join(data for _, data in items)
    return [string(key) + struct.pack("<I", kind) + data for key, (kind, data) in entries.items()]


def tensors() -> dict[str, tuple[int, list[int]]]:
    """The mix of types that llama.cpp calls Q4_K_M."""
    norm, square = (F32, [WIDTH]), (Q4_K, [WIDTH, WIDTH])
    layer = {"attn_norm": norm, "attn_q": square, "attn_k": square, "attn_output": square}
    layer |= {"attn_v": (Q6_K, [WIDTH, WIDTH]), "ffn_down": (Q6_K, [HIDDEN, WIDTH])}
    layer |= {"ffn_norm": norm} | dict.fromkeys(("ffn_gate", "ffn_up"), (Q4_K, [WIDTH, HIDDEN]))
    return {
        "token_embd": (Q4_K, [WIDTH, VOCABULARY]),
        "output_norm": norm,
        "output": (Q6_K, [WIDTH, VOCABULARY]),
    } | {f"blk.{i}.{name}": tensor for i in range(LAYERS) for name, tensor in layer.items()}


def weights(kind: int, count: int, chance: random.Random) -> bytes:
    """Any bits make a valid block. Its scales keep the weights small and centred on zero."""
    if kind == F32:
        return struct.pack("<f", 1) * count
    blocks = range(count // BLOCK_WEIGHTS)
    if kind == Q4_K:
        return b"".join(struct.pack("<ee", 2e-4, 15e-4) + chance.randbytes(140) for _ in blocks)
    return b"".join(chance.randbytes(208) + struct.pack("<e", 4e-5) for _ in blocks)


def aligned(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def write_model(path: Path) -> None:
    chance = random.Random(0)
    entries, table, data = metadata(), tensors(), b""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(table), len(entries)) + b"".join(entries)
    for name, (kind, shape) in table.items():
        head += string(f"{name}.weight")
        head += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, len(data))
        data += aligned(weights(kind, math.prod(shape), chance))
    path.write_bytes(aligned(head) + data)
