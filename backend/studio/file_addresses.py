"""Where to ask Label Studio for a task's text that is a file."""

import base64
import re

import httpx

from corpora.errors import UserError

_STORAGE_SCHEMES = ("s3", "gs", "azure-blob")
# What Label Studio's task API puts in the place of an address in cloud storage.
_RESOLVED = re.compile(r"(?:tasks|projects)/\d+/resolve/")


def file_address(studio_url: str, address: str, studio_id: int) -> tuple[httpx.URL, bool]:
    """The address to ask, and whether the file is in cloud storage. Any other host or path is refused."""
    refusal = UserError(
        f"The task's text is not a file of the Label Studio at {studio_url}, nor in the project's cloud storage."
    )
    base, address = httpx.URL(f"{studio_url}/"), address.strip()
    if address.partition("://")[0] in _STORAGE_SCHEMES:
        named = base64.urlsafe_b64encode(address.encode(errors="replace")).decode()
        return base.join(f"projects/{studio_id}/resolve/").copy_set_param("fileuri", named), True
    try:
        url = base.join(address)
    except httpx.InvalidURL:
        raise refusal from None
    path = url.path.removeprefix(base.path).lstrip("/")
    is_own = (url.scheme, url.netloc) == (base.scheme, base.netloc) and ".." not in path.split("/")
    if not (is_own and (path.startswith("data/") or _RESOLVED.fullmatch(path))):
        raise refusal
    return url, not path.startswith("data/")
