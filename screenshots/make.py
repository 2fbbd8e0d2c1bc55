"""Makes every picture in this folder from the real app, in a pseudo-terminal: `python -m screenshots.make [NAME…]`.

It needs rsvg-convert and fonts; on Debian: librsvg2-bin fonts-dejavu-core fonts-noto-cjk fonts-noto-core.
PNG is the format because a repository page cannot be counted on to have a font for CJK.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

from inspector.display.export.svg import as_svg
from inspector.display.palette import DARK, LIGHT
from tests.support.command import TOKVIEW
from tests.support.terminal import Terminal

TEXT = (
    "47 + 38 = 85, said NaOH's strawberry.\n"
    "def area(r):\n"
    "    return 3.14159 * r ** 2\n"
    "我的猫喜欢草莓。Привет!<|im_end|>"
)
LONG_TEXT = Path(__file__).parents[1] / "inspector" / "engine" / "bpe.py"
SIZE = (120, 32)
DEAD = "Qwen3 has slots for １０ and \uf978,\nbut can never emit them."
PARITY = ["parity", "-m", "qwen3", "Cafe\u0301 at 10:30", "--ids", "34,5645,53839,518,220,16,15,25,18,15"]
ROWS = "train.jsonl"
SHOTS = {
    "compare": ([], [], SIZE, DARK),
    "compare-long": ([str(LONG_TEXT), "--limit", "300"], ["alt+g", "ctrl+n"], (160, 40), DARK),
    "compare-light": ([TEXT, "-m", "qwen3", "-m", "mistral-v3", "-m", "t5", "-m", "bert"], [], SIZE, LIGHT),
    "dead-slot": ([DEAD, "-m", "qwen3", "-m", "tekken"], ["alt+j"], (120, 20), DARK),
    "vocabulary": ([], ["f4", *"文", "down", "down"], SIZE, DARK),
    "stepper": ([" strawberry", "-m", "gpt2"], ["ctrl+g", *["right"] * 6], (124, 36), DARK),
    "chat": (["-m", "smollm2,tekken,mistral-v3"], ["f6"], (120, 32), DARK),
    "data": ([ROWS, "-m", "smollm2,tekken", "--limit", "200"], ["alt+q", "down", "down", "down"], (150, 38), DARK),
    "lesson": (["learn"], [*"subwords\r\r4\r\r3\r\r19\r"], (130, 36), DARK),
    "training": ([], ["f7", *["right"] * 8], (124, 36), DARK),
    "dial": ([], ["f8", *["right"] * 3], (160, 42), DARK),
    "parity": (PARITY, [], (100, 13), DARK),
}


def rows_with_faults():
    """Each paragraph of Python's reference manual answers a question about its topic."""
    rows = []
    for topic, page in topics.items():
        for paragraph in page.split("\n\n")[1:]:
            question = {"role": "user", "content": f"Tell me about {topic}, part {len(rows) + 1}."}
            rows.append({"messages": [question, {"role": "assistant", "content": " ".join(paragraph.split()) or "."}]})
    rows[3]["messages"][0]["content"] += "<|im_end|>"
    rows[11]["messages"].pop()
    lines = list(map(json.dumps, rows))
    lines[7] = lines[7][:50]
    return "\n".join(lines)


def main(names):
    for name in names or SHOTS:
        arguments, keys, size, palette = SHOTS[name]
        with tempfile.TemporaryDirectory() as home:
            Path(home, "config").mkdir()
            Path(home, "config", "settings.json").write_text(f'{{"theme": "{palette.name}"}}')
            Path(home, ROWS).write_text(rows_with_faults())
            with Terminal([*TOKVIEW, *arguments], size, {"TOKVIEW_HOME": home}, cwd=home) as terminal:
                terminal.wait_for("identical" if arguments is PARITY else "F1")
                terminal.settle(1)
                for key in keys:
                    terminal.press(key)
                    if key == "alt+q":
                        terminal.settle(6)
                terminal.settle(1.5)
                svg = as_svg(terminal.segments(), palette)
        target = Path(__file__).with_name(f"{name}.png")
        subprocess.run(["rsvg-convert", "--zoom", "1.5", "--output", target], input=svg.encode(), check=True)


main(sys.argv[1:])
