"""What only a screenshot shows. No other policy takes one."""

import cmath
from statistics import mean

from .pickers import enter_colour
from .reading import answer
from .registry import solves

ICON_PX = 18
# Anything smaller is the blur at an edge.
CELL_AREA = 60


@solves("count-sides")
def count_sides(page):
    """The outline of a polygon with n sides swings n times around its mean distance from the middle."""
    form = page.look()
    outline = [complex(*spot) for spot in page.picture(form.first("canvas")).ink()]
    middle = sum(outline) / len(outline)
    rays = [cmath.polar(spot - middle) for spot in outline]
    radius = mean(length for length, _ in rays)

    def swing(button):
        return abs(sum(cmath.rect(length - radius, int(button.name) * angle) for length, angle in rays))

    page.click(max(form.all("button"), key=swing))


@solves("visual-addition")
def count_blocks(page):
    answer(page, len(page.picture().squares()))


@solves("use-colorwheel-2")
def match_colour(page):
    enter_colour(page, page.picture(page.sentence).squares()[0].colour)


@solves("number-checkboxes")
def copy_pattern(page):
    """The example is a dark grid beside the boxes, with a light cell for each tick."""
    picture = page.picture()
    ink, patches = picture.ink(), list(picture.patches())
    frame = max(patches, key=lambda patch: len(patch.spots & ink))
    cells = [patch for patch in patches if len(patch.spots) > CELL_AREA and frame.surrounds(patch)]
    cells.sort(key=lambda cell: min((y, x) for x, y in cell.spots))
    for box, cell in zip(page.look().all("checkbox"), cells):
        if not cell.spots & ink:
            page.check(box)
    page.submit()


@solves("click-menu-2", r'labeled "(.*)"|icon')
def choose_by_label_or_icon(page, label):
    page.click(page.look().first("button", "Menu"))
    page.hover(page.look().first("menuitem", "Playback"))
    menu = page.look()
    if label:
        page.click(menu.first("menuitem", label))
    else:
        sentence, ink = page.picture(page.sentence).ink(), page.picture().ink()
        page.click(max(menu.all("menuitem"), key=lambda item: likeness(icon_of(page.bounds(item), ink), sentence)))


def icon_of(item, ink):
    return {(x, y) for x, y in ink if 0 <= x - item.x < ICON_PX and 0 <= y - item.y < item.height}


def likeness(icon, ink):
    """The size of the icon if `ink` holds it whole, or else 0. A small icon may be a part of a larger one."""
    if not icon:
        return 0
    left, top = min(icon)
    is_held = any(all((x - left + across, y - top + down) in ink for x, y in icon) for across, down in ink)
    return len(icon) if is_held else 0
