"""What all downloads share. They ask for tokenizer files by name, and send nothing else.

Every request goes through huggingface_hub's client, with its proxies, certificates, retries and offline mode.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from huggingface_hub import constants, get_session, is_offline_mode
from huggingface_hub.utils import http_stream_backoff

from inspector.catalog.downloads import LOCAL_COPY_ADVICE, DownloadFailed
from inspector.formats.common import check_file_size
from inspector.progress import Progress

_SECONDS_TO_CONNECT = 3


class _Connected(Exception):
    """Ends a trial request before it sends anything."""


def _unreachable(url: str, cause: object) -> DownloadFailed:
    host = urlsplit(url).netloc
    return DownloadFailed(
        f"cannot reach {host} ({cause})",
        f"You may be offline. Check your connection, proxy and certificates, {LOCAL_COPY_ADVICE}",
    )


def check_connection(url: str) -> None:
    """Fail within seconds if there is no network; the library would keep trying for twenty or more.

    Only making the connection is timed, so a server that is slow to answer does not pass for being offline. A thread
    does it, because no timeout covers looking a name up, or trying each of its addresses in turn.
    """
    if is_offline_mode():
        raise DownloadFailed(
            "offline mode is on, so it cannot be downloaded", f"Unset HF_HUB_OFFLINE, {LOCAL_COPY_ADVICE}"
        )
    settled = threading.Event()
    failures: list[Exception] = []

    def watch(event: str, details: object) -> None:
        if event.endswith("connect_tcp.complete"):
            settled.set()
        if event.endswith("send_request_headers.started"):
            raise _Connected

    def connect() -> None:
        try:
            with suppress(_Connected):
                get_session().head(url, timeout=_SECONDS_TO_CONNECT, extensions={"trace": watch})
        except Exception as error:
            failures.append(error)
        settled.set()

    threading.Thread(target=connect, daemon=True).start()
    if not settled.wait(_SECONDS_TO_CONNECT):
        raise _unreachable(url, f"no connection in {_SECONDS_TO_CONNECT} seconds")
    if failures:
        raise _unreachable(url, failures[0])


@contextmanager
def explaining_failures(url: str) -> Iterator[None]:
    try:
        yield
    except (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.DecodingError):
        raise DownloadFailed("the download broke off, and nothing was saved", "Try again") from None
    except httpx2.HTTPError as error:
        response = getattr(error, "response", None)
        if response is None:
            raise _unreachable(url, error) from None
        problem = f"{urlsplit(url).netloc} answered HTTP {response.status_code}"
        if response.status_code in (httpx2.codes.UNAUTHORIZED, httpx2.codes.FORBIDDEN):
            raise DownloadFailed(
                f"{problem}: it is private, gated or not there", "Check the name and HF_TOKEN"
            ) from None
        raise DownloadFailed(problem, f"Try again later, {LOCAL_COPY_ADVICE}") from None


def download_url(url: str, folder: Path, progress: Progress) -> Path:
    """A file that is not on the hub. No token goes with this request."""
    path = urlsplit(url).path
    if mirror := os.environ.get("TOKVIEW_MIRROR"):
        url = mirror.rstrip("/") + path
    check_connection(url)
    target = folder / Path(path).name
    request = http_stream_backoff("GET", url, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
    with explaining_failures(url), request as response, target.open("wb") as file:
        if response.status_code == httpx2.codes.NOT_FOUND:
            raise DownloadFailed(f"{url} was not found (HTTP 404)", f"Upgrade tokview, {LOCAL_COPY_ADVICE}")
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        for chunk in response.iter_bytes():
            file.write(chunk)
            check_file_size(file.tell())
            progress(target.name, response.num_bytes_downloaded, total)
    return target
