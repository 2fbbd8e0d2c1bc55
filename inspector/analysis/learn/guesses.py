"""Checks a typed guess, forgiving all that a teacher would."""

import re
from collections.abc import Sequence

from inspector.errors import TokviewError

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)
_IN_OTHER_WORDS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_IN_OTHER_WORDS |= dict.fromkeys(("y", "yeah", "yep"), "yes")
_IN_OTHER_WORDS |= dict.fromkeys(("n", "nah", "nope"), "no")
# These have the word "no" in them, and do not mean it.
_NOT_KNOWING = re.compile(r"\bno (idea|clue)\b", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W_]+")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3})")


def _words(text: str) -> list[str]:
    return _WORD.findall(_THOUSANDS_COMMA.sub("", text.casefold()))


def _meant(words: Sequence[str]) -> list[str]:
    return [_IN_OTHER_WORDS.get(word, word) for word in words]


def is_right(guess: str, accepted: Sequence[str], choices: Sequence[str] = ()) -> bool:
    """What is no answer to the question at all is an error, so that it does not use up the guess.

    >>> is_right("Three tokens.", ["3"]), is_right("a + t", ["at"]), is_right("y", ["no"], ["yes", "no"])
    (True, True, False)
    """
    if choices:
        return _choice_in(guess, choices) in accepted
    answers = ["".join(_words(answer)) or answer for answer in accepted]
    words = _words(guess)
    if all(map(str.isdecimal, answers)):
        numbers = _numbers_in(words)
        if len(numbers) != 1:
            raise TokviewError("Type one number.")
        return numbers[0] in answers
    spellings = {guess.strip(), "".join(words), "".join(word for word in words if word != "and")}
    return not spellings.isdisjoint(answers)


def _numbers_in(words: Sequence[str]) -> list[str]:
    """Each starts a word: the 3 of "3x" is one, and the 2 of "gpt2" is not."""
    found = map(_DIGITS.match, _meant(words))
    return [digits.group() for digits in found if digits]


def _choice_in(guess: str, choices: Sequence[str]) -> str:
    """The whole of it, its start, or a sentence that has it as a word."""
    words = _meant(_words(_NOT_KNOWING.sub("", guess)))
    spelled = "".join(words)
    forms = {"".join(_meant(_words(choice))): choice for choice in choices}
    if spelled in forms:
        return forms[spelled]
    fitting = [choice for form, choice in forms.items() if form in words or (spelled and form.startswith(spelled))]
    if len(fitting) != 1:
        raise TokviewError(f"Type {' or '.join(choices)}.")
    return fitting[0]
