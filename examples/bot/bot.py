"""Plays a Descent beside the game's own bots, and cuts its own link once in each of three galleries.

docs/bot.md describes every line and order that it uses. It needs Python 3.9 or later.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any, Optional

Json = dict[str, Any]
Pos = tuple[int, int]

THINK_EVERY_MS = 250
CUT_MS = 20_000
ERRANDS = {"fetch_coal", "find_key", "bring_key", "pull_levers", "visit", "work"}
DIRECTIONS: dict[str, Pos] = {
    "n": (0, -1), "e": (1, 0), "s": (0, 1), "w": (-1, 0), "ne": (1, -1), "se": (1, 1), "sw": (-1, 1), "nw": (-1, -1),
}


def order(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


def views() -> Iterator[Json]:
    """Yields a view every THINK_EVERY_MS, until the run ends and the input with it."""
    order("view")
    for line in map(json.loads, sys.stdin):
        if line["type"] == "view":
            yield line
            order("wait", ms=THINK_EVERY_MS)
            order("view")


def covers(area: Json, pos: Pos) -> bool:
    x, y = pos
    if disc := area.get("disc"):
        return bool((x - disc["centre"][0]) ** 2 + (y - disc["centre"][1]) ** 2 <= (disc["radius"] + 0.5) ** 2)
    (x0, y0), (x1, y1) = area["lane"]["from"], area["lane"]["to"]
    length = max(1, (x1 - x0) ** 2 + (y1 - y0) ** 2)
    along, across = (x1 - x0) * (x - x0) + (y1 - y0) * (y - y0), (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
    return bool(0 <= along <= length and across**2 <= (area["lane"]["half_width"] + 0.5) ** 2 * length)


def escape(view: Json) -> Optional[str]:
    """The shortest straight way off the marked floor, if the hero stands on any."""
    areas = [warning["area"] for warning in view["warnings"] if warning["harm"]]
    (x, y), (left, top), rows = view["predicted"], view["ground"]["corner"], view["ground"]["rows"]
    if not any(covers(area, (x, y)) for area in areas):
        return None
    for tiles in range(1, 6):
        for name, (dx, dy) in DIRECTIONS.items():
            way = [(x + dx * step, y + dy * step) for step in range(1, tiles + 1)]
            if all(rows[b - top][a - left] in ".=~" for a, b in way) and not any(covers(it, way[-1]) for it in areas):
                return name
    return None


def fight(view: Json, me: Json) -> None:
    now = view["progress"]["now"]
    if way := escape(view):
        order("move", dir=way)
        if me["facing"] == way and me["build"]["dodge_ready_at"] <= now:
            order("dodge")
    elif me["task"]:
        pass
    elif (it := view["interaction"]) and (it["kind"] != "repair" or view["cart"]["coal_percent"] > 50):
        order("interact")
    elif view["progress"]["objective"]["kind"] in ERRANDS and (goal := view["progress"]["waypoint"]) and not me["coal"]:
        order("walk_to", x=goal[0], y=goal[1])
    else:
        order("follow_cart")
    for slot, ready_at in enumerate(me["ability_ready_at"], start=1):
        if me["target"] is not None and ready_at <= now:
            order("ability", slot=slot)


def main() -> None:
    cut_in: set[int] = set()
    for view in views():
        me = next(hero for hero in view["heroes"] if hero["seat"] == view["seat"])
        gallery, cart = view["progress"]["map"], view["cart"]
        if view["descent"]["offer"] and not view["halt"]:
            order("relic", choice=1)
        elif view["phase"] in ("lobby", "camp") or view["halt"] == {"kind": "gathering"}:
            order("ready")
        elif gallery < 3 and gallery not in cut_in and 2 * cart["metres"] > cart["route_metres"]:
            cut_in.add(gallery)
            print(f"cutting in gallery {gallery + 1}", file=sys.stderr)
            order("cut")
            order("wait", ms=CUT_MS)
            order("heal")
        elif me["life"] == "standing" and not view["halt"]:
            fight(view, me)


if __name__ == "__main__":
    main()
