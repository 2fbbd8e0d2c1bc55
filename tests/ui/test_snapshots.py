"""One picture for each main user story. After a deliberate change: `pytest tests/ui --snapshot-update`."""

import pytest

from tests.support import sources
from tests.ui.driver import app_with, settled

STORIES = {
    "first_start": ("compare", []),
    "panes_at_a_disagreement": ("compare", ["ctrl+n", "ctrl+n", "alt+a"]),
    "listing_the_disagreements": ("compare", ["alt+n", "down"]),
    "a_dead_slot_flag": ("compare", ["f10", "alt+j"]),
    "stepping_through_merges": ("explain", ["right"] * 3),
    "searching_the_vocabulary": ("vocabulary", [*"straw"]),
    "decoding_ids": ("decode", []),
    "a_chat_in_two_families": ("chat", []),
    "an_injected_control_token": ("chat", ["ctrl+n"]),
    "where_another_engine_parts": ("parity", []),
    "training": ("train", ["m", "right"]),
    "turning_the_dial": ("dial", ["right"] * 3),
    "a_lesson_revealed": ("learn", [*"words", "enter"]),
}


@pytest.mark.parametrize("story", STORIES)
def test_story(snap_compare, story):
    screen, keys = STORIES[story]

    async def act(pilot):
        for key in (None, *keys):
            await pilot.press(*filter(None, [key]))
            await settled(pilot)

    # On Chat the others would show why their templates cannot be fetched, with a port that differs each time.
    families = ["smollm2", "tekken"] if screen == "chat" else sources.BUNDLED[:4]
    assert snap_compare(app_with(None, families, screen), terminal_size=(80, 24), run_before=act)
