"""The engine's basic types, as constructs."""

from typing import IO, Any

from construct import (
    Array,
    Bytes,
    Construct,
    Int32sl,
    Int32ul,
    PrefixedArray,
    SizeofError,
    Struct,
    Subconstruct,
    stream_read,
    stream_write,
    this,
)


def string_size(length: int) -> int:
    """The bytes that follow an FString's length: a negative one counts UTF-16 units."""
    return length if length >= 0 else -2 * length


def decode_string(data: bytes, length: int) -> str:
    """The text of an FString, given the bytes after its length."""
    if length >= 0:
        return data[:-1].decode("latin-1")
    return data[:-2].decode("utf-16-le", "replace")  # the engine allows unpaired surrogates


class _FString(Construct):  # type: ignore[misc]
    def _parse(self, stream: IO[bytes], context: Any, path: str) -> str:
        length = Int32sl._parse(stream, context, path)
        return decode_string(stream_read(stream, string_size(length), path), length)

    def _build(self, text: str, stream: IO[bytes], context: Any, path: str) -> str:
        if text.isascii():
            data = text.encode() + b"\0" if text else b""
            length = len(data)
        else:
            data = (text + "\0").encode("utf-16-le", "surrogatepass")
            length = -len(data) // 2
        Int32sl._build(length, stream, context, path)
        stream_write(stream, data, len(data), path)
        return text


class TArray(Subconstruct):  # type: ignore[misc]
    """A count, then that many items."""

    def __init__(self, item: Construct) -> None:
        super().__init__(PrefixedArray(Int32ul, item))
        self.item = item

    def _sizeof(self, context: Any, path: str) -> int:
        raise SizeofError("an array has no fixed size", path=path)


FString = _FString()
FName = Struct("index" / Int32sl, "number" / Int32sl)
Guid = Bytes(16)
Bool32 = Int32sl
ObjectIndex = Int32sl
"""0 is no object, i is export i-1, and -i is import i-1."""
BitArray = Struct("count" / Int32sl, "words" / Array((this.count + 31) // 32, Int32ul))
