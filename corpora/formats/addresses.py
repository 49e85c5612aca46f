"""Telling a file's address from a text. A tool that keeps its texts in files exports only their addresses."""

import re

from corpora.errors import UserError

_ADDRESS = re.compile(
    r"https?://\S+|(?:s3|gs|azure-blob|redis|file)://.+|/data/(?:upload|local-files)/.+"
    r"|/(?:tasks|projects)/\d+/(?:resolve|presign)/\S+|/storage-data/uploaded/\S+",
    re.IGNORECASE,
)


def refuse_address(text: str) -> None:
    if len(text) < 4000 and _ADDRESS.fullmatch(text.strip()):
        raise UserError(
            "its text is the address of a file, and not the text itself. Put each file's text in its place, or "
            "choose another field with --text-column. For a Label Studio project, `curaloop connect` fetches them."
        )
