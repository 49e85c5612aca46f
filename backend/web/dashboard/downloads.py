"""Sending a file that a request has written."""

from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from flask import Response, send_file


def download(write: Callable[[IO[bytes]], str], media_type: str = "application/octet-stream") -> Response:
    """`write` gives the file's name. It is whole before any is sent, so a failure cannot pass for a short file."""
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(TemporaryFile())
        name = write(file)
        unless_sent.pop_all()
    size = file.tell()
    file.seek(0)
    response = send_file(file, media_type, as_attachment=True, download_name=name)
    response.content_length = size
    response.headers["Cache-Control"] = "no-store"
    return response
