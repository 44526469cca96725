"""Draws the screens that the test `busiest_moments` wrote, and scores a reader's answers. See figures.md.

    python3 docs/readability.py FOLDER                 # writes a PNG beside each screen
    python3 docs/readability.py FOLDER ANSWERS.json    # {"fight-1-80-256": {"hero": [x, y], "cart": ..., "enemy": ..., "safe": ...}}

It needs the packages `pyte` and `pillow`, and the font DejaVu Sans Mono.
"""

import json
import sys
from pathlib import Path
from typing import Any

import pyte
from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]
Truth = dict[str, Any]

NAMES = "black red green brown blue magenta cyan white".split()
COLOURS = dict(zip(NAMES, "000000 cd3131 0dbc79 c8a010 2472c8 bc3fbc 11a8cd c0c0c0".split())) | dict(
    zip((f"bright{name}" for name in NAMES), "666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff".split())
)
COLOURS["bfightmagenta"] = COLOURS["brightmagenta"]  # pyte's spelling
# Terminals draw these to the edges of the cell, which a font does not.
BLOCKS = {"█": (0.0, 1.0), "▄": (0.5, 1.0), "▀": (0.0, 0.5)}
BOSS = 3
SAFE_WITHIN = 4


def cell_size(truth: Truth) -> tuple[int, int]:
    return (8, 16) if truth["width"] > 120 else (10, 20)


def draw(truth: Truth) -> Image.Image:
    screen = pyte.Screen(truth["width"], truth["height"])
    pyte.Stream(screen).feed("\x1b[?7l" + truth["screen"])
    width, height = cell_size(truth)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", height * 0.83) for weight in ("", "-Bold")]
    image = Image.new("RGB", (screen.columns * width, screen.lines * height))
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], column * width, row * height
            front = "#" + ("d0d0d0" if cell.fg == "default" else COLOURS.get(cell.fg, cell.fg))
            back = "#" + ("101010" if cell.bg == "default" else COLOURS.get(cell.bg, cell.bg))
            front, back = (back, front) if cell.reverse else (front, back)
            pen.rectangle((x, y, x + width - 1, y + height - 1), fill=back)
            if block := BLOCKS.get(cell.data):
                pen.rectangle((x, y + block[0] * height, x + width - 1, y + block[1] * height - 1), fill=front)
            else:
                pen.text((x, y), cell.data, font=fonts[cell.bold], fill=front)
    return image


def judge(truth: Truth, answer: dict[str, Point]) -> dict[str, bool]:
    """A creature is found within a tile of the middle of its own, and a boss within two."""
    width, height = cell_size(truth)
    cells = {(column, row): ((x, y), is_safe) for column, row, x, y, is_safe in truth["cells"]}

    def middle(tile: Point) -> Point | None:
        shown = [cell for cell, (at, _) in cells.items() if at == tuple(tile)]
        if not shown:
            return None
        return (
            (sum(column for column, _ in shown) / len(shown) + 0.5) * width,
            (sum(row for _, row in shown) / len(shown) + 0.5) * height,
        )

    side = height * (2 if truth["width"] > 120 else 1)

    def is_near(point: Point, tile: Point, tiles: int = 1) -> bool:
        at = middle(tile)
        return at is not None and max(abs(point[0] - at[0]), abs(point[1] - at[1])) <= tiles * side

    enemies = [((x, y), rank) for x, y, rank in truth["enemies"] if middle((x, y))]
    worst = max(rank for _, rank in enemies)
    _, is_safe = cells.get((answer["safe"][0] // width, answer["safe"][1] // height), (None, False))
    return {
        "hero": is_near(answer["hero"], truth["hero"]),
        "cart": is_near(answer["cart"], truth["cart"]),
        "enemy": any(is_near(answer["enemy"], at, 1 + (rank == BOSS)) for at, rank in enemies if rank == worst),
        "safe": is_safe and is_near(answer["safe"], truth["hero"], SAFE_WITHIN + 1),
    }


def main(folder: Path, answers: Path | None) -> None:
    if answers is None:
        for path in folder.glob("*.json"):
            draw(json.loads(path.read_text())).save(path.with_suffix(".png"))
        return
    given = json.loads(answers.read_text())
    marks = {name: judge(json.loads((folder / f"{name}.json").read_text()), given[name]) for name in given}
    for name, mark in marks.items():
        if not all(mark.values()):
            print(name, "missed:", ", ".join(thing for thing, is_right in mark.items() if not is_right))
    print(sum(all(mark.values()) for mark in marks.values()), "of", len(marks), "have all four right")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
