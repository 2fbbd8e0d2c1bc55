"""Today's main models: getting them, how far each is, and their place among the open families."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from inspector.catalog.families import DEFAULT_FAMILIES, MAIN_MODELS, Family, families
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.jobs import Headway
from inspector.ui.opener import loaded
from inspector.ui.session import MAX_FAMILIES, Session


class Arrival(Enum):
    UNDER_WAY = auto()
    DONE = auto()
    FAILED = auto()


@dataclass
class MainModel:
    # What people call it, such as GPT.
    title: str
    family: Family
    was_here: bool
    headway: Headway | None = None
    tokenizer: Tokenizer | None = None
    failure: str = ""

    @property
    def arrival(self) -> Arrival:
        if self.tokenizer:
            return Arrival.DONE
        return Arrival.FAILED if self.failure else Arrival.UNDER_WAY


class MainModels:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.models = []
        for title, name in MAIN_MODELS.items():
            family = families()[name]
            model = MainModel(title, family, was_here=family.is_here)
            if open_family := session.find(name):
                model.tokenizer = open_family.tokenizer
            self.models.append(model)

    def that_are(self, arrival: Arrival) -> list[MainModel]:
        return [model for model in self.models if model.arrival is arrival]

    async def get(self, on_change: Callable[[], None]) -> None:
        """All that are missing, at once. One that fails does not stop the others, and cancelling stops them all."""
        for model in self.that_are(Arrival.FAILED):
            model.failure = ""
            model.headway = None
        on_change()
        await asyncio.gather(*[self._get_one(model, on_change) for model in self.that_are(Arrival.UNDER_WAY)])

    async def _get_one(self, model: MainModel, on_change: Callable[[], None]) -> None:
        def show(headway: Headway) -> None:
            model.headway = headway
            on_change()

        name = model.family.name
        try:
            model.tokenizer = await loaded(name, self._session.rules, show)
        except TokviewError as error:
            model.failure = str(error).removeprefix(f"{name}: ")
        on_change()

    def open(self) -> list[str]:
        """Opens those that have arrived, and gives an account of all, in sentences.

        They take the places of the default families, but never of a choice that the user has made.
        """
        session = self._session
        new = [model for model in self.that_are(Arrival.DONE) if not session.find(model.family.name)]
        replaced = []
        if new and self._has_only_defaults():
            giving_way = [family for family in session.families if family.key in DEFAULT_FAMILIES][-len(new) :]
            replaced = [family.name for family in giving_way]
            session.families[:] = [family for family in session.families if family not in giving_way]
        room = MAX_FAMILIES - len(session.families)
        for model in new[:room]:
            assert model.tokenizer
            session.add(model.family.name, model.tokenizer)

        account = []
        if opened := new[:room]:
            names = ", ".join(f"{model.title} ({model.family.name})" for model in opened)
            instead = f" in place of {', '.join(replaced)}" if replaced else ""
            account.append(f"Opened {names}{instead}. Ctrl+O changes the families.")
        if left_out := new[room:]:
            account.append(f"Here, but not opened: {_titles(left_out)}. Up to {MAX_FAMILIES} families can be open.")
        if failed := self.that_are(Arrival.FAILED):
            account.append(f"Failed: {_titles(failed)}. Alt+W tries again.")
        if unfinished := self.that_are(Arrival.UNDER_WAY):
            account.append(f"Cancelled: {_titles(unfinished)}.")
        return account or ["The main models are open already."]

    def _has_only_defaults(self) -> bool:
        """Or what an earlier try left of them, beside the main models that it got."""
        keys = [family.key for family in self._session.families]
        others = tuple(key for key in keys if key not in MAIN_MODELS.values())
        return len(keys) == len(DEFAULT_FAMILIES) and others == DEFAULT_FAMILIES[: len(others)]


def _titles(models: list[MainModel]) -> str:
    return ", ".join(model.title for model in models)
