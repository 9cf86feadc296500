"""Reads a screenshot. A spot is `(x, y)` in the viewport, and a colour is `(red, green, blue)`."""

from __future__ import annotations

from dataclasses import dataclass
from io import BytesIO
from itertools import product

from PIL import Image

DARK = 128
# Every task lies in this corner of the viewport.
WIDTH, HEIGHT = 160, 210


@dataclass(frozen=True)
class Patch:
    """Spots of one colour that touch."""

    colour: tuple[int, int, int]
    spots: set[tuple[int, int]]

    @property
    def is_solid_square(self):
        across, down = (len(set(axis)) for axis in zip(*self.spots))
        return across == down > 4 and len(self.spots) == across * down

    def surrounds(self, other):
        axes = zip(zip(*self.spots), zip(*other.spots))
        return all(min(outer) < min(inner) and max(inner) < max(outer) for outer, inner in axes)


class Picture:
    def __init__(self, screenshot):
        image = Image.open(BytesIO(screenshot.bytes)).convert("RGB")
        left, top = round(screenshot.x), round(screenshot.y)
        spots = product(range(min(image.width, WIDTH)), range(min(image.height, HEIGHT)))
        self.colours = {(left + x, top + y): image.getpixel((x, y)) for x, y in spots}

    def ink(self):
        """The dark spots."""
        return {spot for spot, colour in self.colours.items() if max(colour) < DARK}

    def patches(self):
        rest = dict(self.colours)
        while rest:
            start, colour = rest.popitem()
            spots = [start]
            for x, y in spots:
                for neighbour in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]:
                    if rest.get(neighbour) == colour:
                        del rest[neighbour]
                        spots.append(neighbour)
            yield Patch(colour, set(spots))

    def squares(self):
        return [patch for patch in self.patches() if patch.is_solid_square]
