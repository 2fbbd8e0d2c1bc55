"""Renders a template as transformers does. A template is a stranger's program, so this runs as a job, within limits."""

import json
import sys
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from inspector.errors import TokviewError

_MAX_CHARACTERS = 10_000_000
_MAX_MEMORY_BYTES = 600 * 1024 * 1024
_MAX_CPU_SECONDS = 10
_MAX_ERROR_CHARACTERS = 500


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_body"), [], [], body).set_lineno(line)

    def _body(self, caller: Any) -> Any:
        return caller()


def render_each(source: str, contexts: list[dict[str, Any]]) -> list[str | None]:
    """A text for each context. If the first fails, that is an error; any other that fails gives None."""
    _limit_this_process()
    first, *others = contexts
    try:
        template = _compiled(source)
        texts: list[str | None] = [_rendered(template, first)]
    except Exception as error:  # A template can raise anything.
        raise TokviewError(f"the chat template failed: {_problem(error)}") from None
    for context in others:
        try:
            texts.append(_rendered(template, context))
        except Exception:
            texts.append(None)
    return texts


def _limit_this_process() -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_AS: _MAX_MEMORY_BYTES, resource.RLIMIT_CPU: _MAX_CPU_SECONDS}
    for kind, most in limits.items():
        # macOS refuses the first, and a lower limit may be in force already.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (most, most))


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _tojson(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def _compiled(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _tojson
    environment.globals.update(raise_exception=_raise_exception, strftime_now=datetime.now().strftime)
    return environment.from_string(source)


def _rendered(template: Template, context: dict[str, Any]) -> str:
    parts = []
    size = 0
    for part in template.generate(context):
        size += len(part)
        if size > _MAX_CHARACTERS:
            raise TemplateError(f"it writes more than {_MAX_CHARACTERS:,} characters")
        parts.append(part)
    text = "".join(parts)
    text.encode()  # A lone surrogate fails here, as the template's error.
    return text


def _problem(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"line {error.lineno}: {error.message}"
    if isinstance(error, MemoryError):
        return "it uses too much memory"
    return str(error)[:_MAX_ERROR_CHARACTERS] or type(error).__name__
