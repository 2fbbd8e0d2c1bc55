"""Which files `count` takes from a folder. git itself is the reference."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data import count
from inspector.analysis.data.files import list_files
from inspector.cli.data import count as count_command
from tests.support import sources
from tests.support.command import tokview, tokview_process

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def write(files):
    if isinstance(files, str):
        files = dict.fromkeys(files.split(), "text")
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout.decode()


def as_git_sees(folder="."):
    return set(git("ls-files", "-coz", "--exclude-standard", folder).split("\0")[:-1])


def listed(*paths, **options):
    return {file.path.as_posix() for file in list_files(map(Path, paths), **options).files}


def counted(*arguments, **options):
    result = tokview("count", "-m", "gpt2", "--format", "json", *arguments, **options).json
    files = [Path(file["path"]).as_posix() for file in result["files"]]
    return files, {Path(entry["path"]).as_posix(): entry["reason"] for entry in result["skipped"]}


TREE = """a.log keep.log B.LOG top.txt é.txt #x !y ax bx build/out.txt build/keep.txt build/deep/keep.txt doc/build
    src/top.txt src/a.log src/a.py src/gen/b.py src/gen/deep/c.py src/build/d.py lib/src/gen/e.py"""
RULES = [
    {".gitignore": "*.log\n!keep.log\n/top.txt\n"},
    {".gitignore": "build/\n!build/keep.txt\n"},
    {".gitignore": "build/*\n!build/keep.txt\n"},
    {".gitignore": "build/**\n!build/**/\n!keep.txt\n"},
    {".gitignore": "*\n!*/\n!*.py\n"},
    {".gitignore": "/*\n!/src\n/src/*\n!/src/gen\n"},
    {".gitignore": "**/gen\nsrc/**/d.py\n"},
    {".gitignore": "src/gen\n\\#x\n\\!y\n[!a]x\né*\n[\n"},
    {".gitignore": "\ufeff*.log\r\n# note\r\n\r\nbuild  \r\n"},
    {".gitignore": "*.log\n*.py\n", "src/.gitignore": "!a.log\n/top.txt\n!gen/*.py\n"},
    {"src/gen/.gitignore": "*\n"},
    {".git/info/exclude": "*.log\n!top.txt\n", "../config/git/ignore": "*.txt\n", ".gitignore": "!keep.log\n"},
    {"../gitconfig": "[core]\nexcludesFile = ../mine\nignoreCase = true\n", "../mine": "*.log\n"},
]


@needs_git
@pytest.mark.parametrize("rules", RULES)
def test_a_repository_is_listed_as_git_lists_it(rules, monkeypatch):
    git("init")
    write(TREE)
    write(rules)
    assert listed(".") == as_git_sees() != listed(".", use_ignores=False)
    git("add", "-f", "a.log", "build/deep/keep.txt", "src/gen/deep/c.py")
    assert listed(".") == as_git_sees()
    assert listed("src") == as_git_sees("src")
    monkeypatch.chdir("src")
    assert listed(".") == as_git_sees()


@needs_git
@pytest.mark.parametrize("kind", ["worktree", "index 4", "sha256"])
def test_other_kinds_of_repository(kind, monkeypatch):
    git("init", *(["--object-format=sha256"] if kind == "sha256" else []))
    write({".git/info/exclude": "*.log\n", "tracked.log": "a", "more/tracked.log": "a"})
    git("add", "-f", ".")
    git("commit", "-m", "Start")
    if kind == "worktree":
        git("worktree", "add", "../linked")
        monkeypatch.chdir("../linked")
    elif kind == "index 4":
        git("update-index", "--index-version", "4")
    write("new.log")
    assert listed(".") == as_git_sees() == {"tracked.log", "more/tracked.log"}


@needs_git
def test_a_repository_inside_another_has_its_own_rules():
    git("init")
    git("init", "inner")
    write({".gitignore": "*.log", "inner/.gitignore": "*.tmp", "inner/a.log": "a", "inner/a.tmp": "a"})
    assert listed(".") == {".gitignore", "inner/.gitignore", "inner/a.log"}


@needs_git
@pytest.mark.parametrize("broken", ["index", "config"])
def test_a_damaged_repository_is_counted_with_a_note(broken):
    git("init")
    write({".gitignore": "*.log", "a.log": "a", f".git/{broken}": "[damaged"})
    result = tokview("count", ".", "-m", "gpt2", "--format", "json")
    assert [file["path"] for file in result.json["files"]] == [".gitignore"]
    assert "cannot be read" in result.err


def test_a_gitignore_holds_without_a_repository_and_an_ignored_folder_is_one_entry():
    write({".gitignore": "modules/\n*.log", "env/.gitignore": "*"})
    write("modules/a/b.js modules/c.js env/lib/d.py src/e.py src/f.log .hg/store")
    skipped = {"modules": "ignored", "env": "ignored", "src/f.log": "ignored", ".hg": "version control"}
    assert counted(".") == ([".gitignore", "src/e.py"], skipped)
    assert counted("src") == (["src/e.py"], {"src/f.log": "ignored"})
    assert counted(".", "--no-ignore")[1] == {".hg": "version control"}


def test_what_is_named_counts_though_it_is_ignored():
    write({".gitignore": "modules/\n*.log\nout/*", "env/.gitignore": "*"})
    write("modules/a/b.js env/lib/d.py f.log out/g.txt")
    files, skipped = counted(".", "modules", "env", "f.log", "out")
    assert set(files) == listed(".", use_ignores=False) and skipped == {}
    assert listed("modules/a", "env/lib") == {"modules/a/b.js", "env/lib/d.py"}


def test_excludes():
    write("a.md b.txt src/c.md src/keep.md src/gen/d.py lib/gen/e.py")
    assert listed(".", excludes=["*.md", "!keep.md", "gen/"]) == {"b.txt", "src/keep.md"}
    for glob in ("/gen", "src/gen", "./src/gen/"):
        assert counted("src", "--exclude", glob)[1] == {"src/gen": "excluded"}
    assert listed("a.md", "b.txt", "src/c.md", "lib/gen/e.py", excludes=["*.md", "lib"]) == {"b.txt"}
    result = tokview("count", ".", "-m", "gpt2", "--exclude", "*.rs", "--exclude", "*.md")
    assert (result.status, result.err) == (0, "tokview: --exclude *.rs matches nothing\n")
    assert tokview("count", ".", "--exclude", "[a").is_refusal("[a")
    assert tokview("count", "--exclude", "a", stdin=b"a").is_refusal("--exclude")


def test_binary_files_and_other_encodings_are_told_apart_whether_named_or_found():
    write({"a.txt": "a", "b.bin": b"a\0b", "c.png": b"\x89PNG\0", "d.txt": b"caf\xe9", "e.txt": b"\xff\xfea\0b"})
    expected = ["a.txt"], {"b.bin": "binary", "c.png": "binary", "d.txt": "not UTF-8", "e.txt": "wrong encoding"}
    assert counted(".") == counted(*Path().iterdir()) == expected
    assert "--encoding" in tokview("count", ".", "-m", "gpt2").out
    assert "d.txt is skipped" in tokview("count", "a.txt", "d.txt", "-m", "gpt2", "--format", "csv").err
    assert counted("d.txt", "--encoding", "cp1252") == (["d.txt"], {})


def test_a_stray_nul_does_not_lose_a_named_corpus_or_a_pipe():
    write({"corpus.txt": "word\0" + "word " * 2000})
    assert counted("corpus.txt", "-", stdin=b"a\0") == (["corpus.txt", "stdin"], {})


def test_it_is_an_error_if_nothing_can_be_counted():
    assert tokview("count", ".").is_refusal("no files")
    write({".gitignore": ".gitignore\n*.log", "a.log": "a", "b.txt": b"caf\xe9"})
    assert tokview("count", "b.txt").is_refusal("b.txt", "offset 3", "--encoding")
    assert tokview("count", ".").is_refusal("2 ignored", "--no-ignore", "1 not UTF-8")


def test_what_is_named_twice_counts_once():
    write("a.txt src/b.txt")
    assert counted("a.txt", "src/../a.txt") == (["a.txt"], {"src/../a.txt": "named twice"})
    assert counted(".", "src") == (["a.txt", "src/b.txt"], {"src": "named twice"})
    assert counted("src/b.txt", ".") == (["src/b.txt", "a.txt"], {"src/b.txt": "named twice"})
    assert counted("-", "-", stdin=b"a") == (["stdin"], {"stdin": "named twice"})


@pytest.mark.posix
def test_links_pipes_and_sockets():
    write("z.txt ../outside.txt")
    os.link("z.txt", "hard")
    for name, target in {"same": "z.txt", "out": "../outside.txt", "up": "..", "gone": "no", "loop": "loop"}.items():
        Path(name).symlink_to(target)
    os.mkfifo("fifo")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
    skipped = {"same": "link", "up": "link", "gone": "broken link", "loop": "broken link"}
    assert counted(".") == (["hard", "z.txt", "out"], {**skipped, "fifo": "pipe", "socket": "socket"})
    assert counted("z.txt", "gone", "socket") == (["z.txt"], {"gone": "broken link", "socket": "socket"})


@pytest.mark.posix
def test_a_named_pipe_is_read():
    result = tokview_process("count", "/dev/stdin", "-m", "gpt2", "--format", "json", stdin=b"a b", cwd=sources.ROOT)
    assert result.json["total"]["tokens"] == {"gpt2": 2}


def test_unreadable_files_and_folders(monkeypatch):
    """Permissions would not stop the superuser."""

    def refusing(function):
        def refuse_locked(path, *arguments, **options):
            if Path(path).name.startswith("locked"):
                raise PermissionError(13, "Permission denied")
            return function(path, *arguments, **options)

        return refuse_locked

    write("a.txt locked.txt locked/b.txt")
    monkeypatch.setattr(os, "scandir", refusing(os.scandir))
    monkeypatch.setattr(Path, "open", refusing(Path.open))
    assert counted(".") == (["a.txt"], {"locked.txt": "unreadable", "locked": "unreadable"})


def test_wildcards_are_expanded_where_the_shell_does_not(monkeypatch):
    monkeypatch.setattr(count_command, "_EXPANDS_WILDCARDS", True)
    write("b.txt a.txt c.md [1]/d.txt")
    assert counted("*.txt", "[1]/?.txt") == (["a.txt", "b.txt", "[1]/d.txt"], {})
    assert tokview("count", "*.rs").is_refusal("*.rs")


def test_steps_give_every_entry_once_and_end_at_the_total():
    words = "word " * 500_000
    write({"a.txt": words, "b.txt": words + "\0", "c.txt": "", "d.txt": "hi".encode("utf-16"), ".git": ""})
    listing = list_files([Path()])
    steps = list(count.finished_tallies(listing, Lineup([sources.load("gpt2"), sources.load("qwen3")])))
    found = sorted((tally.name, tally.tokens) for step in steps for tally in step.tallies)
    nothing = [0, 0]
    assert found == [
        (".git", nothing),
        ("a.txt", [500_001] * 2),
        ("b.txt", nothing),
        ("c.txt", nothing),
        ("d.txt", [1, 1]),
    ]
    assert any(step.done and not step.tallies for step in steps)
    assert steps[-1].done == steps[-1].total == listing.size


@pytest.mark.slow
def test_counting_a_file_does_not_import_dulwich():
    script = "import sys; from inspector.cli import run; run(['count', 'LICENSE']); sys.exit('dulwich' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=sources.ROOT, capture_output=True).returncode == 0
