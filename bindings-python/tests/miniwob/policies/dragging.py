"""Sorting, moving and resizing. Each move takes one `drag`."""

from .registry import solves
from .shapes import figures_called, figures_in

HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
NUDGE_PX = 15


def draggables(page):
    return [one for one in page.look().elements if "draggable" in one.states]


def nudge(page, element, heading):
    box, (across, down) = page.bounds(element), HEADINGS[heading]
    spot = {"x": box.width / 2 + across * NUDGE_PX, "y": box.height / 2 + down * NUDGE_PX}
    page.drag(element, element, to_position=spot)


@solves("drag-items", r"Drag (\S+) (?:to the )?(\w+)")
def move_in_list(page, name, where):
    items = draggables(page)
    at = [item.name for item in items].index(name)
    places = {"top": 0, "bottom": -1, "up": at - 1, "down": at + 1}
    page.drag(items[at], items[places[where] if where in places else int(where[0]) - 1])


@solves("drag-items-grid", r"Drag (\S+) (?:(\w+) by one|to the (top|center|bottom) ?(\w*))")
def move_in_grid(page, name, heading, row, column):
    items = draggables(page)
    at = [item.name for item in items].index(name)
    if heading:
        across, down = HEADINGS[heading]
        to = at + 3 * down + across
    else:
        to = 3 * ["top", "center", "bottom"].index(row) + ["left", "center", "right"].index(column or "center")
    page.drag(items[at], items[to])


@solves("drag-sort-numbers")
def sort_numbers(page):
    for place in range(len(draggables(page)) - 1):
        rest = draggables(page)[place:]
        least = min(rest, key=lambda item: int(item.name))
        if least != rest[0]:
            page.drag(least, rest[0])
    page.submit()


@solves("drag-box")
def put_box_in_box(page):
    small, large = sorted(draggables(page), key=lambda box: page.bounds(box).width)
    page.drag(small, large)
    page.submit()


@solves("drag-circle", r"(\w+) then press")
@solves("drag-single-shape", r"(\w+) then press")
def move_shape(page, heading):
    nudge(page, figures_in(page.look())[0], heading)
    page.submit()


@solves("drag-shapes", r"Drag all (\w+)s into")
def gather_shapes(page, kind):
    drawing = page.look()
    box = drawing.first("shape")
    for shape in figures_called(drawing, kind):
        if shape != box:
            page.drag(shape, box)
    page.submit()


@solves("drag-shapes-2", r"Drag all (.*)s into")
def separate_shapes(page, kind):
    drawing = page.look()
    left, right = drawing.all("shape")
    wanted = figures_called(drawing, kind)
    for shape in drawing.all("clickable"):
        page.drag(shape, left if shape in wanted else right)
    page.submit()


@solves("resize-textarea", r"the (width|height) is (larger|smaller)")
def resize(page, side, change):
    corner = page.look().first("clickable", "resize bottom right")
    grow, shrink = ("right", "left") if side == "width" else ("down", "up")
    nudge(page, corner, grow if change == "larger" else shrink)
    page.submit()
