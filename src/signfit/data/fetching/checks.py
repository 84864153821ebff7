"""Whether a file that has arrived is the one that was asked for, and whole."""

import hashlib
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from signfit.data.fetching.download import TRY_LATER, USE_BROWSER, UnreachableError
from signfit.data.spec import Address
from signfit.data.text import OPENERS, open_content
from signfit.errors import InputError

_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(?=<).*?<(!doctype\s+html|html|head|body|meta|script)[\s>]", re.I | re.S)
_CHUNK = 1 << 20
# zipfile raises RuntimeError for a password, or a compression that it lacks.
_ARCHIVE_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class FailedCheckError(UnreachableError, InputError):
    """A file is there, and is of no use."""


def check_file(path: Path, addresses: Sequence[Address]) -> None:
    """Accept a file that any one of the addresses could have served. One without a hash could serve any whole file."""
    if is_verified(path, addresses):
        return
    # These come first, since they say more than a wrong hash does.
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise FailedCheckError("the file is empty", TRY_LATER)
    if _WEB_PAGE.match(start):
        raise FailedCheckError("it is a web page, and not the file", USE_BROWSER)
    try:
        _read_archive_to_its_end(path)
    except _ARCHIVE_ERRORS as error:
        raise FailedCheckError(f"the archive is cut short or damaged ({error})", TRY_LATER) from None
    if addresses and all(map(_has_hash, addresses)):
        raise FailedCheckError(
            f"wrong hash: {_hash_mismatch(path, addresses[0])}",
            "The file is damaged or has been changed. If you trust the change, put the new hash in config.",
        )


def is_verified(path: Path, addresses: Sequence[Address]) -> bool:
    """Whether a hash in config vouches for the file."""
    hashes = {(address.sha256, address.content_sha256): address for address in addresses if _has_hash(address)}
    return any(_hash_mismatch(path, address) is None for address in hashes.values())


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has_hash(address: Address) -> bool:
    return bool(address.sha256 or address.content_sha256)


def _hash_mismatch(path: Path, address: Address) -> str | None:
    checks = [("sha256", address.sha256, file_hash), ("content_sha256", address.content_sha256, _content_hash)]
    for key, expected, measure in checks:
        if expected and (seen := measure(path)) != expected.lower():
            return f"its {key} is {seen}, and config expects {expected}"
    return None


def _content_hash(path: Path) -> str:
    try:
        with open_content(path) as content:
            return hashlib.file_digest(cast(BufferedIOBase, content), "sha256").hexdigest()
    except InputError:
        return "none, as the file cannot be decompressed"


def _read_archive_to_its_end(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in (".zip", ".xlsx", ".xlsm"):
        with zipfile.ZipFile(path) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"wrong checksum of {member}")
    elif suffix == ".tar":
        with path.open("rb") as file, tarfile.open(fileobj=file) as tar:
            tar.getmembers()
            # tarfile takes a cut between two members for the end, so look for the end marker.
            tar.fileobj.seek(tar.offset)
            if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("no end marker")
    elif opener := OPENERS.get(".gz" if suffix == ".tgz" else suffix):
        with opener(path, "rb") as content:
            while content.read(_CHUNK):
                pass
