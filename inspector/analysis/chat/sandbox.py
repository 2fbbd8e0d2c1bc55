"""Renders a template as transformers does. A template is a stranger's program, so it runs in a job, within limits."""

import json
import re
import sys
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import TemplateError, TemplateSyntaxError, nodes, pass_context
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from inspector.analysis.chat.content import REASONING_FIELDS
from inspector.analysis.chat.conversation import Message
from inspector.errors import TokviewError
from inspector.text.buffer import Span

_MAX_CHARACTERS = 10_000_000
_MAX_MEMORY_BYTES = 600 * 1024 * 1024
_MAX_CPU_SECONDS = 10
_MAX_ERROR_CHARACTERS = 500
# transformers' own, which a template could tell from any other.
_CONTINUE_TAG = "CONTINUE_FINAL_MESSAGE_TAG "
_SHOW_GENERATION = "tokview_shows_generation"
# Noncharacters, which no text should hold.
_GENERATION_START = "\ufdd3"
_GENERATION_END = "\ufdd4"
_GENERATION_EDGE = re.compile(f"[{_GENERATION_START}{_GENERATION_END}]")
_PLAIN_TYPES = (str, int, bool, list, dict)
_DICT_ATTRIBUTES = frozenset(dir(dict))

Variables = dict[str, Any]


class TemplateFailure(TokviewError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the chat template failed: {problem}")
        self.problem = problem


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text for training, and renders as its body."""

    tags = {"generation"}  # noqa: RUF012
    is_used = False

    def parse(self, parser: Parser) -> nodes.Node:
        self.is_used = True
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_body"), [], [], body).set_lineno(line)

    @pass_context
    def _body(self, context: Context, caller: Any) -> Any:
        if context.get(_SHOW_GENERATION):
            return _GENERATION_START + caller() + _GENERATION_END
        return caller()


class _Sandbox(ImmutableSandboxedEnvironment):
    """The same rules, with shortcuts for what a template does for every message of a million rows."""

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols])
        self._verdicts: dict[tuple[type, str], bool] = {}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Jinja's verdict depends only on the object's type and the attribute's name."""
        key = (type(obj), attr)
        if key not in self._verdicts:
            self._verdicts[key] = super().is_safe_attribute(obj, attr, value)
        return self._verdicts[key]

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Plain data, as in `message.role` or `ns.index`, needs none of Jinja's checks."""
        if type(obj) is dict and attribute in obj and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute]
        if type(obj) is Namespace and not attribute.startswith("_"):
            value = getattr(obj, attribute, None)
            if type(value) in _PLAIN_TYPES:
                return value
        return super().getattr(obj, attribute)


class CompiledTemplate:
    def __init__(self, source: str) -> None:
        self.source = source
        environment = _Sandbox()
        environment.filters["tojson"] = _tojson
        environment.globals.update(raise_exception=_raise_exception, strftime_now=_strftime_now)
        try:
            self._template = environment.from_string(source)
        except Exception as error:  # Constants are worked out here, and can raise anything.
            raise TokviewError(f"the chat template failed: {_problem(error)}") from None
        # They are copied for every rendering, which is slow for the chain of mappings that Jinja keeps them in.
        self._template.globals = dict(self._template.globals)
        generation = environment.extensions[_Generation.identifier]
        self.marks_generation = isinstance(generation, _Generation) and generation.is_used

    def render(
        self, messages: list[Message], variables: Variables, *, prompts: bool = False, continues: bool = False
    ) -> str:
        messages = [_as_templates_see_it(message) for message in messages]
        context = variables | {"messages": messages, "add_generation_prompt": prompts}
        if not continues:
            return self._run(context)
        messages[-1], final_text = _tagged(messages[-1])
        return _cut_at_tag(self._run(context), final_text)

    def generation_spans(
        self, text: str, messages: list[Message], variables: Variables, *, prompts: bool, continues: bool
    ) -> list[Span] | None:
        """What `{% generation %}` encloses in `text`, in characters. None if showing that changes the text."""
        try:
            shown = self.render(messages, variables | {_SHOW_GENERATION: True}, prompts=prompts, continues=continues)
        except TemplateFailure:
            return None
        if _GENERATION_EDGE.sub("", shown) != text:
            return None
        spans = []
        starts = []
        for edges_before, edge in enumerate(_GENERATION_EDGE.finditer(shown)):
            at = edge.start() - edges_before
            if edge[0] == _GENERATION_START:
                starts.append(at)
            elif starts:
                spans.append((starts.pop(), at))
        # A message that is left open has no end.
        spans += [(start, len(text)) for start in starts]
        return sorted((start, end) for start, end in spans if start < end)

    def _run(self, context: Variables) -> str:
        parts = []
        size = 0
        try:
            for part in self._template.generate(context):
                size += len(part)
                if size > _MAX_CHARACTERS:
                    raise OverflowError(f"it writes more than {_MAX_CHARACTERS:,} characters")
                parts.append(part)
            text = "".join(parts)
            text.encode()  # A lone surrogate fails here, as the template's error.
        except (MemoryError, OverflowError) as error:  # Not a message's fault, and not worth another try.
            raise TokviewError(f"the chat template failed: {_problem(error)}") from None
        except Exception as error:  # A template can raise anything.
            raise TemplateFailure(_problem(error)) from None
        return text


def _as_templates_see_it(message: Message) -> Message:
    """transformers drops the keys that are null, and gives reasoning under both of the names that templates read."""
    present = {key: value for key, value in message.items() if value is not None}
    for field in REASONING_FIELDS:
        if field in present:
            return {"thinking": present[field], **present, "reasoning_content": present[field]}
    return present


def _tagged(message: Message) -> tuple[Message, str]:
    """The message with a tag after its last text, and that text."""
    content = message.get("content")
    if isinstance(content, str):
        return message | {"content": content + _CONTINUE_TAG}, content
    parts = list(content) if isinstance(content, list) else []
    for index, part in reversed(list(enumerate(parts))):
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            parts[index] = part | {"text": part["text"] + _CONTINUE_TAG}
            return message | {"content": parts}, part["text"]
    raise TokviewError('the last message has no text in its "content" to continue')


def _cut_at_tag(text: str, final_text: str) -> str:
    at = text.rfind(_CONTINUE_TAG.strip())
    if at < 0 or final_text.strip() not in text:
        raise TemplateFailure("it changes or drops the last message, so that cannot be continued")
    if text.startswith(_CONTINUE_TAG, at):
        return text[:at]
    # The template trimmed the tag's space, so it would have trimmed the message's too.
    return text[:at].rstrip()


def limit_this_process() -> None:
    limit_memory(_MAX_MEMORY_BYTES)
    _limit("RLIMIT_CPU", _MAX_CPU_SECONDS)


def limit_memory(most_bytes: int) -> None:
    _limit("RLIMIT_AS", most_bytes)


def _limit(name: str, most: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    # macOS refuses to limit memory, and a lower limit may be in force already.
    with suppress(ValueError, OSError):
        resource.setrlimit(getattr(resource, name), (most, most))


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


def _tojson(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def _strftime_now(format: str) -> str:
    return datetime.now().strftime(format)


def _problem(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"line {error.lineno}: {error.message}"
    if isinstance(error, MemoryError):
        return "it uses too much memory"
    return str(error)[:_MAX_ERROR_CHARACTERS] or type(error).__name__
