"""The only code that touches the network. It asks for tokenizer files by name and sends nothing else.

huggingface_hub supplies the address, the token and offline mode. The request is ours, because that library retries a
refused connection for over twenty seconds before it says anything.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from huggingface_hub import constants, get_token, hf_hub_url

from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES
from inspector.formats.model_folder import MAIN_FILES, SIDECAR_FILES

# Called with a file's name, the bytes so far, and its size if known.
Progress = Callable[[str, int, int | None], None]

_TIMEOUT = httpx.Timeout(3.5, connect=3)
_ADVICE = "or give a local copy with `tokview fetch FAMILY --from PATH` or `-m PATH`"


def _client() -> httpx.Client:
    if constants.HF_HUB_OFFLINE:
        raise TokviewError(f"it is not on this computer, and offline mode is on. Unset HF_HUB_OFFLINE, {_ADVICE}.")
    return httpx.Client(timeout=_TIMEOUT, follow_redirects=True, headers={"User-Agent": "tokview"})


def _refusal(response: httpx.Response) -> TokviewError:
    code, status = response.headers.get("X-Error-Code"), response.status_code
    if code == "RepoNotFound":
        return TokviewError(
            "the hub has no such repo, or it is private. Check the name; for a private one set HF_TOKEN."
        )
    if code == "GatedRepo":
        return TokviewError("it is gated. Accept its terms on its Hugging Face page, then set HF_TOKEN.")
    if status in (401, 403):
        return TokviewError(
            f"access was refused (HTTP {status}): it is gated, private or does not exist. Check the name and HF_TOKEN."
        )
    return TokviewError(f"{response.url.host} answered HTTP {status}. Try again later, {_ADVICE}.")


def _save(client: httpx.Client, url: str, target: Path, progress: Progress) -> bool:
    """False if the server has no such file."""
    try:
        with client.stream("GET", url) as response:
            if response.status_code == 404 and response.headers.get("X-Error-Code") != "RepoNotFound":
                return False
            if not response.is_success:
                raise _refusal(response)
            length = response.headers.get("Content-Length", "")
            with target.open("wb") as file:
                for chunk in response.iter_bytes():
                    if file.tell() > MAX_FILE_BYTES:
                        raise TokviewError(
                            f"{target.name} is over {MAX_FILE_BYTES // 10**6} MB, too big for a tokenizer"
                        )
                    file.write(chunk)
                    progress(target.name, response.num_bytes_downloaded, int(length) if length.isdecimal() else None)
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError):
        raise TokviewError(f"the download of {target.name} broke off, and nothing was saved. Try again.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        host = urlsplit(url).netloc
        raise TokviewError(
            f"cannot reach {host} ({error}). If you are offline, connect and retry, {_ADVICE}."
        ) from None
    return True


def download_url(url: str, folder: Path, progress: Progress) -> None:
    path = urlsplit(url).path
    if mirror := os.environ.get("TOKVIEW_MIRROR"):
        url = mirror.rstrip("/") + path
    with _client() as client:
        if not _save(client, url, folder / Path(path).name, progress):
            raise TokviewError(f"{url} was not found (HTTP 404). Upgrade tokview, {_ADVICE}.")


def download_repo(repo: str, folder: Path, progress: Progress, files: Iterable[str] = ()) -> None:
    """The first of `files` and any of the rest; with no `files`, whichever tokenizer files the repo has."""
    main, *extras = [*files] or ["", *SIDECAR_FILES]
    candidates = [main] if main else [name for name in (*MAIN_FILES, "qwen.tiktoken") if "*" not in name]
    with _client() as client:
        if token := get_token():
            client.headers["Authorization"] = f"Bearer {token}"
        found = next((n for n in candidates if _save(client, hf_hub_url(repo, n), folder / n, progress)), None)
        if found is None:
            wanted = main or "tokenizer file"
            raise TokviewError(f"no {wanted} was found in a repo of that name. Check the name, {_ADVICE}.")
        for name in [*extras, *["merges.txt"] * (found == "vocab.json")]:
            _save(client, hf_hub_url(repo, name), folder / name, progress)
