"""What has to be watched: a price, a signal that follows the pointer, and a spinning cube."""

import math
import re
import time
from itertools import product

from ..geometry import middle_of
from .registry import solves

GLANCE_SECONDS = 0.08
# How far from the goal each signal shows, in pixels.
RINGS = {"HOT": range(5), "WARM": range(5, 10), "COLD": range(10, 40), "ICE COLD": range(40, 1000)}
# With one of these faces in front, a sideways drag only spins the cube on the spot.
POLES = {"1", "6"}
TURN_PX = 28
NEARLY_CENTRED_PX = 16


@solves("stock-market", r"less than \$([\d.]+)\.")
def buy_when_cheap(page, limit):
    buy = page.look().first("button", "Buy")
    while not ((price := re.search(r"\$([\d.]+)", page.look().text)) and float(price[1]) < float(limit)):
        time.sleep(GLANCE_SECONDS)
    page.click(buy)


@solves("hot-cold")
def find_hot_spot(page):
    """Each signal rules out the spots at another distance."""
    box = page.bounds(page.look().first("clickable"))
    spots = [complex(int(box.x) + x, int(box.y) + y) for x, y in product(range(int(box.width)), range(int(box.height)))]
    while True:
        middle = sum(spots) / len(spots)
        guess = min(spots, key=lambda spot: abs(spot - middle))
        page.point_at(guess)
        signal = re.search("|".join(RINGS), page.look().text)[0]
        if signal == "HOT":
            break
        spots = [spot for spot in spots if int(abs(spot - guess)) in RINGS[signal]]
    page.click(guess)


@solves("drag-cube", r'"(\d)"')
def turn_cube(page, wanted):
    """The cube spins on after a drag, so each turn is aimed anew."""
    faces = faces_in_sight(page, wanted)
    centre = sum(map(middle_of, faces.values())) / len(faces)
    way = 1 + 1j
    while front_of(faces) != wanted or abs(middle_of(faces[wanted]) - centre) > NEARLY_CENTRED_PX:
        if wanted in faces:
            way = centre - middle_of(faces[wanted])
        if front_of(faces) in POLES:
            way = math.copysign(1, way.imag) * 1j
        # The pointer's way to the start would otherwise count as a part of the drag.
        page.point_at(centre)
        page.drag(centre, centre + TURN_PX * way / abs(way))
        faces = faces_in_sight(page, wanted)
    # A press of the mouse, anywhere, would turn it further.
    page.press("Enter", page.look().first("button", "Submit"))


def faces_in_sight(page, wanted):
    """A face that is seen edge on does not show. The wanted number is in the sentence too."""
    cube = page.look()
    plain = {line: page.bounds(line, nth=int(line == wanted)) for line in cube.lines if line.isdigit()}
    return plain | {face.name: page.bounds(face) for face in cube.all("clickable")}


def front_of(faces):
    return max(faces, key=lambda face: faces[face].width * faces[face].height)
