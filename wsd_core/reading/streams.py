"""Raw bytes to checked bytes and lines: checksums, gzip, UTF-8 and the limit on a record's size."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from itertools import count
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from isal import igzip, isal_zlib

from wsd_core.errors import InputError

MAX_RECORD_BYTES = 32 << 20
TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"
NOT_UTF8 = 'not UTF-8 text; save the file as UTF-8 (in a spreadsheet, "CSV UTF-8")'
_DAMAGE_SEARCH_BYTES = 512 << 20  # more than an NLM file holds


def plain_name(name: str) -> PurePosixPath:
    """The last part of a path or URI, without `.gz`."""
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", PurePosixPath(name).name))


def verify_checksum(name: str, stream: BinaryIO, checksum: str) -> None:
    """Hold the stream to the text of its side file, in NLM's form or `md5sum`'s."""
    text = checksum.strip("\ufeff \r\n").lower()
    expected = re.search(r"= *([0-9a-f]{32})$", text) or re.match(r"([0-9a-f]{32})\b", text)
    if not expected:
        raise InputError(f"{name}.md5: holds no MD5 checksum; download it again")
    digest = hashlib.md5(usedforsecurity=False)
    while block := stream.read(1 << 20):
        digest.update(block)
    stream.seek(0)
    if digest.hexdigest() != expected[1]:
        raise InputError(f"{name}: the checksum doesn't match its .md5 file; download both again")


def peek(stream: BinaryIO, size: int = 1 << 16) -> bytes:
    head = stream.read(size)
    stream.seek(0)
    return head


@contextmanager
def unzipped(name: str, stream: BinaryIO) -> Iterator[BinaryIO]:
    """The stream's content, gzipped or not. Damage met inside the block becomes an InputError."""
    magic = peek(stream, 2)
    if len(magic) < 2 and name.lower().endswith(".gz"):
        raise InputError(f"{name}: the gzip file is truncated; download it again")
    if magic != b"\x1f\x8b":
        yield stream
        return
    content = igzip.IGzipFile(fileobj=stream, mode="rb")
    try:
        try:
            yield cast(BinaryIO, content)
        except InputError:
            # Damage garbles the content long before gzip's own check, at the end, can name the true cause.
            content.seek(_DAMAGE_SEARCH_BYTES, io.SEEK_CUR)
            raise
    except EOFError:
        raise InputError(f"{name}: the gzip file is truncated; download it again") from None
    except (BadGzipFile, cast(type[Exception], isal_zlib.error)) as error:
        raise InputError(f"{name}: the gzip file is corrupt ({error}); download it again") from None


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The content of a local file, gzipped or not."""
    try:
        with (
            path.open("rb") as file,
            # A pipe, as in `--terms <(...)`, can't be read twice.
            unzipped(str(path), file if file.seekable() else io.BytesIO(file.read())) as content,
        ):
            yield content
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def read_lines(name: str, stream: BinaryIO) -> Iterator[str]:
    """UTF-8 lines, whose ends (LF, CRLF or CR) all become LF."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    try:
        for number in count(1):
            line = text.readline(MAX_RECORD_BYTES + 1)
            if not line:
                return
            if len(line) > MAX_RECORD_BYTES:
                raise InputError(f"{name}, line {number}: {TOO_LARGE}")
            if not is_unicode(line):
                raise InputError(f"{name}, line {number}: {NOT_UTF8}")
            if "\0" in line:
                raise InputError(f"{name}, line {number}: a zero byte, so damaged or {NOT_UTF8}")
            yield line
    finally:
        if not stream.closed:
            text.detach()  # or the wrapper would close the caller's stream


def is_unicode(text: str) -> bool:
    """False for a string with a lone surrogate, which Arrow can't store."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False
