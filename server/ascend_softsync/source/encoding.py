"""Files are read into UTF-8 and written back in the encoding they came in, byte for byte."""

import codecs
from dataclasses import dataclass

from ascend_softsync.messages import UserError, message


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""


UTF8 = Encoding()
_UTF8_BOM = Encoding("utf-8", codecs.BOM_UTF8)
_GB18030 = Encoding("gb18030")  # a superset of GBK
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def decode(raw: bytes) -> tuple[bytes, Encoding]:
    """The text as UTF-8 without a BOM. Bytes that fit no encoding are kept as they are."""
    if (codec := _UTF16.get(raw[:2])) and len(raw) % 2 == 0:
        text = raw[2:].decode(codec, "surrogatepass")
        if "\0" not in text:
            return text.encode("utf-8", "surrogatepass"), Encoding(codec, raw[:2])
    if (offset := raw.find(b"\0")) >= 0:
        raise UserError(message("source.binary", offset=offset))
    if raw.startswith(codecs.BOM_UTF8):
        return raw[len(codecs.BOM_UTF8) :], _UTF8_BOM
    if raw.isascii():
        return raw, UTF8
    try:
        raw.decode()
    except UnicodeDecodeError:
        if (data := _from_gb18030(raw)) is not None:
            return data, _GB18030
    return raw, UTF8


def encode(data: bytes, encoding: Encoding) -> bytes:
    """The inverse of `decode`."""
    if encoding.codec == "utf-8":
        return encoding.bom + data
    errors = "surrogateescape" if encoding == _GB18030 else "surrogatepass"
    try:
        return encoding.bom + data.decode("utf-8", errors).encode(encoding.codec, errors)
    except UnicodeError:
        raise UserError(message("source.unencodable", encoding=encoding.codec)) from None


def _from_gb18030(raw: bytes) -> bytes | None:
    """None unless GB18030 explains the bytes better than UTF-8 does, and gives them back."""
    as_utf8 = raw.decode("utf-8", "ignore")
    # Nearly any bytes are valid GB18030, while valid UTF-8 is seldom an accident.
    valid = len(as_utf8.encode())
    if valid - len(as_utf8.encode("ascii", "ignore")) > 4 * (len(raw) - valid):
        return None
    data = raw.decode("gb18030", "surrogateescape").encode("utf-8", "surrogateescape")
    return data if encode(data, _GB18030) == raw else None
