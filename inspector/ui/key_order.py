"""Keys take effect in the order in which they were typed, even when many arrive at once.

Textual hands a key to the focused widget's queue, and goes on to the next. An ordinary binding runs only when its key
has bubbled back up, behind the keys that followed it. A priority binding runs at once, ahead of those that came before.
So a key that opens a dialog has priority, and waits here for the keys ahead of it.
"""

import asyncio
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.screen import ModalScreen

# A widget that is being removed never answers.
_LONGEST_WAIT_SECONDS = 1


class OrderlyApp(App[None]):
    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self._has_priority(event.key):
            await _caught_up(self.focused or self.screen)
        await super().on_event(event)

    def _has_priority(self, key: str) -> bool:
        # Only the keys behind a control or Alt key can be meant for a dialog. This spares typing the look-up.
        if not key.startswith(("ctrl+", "alt+")) or isinstance(self.screen, ModalScreen):
            return False
        active = self.screen.active_bindings.get(key)
        return active is not None and active.binding.priority


async def _caught_up(widget: MessagePump) -> None:
    """Returns once it has handled all that is in its queue now."""
    reached = asyncio.Event()
    if widget.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), _LONGEST_WAIT_SECONDS)
