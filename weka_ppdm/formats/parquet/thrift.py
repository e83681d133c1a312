"""Thrift's compact protocol, in which Parquet has its headers. Fields have numbers for names."""

from dataclasses import dataclass
from typing import Any, BinaryIO

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_FIXED_SIZES = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}
_LONG_LIST = 15


class Struct(dict[int, Any]):
    """Values by their fields' numbers. It can be encoded again with some changed or removed."""

    def __init__(self) -> None:
        self.kinds: dict[int, int] = {}


class Items(list[Any]):
    kind: int


@dataclass(frozen=True)
class ThriftReader:
    """Reads from where the stream stands. Damage may raise anything."""

    stream: BinaryIO
    size: int

    def struct(self) -> Struct:
        fields, number = Struct(), 0
        while head := self._byte():
            number = number + (head >> 4) if head >> 4 else self._integer()
            kind = fields.kinds[number] = head & 15
            # A field's kind is all there is to a truth value.
            fields[number] = None if kind in (_TRUE, _FALSE) else self._value(kind)
        return fields

    def _value(self, kind: int) -> Any:
        if _I16 <= kind <= _I64:
            return self._integer()
        if kind == _STRUCT:
            return self.struct()
        if kind in (_LIST, _SET):
            head = self._byte()
            count = self._length() if head >> 4 == _LONG_LIST else head >> 4
            items = Items(self._value(head & 15) for _ in range(count))
            items.kind = head & 15
            return items
        return self.stream.read(self._length() if kind == _BINARY else _FIXED_SIZES[kind])

    def _length(self) -> int:
        if (length := self._varint()) > self.size:
            raise ValueError("a value is longer than the file")
        return length

    def _integer(self) -> int:
        zigzag = self._varint()
        return (zigzag >> 1) ^ -(zigzag & 1)

    def _varint(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise ValueError("a number has no end")

    def _byte(self) -> int:
        return self.stream.read(1)[0]


def encode(fields: Struct) -> bytes:
    pieces, last = [], 0
    for number, value in fields.items():
        kind = fields.kinds[number]
        near = 0 < number - last <= 15
        pieces.append(bytes([number - last << 4 | kind]) if near else bytes([kind]))
        pieces.append(b"" if near else _encode_value(number, _I16))
        pieces.append(b"" if value is None else _encode_value(value, kind))
        last = number
    return b"".join([*pieces, b"\0"])


def _encode_value(value: Any, kind: int) -> bytes:
    if _I16 <= kind <= _I64:
        return _varint(value << 1 ^ value >> 63)
    if kind == _STRUCT:
        return encode(value)
    if kind in (_LIST, _SET):
        head = bytes([min(len(value), _LONG_LIST) << 4 | value.kind])
        count = _varint(len(value)) if len(value) >= _LONG_LIST else b""
        return b"".join([head, count, *(_encode_value(item, value.kind) for item in value)])
    return (_varint(len(value)) if kind == _BINARY else b"") + bytes(value)


def _varint(number: int) -> bytes:
    sevens = bytearray()
    while number >= 128:
        sevens.append(number & 127 | 128)
        number >>= 7
    return bytes([*sevens, number])
