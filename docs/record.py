#!/usr/bin/env python3
"""Record docs/reconnect.gif: the real tour in a pseudo-terminal, through a fight, a cut, the recap and the replay.

    cargo build --release && python3 docs/record.py

Needs Linux or macOS, the Python packages pyte and pillow, and the font DejaVu Sans Mono.
"""

import argparse
import functools
import os
import pty
import select
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

COLUMNS, ROWS = 112, 30
CELL = (8, 16)
FRAME_SECONDS = 0.1
END_OF_FRAME = b"\x1b[?2026l"
BACKSPACE = b"\x7f"
INK, PAPER = "d8d2c4", "07070b"
# Which quarters of a cell each block element fills: upper left, upper right, lower left, lower right.
QUARTERS = dict(zip("▗▖▄▝▐▞▟▘▚▌▙▀▜▛█", range(1, 16)))

Output = list[tuple[float, bytes]]


class Tour:
    """The running program, and everything that it has printed."""

    def __init__(self, binary: Path, home: str) -> None:
        self.terminal, inside = pty.openpty()
        termios.tcsetwinsize(inside, (ROWS, COLUMNS))
        env = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8", "USER": "Mira"}
        self.program = subprocess.Popen(
            [binary, "tour"], env=env | {"EMBERLINE_HOME": home}, preexec_fn=lambda: os.login_tty(inside)
        )
        os.close(inside)
        self.output: Output = []

    def press(self, key: bytes) -> None:
        os.write(self.terminal, key)

    def watch(self, seconds: float, until: bytes | None = None) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.terminal], [], [], left)[0]:
                self.output.append((time.monotonic(), os.read(self.terminal, 1 << 16)))
                if until and until in self.output[-1][1]:
                    return
        if until:
            raise SystemExit(f"{until!r} did not appear within {seconds} s")


def play(binary: Path) -> tuple[Output, float]:
    """Returns the output, and the moment from which it is worth showing."""
    with tempfile.TemporaryDirectory() as home:
        tour = Tour(binary, home)
        try:
            tour.watch(3)
            tour.press(b"f")
            tour.watch(90, until=b"wave")
            tour.watch(1.5)
            begins = time.monotonic()
            for key, seconds in [(b"q", 2.5), (b"5", 12.0), (b"", 4.0), (BACKSPACE, 6.5), (b"f", 1.5)]:
                tour.press(key)
                tour.watch(seconds)
            return tour.output, begins
        finally:
            tour.program.terminate()
            tour.program.wait()


@functools.cache
def cell_image(glyph: str, ink: str, paper: str, bold: bool) -> Image.Image:
    image = Image.new("RGB", CELL, f"#{paper}")
    pen, (width, height) = ImageDraw.Draw(image), (CELL[0] // 2, CELL[1] // 2)
    if glyph not in QUARTERS:
        pen.text((0, 0), glyph, fill=f"#{ink}", font=font(bold))
    for place in range(4):
        if QUARTERS.get(glyph, 0) & (8 >> place):
            x, y = place % 2 * width, place // 2 * height
            pen.rectangle((x, y, x + width - 1, y + height - 1), fill=f"#{ink}")
    return image


@functools.cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf", 13.3)


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * CELL[0], ROWS * CELL[1]))
    for y in range(ROWS):
        for x in range(COLUMNS):
            cell = screen.buffer[y][x]
            ink, paper = cell.fg.replace("default", INK), cell.bg.replace("default", PAPER)
            if cell.reverse:
                ink, paper = paper, ink
            image.paste(cell_image(cell.data, ink, paper, cell.bold), (x * CELL[0], y * CELL[1]))
    return image


def frames(output: Output, due: float) -> Iterator[Image.Image]:
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    for read_at, chunk in output:
        stream.feed(chunk)
        while read_at >= due and chunk.endswith(END_OF_FRAME):
            due += FRAME_SECONDS
            yield picture(screen)


def main() -> None:
    here = Path(__file__).parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=here.parent / "target/release/emberline")
    parser.add_argument("--out", type=Path, default=here / "reconnect.gif")
    args = parser.parse_args()
    pictures = list(frames(*play(args.binary)))
    # One palette for all frames lets the file hold only what changes.
    samples = pictures[:: len(pictures) // 12]
    sheet = Image.new("RGB", (pictures[0].width, pictures[0].height * len(samples)))
    for place, sample in enumerate(samples):
        sheet.paste(sample, (0, place * sample.height))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(args.out, save_all=True, append_images=rest, duration=FRAME_SECONDS * 1000, loop=0, optimize=True)


if __name__ == "__main__":
    main()
