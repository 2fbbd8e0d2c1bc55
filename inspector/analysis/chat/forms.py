"""Turns messages in JSON into a transcript, and back."""

import json

from inspector.analysis.chat.rows import read_rows
from inspector.analysis.chat.transcript import as_transcript, is_transcript
from inspector.errors import TokviewError


def in_other_form(text: str) -> str:
    rows = read_rows(text)
    if len(rows) > 1:
        raise TokviewError(f"roles and text hold one conversation, and here are {len(rows):,}")
    if is_transcript(text):
        return json.dumps(rows[0], indent=1, ensure_ascii=False) + "\n"
    return as_transcript(rows[0])
