"""Files are read into UTF-8 and written back in the encoding they came in, byte for byte."""

import codecs
from dataclasses import dataclass

from ascend_softsync.messages import UserError, message

_CODECS = ["utf_8", "gb18030", "utf_16"]  # GB18030 is a superset of GBK
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    "\ufeff".encode("gb18030"): "gb18030",
}


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""


UTF8 = Encoding()


def decode(raw: bytes) -> tuple[bytes, Encoding]:
    """The text as UTF-8 without a BOM. Bytes that fit no encoding are kept as they are."""
    bom = next(filter(raw.startswith, _BOMS), b"")
    data, codec = raw[len(bom) :], _BOMS.get(bom, "utf-8")
    # UTF-8 needs no conversion, and asking the library costs as much as indexing the file.
    if bom != codecs.BOM_UTF8 and not _is_utf8(raw):
        from charset_normalizer import from_bytes

        if match := from_bytes(raw, cp_isolation=_CODECS, threshold=1).best():
            data, codec = str(match).encode(), _BOMS.get(bom, match.encoding)
        else:
            data, codec, bom = raw, "utf-8", b""
    if (offset := data.find(b"\0")) >= 0:
        raise UserError(message("source.binary", offset=offset))
    return data, Encoding(codec, bom)


def encode(data: bytes, encoding: Encoding) -> bytes:
    """The inverse of `decode`."""
    if encoding.codec == "utf-8":
        return encoding.bom + data
    try:
        return encoding.bom + data.decode().encode(encoding.codec)
    except UnicodeError:
        raise UserError(message("source.unencodable", encoding=encoding.codec)) from None


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True
