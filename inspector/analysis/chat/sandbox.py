"""Renders a template as transformers does. It runs as a process of its own, so that it can be limited and stopped.

It reads {"template", "contexts"} as JSON and writes, for each context, {"text"} or {"error"}.
"""

import json
import sys
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

MAX_CHARACTERS = 10_000_000
_MAX_MEMORY = 600 << 20
_MAX_CPU_SECONDS = 10


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_body"), [], [], body).set_lineno(line)

    def _body(self, caller: Any) -> Any:
        return caller()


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
    parts, size = [], 0
    for part in template.generate(context):
        if (size := size + len(part)) > MAX_CHARACTERS:
            raise TemplateError(f"it writes more than {MAX_CHARACTERS:,} characters")
        parts.append(part)
    return "".join(parts).encode().decode()


def _problem(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"line {error.lineno}: {error.message}"
    return "it uses too much memory" if isinstance(error, MemoryError) else str(error)[:500] or type(error).__name__


def main() -> None:
    if sys.platform != "win32":
        import resource

        for limit, most in ((resource.RLIMIT_AS, _MAX_MEMORY), (resource.RLIMIT_CPU, _MAX_CPU_SECONDS)):
            # macOS refuses the first, and a lower limit may be in force already.
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
    request = json.load(sys.stdin)
    template, results = None, []
    for context in request["contexts"]:
        try:
            template = template or _compiled(request["template"])
            results.append({"text": _rendered(template, context)})
        except Exception as error:  # A template can raise anything.
            results.append({"error": _problem(error)})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
