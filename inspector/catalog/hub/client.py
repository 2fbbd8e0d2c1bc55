"""A repo on the hub, through huggingface_hub: its token, its retries and its cache are the user's own."""

import io
import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2
import msgspec
from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_stream_backoff, paginate
from tqdm import tqdm

from inspector.catalog.downloads import LOCAL_COPY_ADVICE, DownloadFailed
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.network import check_connection, explaining_failures
from inspector.formats.common import check_file_size
from inspector.formats.folder.layout import MAIN_FILES, SIDECAR_FILES, companions
from inspector.progress import Progress

_SECONDS_TO_LIST = 30
_USUAL_FILES = (*MAIN_FILES, "tokenizer.model.v3", "qwen.tiktoken", "merges.txt", "vocab.bpe", *SIDECAR_FILES)


class NoSuchRevision(DownloadFailed):
    pass


class _Item(msgspec.Struct):
    type: str
    path: str
    size: int = 0


class Repo:
    """One revision of a repo. Making one asks the hub for the names and sizes of its files."""

    def __init__(self, address: HubAddress) -> None:
        self._id = address.repo
        self._revision = address.revision or "main"
        # Known once a file has been fetched.
        self.commit = ""
        check_connection(constants.ENDPOINT)
        with self._explaining_failures():
            listing = self._listing()
        self.is_listed = bool(listing)
        self.sizes = listing or self._usual_files()
        if address.revision and not self.sizes:
            raise self._no_such_revision()

    def _listing(self) -> dict[str, int]:
        """As `list_repo_tree` gives it, but that would wait for ever on a server that has stopped answering."""
        url = f"{constants.ENDPOINT}/api/models/{self._id}/tree/{quote(self._revision, safe='')}"
        try:
            pages = paginate(url, {"recursive": True}, build_hf_headers(), timeout=_SECONDS_TO_LIST)
            items = msgspec.convert(list(pages), list[_Item])
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            if error.response.status_code != httpx2.codes.NOT_FOUND:
                raise
            return {}
        except (json.JSONDecodeError, msgspec.ValidationError):
            raise _not_the_hub() from None
        return {item.path: item.size for item in items if item.type == "file"}

    def _usual_files(self) -> dict[str, int]:
        """Some mirrors serve files but list none."""
        return self.sizes_of(_USUAL_FILES)

    def sizes_of(self, names: Iterable[str]) -> dict[str, int]:
        """Asks for each file by name, and leaves out those that are not there."""
        sizes = {}
        for name in names:
            with self._explaining_failures(), suppress(errors.RemoteEntryNotFoundError):
                sizes[name] = get_hf_file_metadata(self._url_of(name), retry_on_errors=True).size or 0
        return sizes

    def _url_of(self, name: str) -> str:
        return hf_hub_url(self._id, name, revision=self._revision)

    def download(self, main: str, progress: Progress, *, afresh: bool = False) -> Path:
        """Put a tokenizer file, and the files that go with it, in the hub's cache."""
        if main not in self.sizes:
            raise DownloadFailed(f"its repo has no {main}", f"Upgrade tokview, {LOCAL_COPY_ADVICE}")
        main_path = self._download_file(main, progress, afresh=afresh)
        for name in companions(main, self.sizes):
            path = self._download_file(name, progress, afresh=afresh)
            # The cache has a folder for each commit.
            if not path.is_relative_to(main_path.parent):
                raise DownloadFailed("the repo changed during the download", "Try again")
        depth = main.count("/")
        self.commit = main_path.parents[depth].name
        return main_path

    def _download_file(self, name: str, progress: Progress, *, afresh: bool) -> Path:
        check_file_size(self.sizes[name])
        with self._explaining_failures():
            path = hf_hub_download(
                self._id, name, revision=self._revision, force_download=afresh, tqdm_class=_reporting_to(progress)
            )
        return Path(path)

    def read_range(self, name: str, start: int, end: int) -> bytes:
        """Part of a file, which goes in no cache. It is shorter than was asked for only at the file's end."""
        with self._asking_for_range(name, start, end) as response:
            # A server that does not know ranges sends the file from its start, and is cut off.
            is_range = response.status_code == httpx2.codes.PARTIAL_CONTENT
            sent_from = start if is_range else 0
            received = bytearray()
            for chunk in response.iter_bytes():
                received += chunk
                if sent_from + len(received) >= end:
                    break
        return bytes(received[start - sent_from : end - sent_from])

    def stream_range(self, name: str, start: int, end: int) -> Iterator[bytes]:
        """The same, as it comes. It is for files so large that all that stands before the part must not be sent."""
        with self._asking_for_range(name, start, end) as response:
            if response.status_code != httpx2.codes.PARTIAL_CONTENT:
                raise DownloadFailed(
                    f"{constants.ENDPOINT} sends only whole files", f"Download {name} yourself, and name its path"
                )
            yield from response.iter_bytes()

    @contextmanager
    def _asking_for_range(self, name: str, start: int, end: int) -> Iterator[httpx2.Response]:
        headers = build_hf_headers() | {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        url = self._url_of(name)
        request = http_stream_backoff("GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
        with self._explaining_failures(), request as response:
            hf_raise_for_status(response)
            first_answer = response.history[0] if response.history else response
            self.commit = first_answer.headers.get("X-Repo-Commit", "")
            yield response

    def _no_such_revision(self) -> NoSuchRevision:
        return NoSuchRevision(f"that repo has no branch, tag or commit {self._revision!r}")

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        with explaining_failures(constants.ENDPOINT):
            try:
                yield
            except errors.GatedRepoError:
                raise DownloadFailed(
                    "it is gated", f"Accept its terms at huggingface.co/{self._id}, then set HF_TOKEN or log in"
                ) from None
            except errors.RepositoryNotFoundError:
                raise DownloadFailed(
                    "the hub has no such repo, or it is private", "Check the name; for a private one set HF_TOKEN"
                ) from None
            except UnicodeEncodeError:
                raise DownloadFailed("the token has a character that no token has", "Check HF_TOKEN") from None
            except errors.RevisionNotFoundError:
                raise self._no_such_revision() from None
            except errors.LocalEntryNotFoundError as error:
                # The library says only that the file is not in its cache. The cause says why it was not downloaded.
                if isinstance(error.__cause__, errors.FileMetadataError):
                    raise _not_the_hub() from None
                raise (error.__cause__ or error) from None


def _not_the_hub() -> DownloadFailed:
    return DownloadFailed(
        f"{constants.ENDPOINT} does not answer as the hub does", "Check for a login page or a proxy in the way"
    )


def _reporting_to(progress: Progress) -> Any:
    """The library reports progress by making a bar, so it gets a class of bars that draw nothing."""

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **options: Any) -> bool:
            progress(self.desc, self.n, self.total)
            return True

    # The usual lock is one between processes, which cannot be made while the app has taken over stderr.
    Bar.set_lock(threading.RLock())
    return Bar
