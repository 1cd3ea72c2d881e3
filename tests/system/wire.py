"""A client written from docs/protocol.md alone, which can also break its rules."""

import socket
import struct
from dataclasses import dataclass
from pathlib import Path

REPLY, HELLO, INSTRUMENT, HITS, STATS, STOP = range(1, 7)
CLEAR, QUEUE, WATCH = 11, 15, 16
TYPE, ID, VERSION, FAILURE, FLAGS, MAP, CURSOR, KEY, IDENTITY, TEXT, PARAMETERS, BODY = range(1, 13)
PATIENCE_MS, PROGRAMS = 13, 14
ARGUMENT, PERMISSION, UNSUPPORTED, MODULE, LAYOUT, INVALID, LIMIT, INTERNAL = 1, *range(6, 13)
PENDING = 13
CACHED, VALIDATED, JOINED = 0x1, 0x2, 0x10
VALIDATE_ON, VALIDATE_STRICT, VALIDATE_OFF = range(3)
PATIENCE = 60

Fields = dict[int, int | bytes]


def pack_number(number: int, first_kind: int, widths: list[int]) -> bytes:
    step, width = next(pair for pair in enumerate(widths) if number < 256 ** pair[1])
    return bytes([first_kind + step]) + number.to_bytes(width, "big")


def pack(fields: Fields) -> bytes:
    """In the shortest form, which gives a request the key that the library gives it."""
    parts = [bytes([0x80 | len(fields)])]
    for tag, value in fields.items():
        parts.append(bytes([tag]))
        if isinstance(value, bytes):
            parts += [pack_number(len(value), 0xC4, [1, 2, 4]), value]
        else:
            parts.append(bytes([value]) if value < 0x80 else pack_number(value, 0xCC, [1, 2, 4, 8]))
    return b"".join(parts)


def unpack(data: bytes) -> Fields:
    widths = {0xC4: 1, 0xC5: 2, 0xC6: 4, 0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8}
    fields: Fields = {}
    at = 1
    for _ in range(data[0] & 0x0F):
        tag, kind = data[at], data[at + 1]
        width = widths.get(kind, 0)
        number = int.from_bytes(data[at + 2 : at + 2 + width], "big") if width else kind
        at += 2 + width
        if 0xC4 <= kind <= 0xC6:
            fields[tag] = data[at : at + number]
            at += number
        else:
            fields[tag] = number
    return fields


def frame(fields: Fields) -> bytes:
    packed = pack(fields)
    return struct.pack("<I", len(packed)) + packed


def request(
    module: bytes,
    entry: str = "",
    validation: int = VALIDATE_ON,
    passes: str = "bounds,index",
    number: int = 1,
    patience_ms: int = 1000 * PATIENCE,
) -> Fields:
    """Asks for the layout to be read from the module."""
    parameters: Fields = {1: passes.encode() + b"\0", 4: 1, 11: validation}
    if entry:
        parameters[2] = entry.encode() + b"\0"
    parameters = {tag: value for tag, value in sorted(parameters.items()) if value}
    fields: Fields = {TYPE: INSTRUMENT, ID: number, PARAMETERS: pack(parameters), BODY: module}
    return {**fields, PATIENCE_MS: patience_ms}


@dataclass
class Reply:
    fields: Fields

    def number(self, tag: int) -> int:
        value = self.fields.get(tag, 0)
        assert isinstance(value, int)
        return value

    def data(self, tag: int) -> bytes:
        value = self.fields.get(tag, b"")
        assert isinstance(value, bytes)
        return value

    @property
    def failure(self) -> int:
        return self.number(FAILURE)

    @property
    def text(self) -> str:
        return self.data(TEXT).decode()

    @property
    def body(self) -> bytes:
        return self.data(BODY)

    @property
    def cached(self) -> bool:
        return bool(self.number(FLAGS) & CACHED)

    @property
    def validated(self) -> bool:
        return bool(self.body[4] & VALIDATED)


class Connection:
    def __init__(self, path: Path, greet: bool = True, program: bytes = b"") -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(str(path))
            self.socket.settimeout(PATIENCE)
            if greet:
                self.greet(program)
        except OSError:
            self.socket.close()
            raise

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def greet(self, program: bytes = b"") -> None:
        self.hello = self.call({TYPE: HELLO, ID: 1, VERSION: 1, PROGRAMS: program})

    def send(self, fields: Fields) -> None:
        self.socket.sendall(frame(fields))

    def read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            more = self.socket.recv(size - len(data))
            if not more:
                raise ConnectionResetError("the daemon hung up")
            data += more
        return bytes(data)

    def receive(self) -> Reply:
        return Reply(unpack(self.read(struct.unpack("<I", self.read(4))[0])))

    def call(self, fields: Fields) -> Reply:
        self.send(fields)
        return self.receive()
