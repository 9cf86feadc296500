"""Strokes of the pointer: in a drawing, and over the hours of a calendar."""

import cmath
from collections import Counter
from datetime import datetime

from ..geometry import middle_of, position_in
from .registry import solves

HALF_STROKE_PX = 30
RADIUS_PX = 18
CORNERS = 12
SLOT_MINUTES = 30


@solves("draw-line", r"(horizontal|vertical)")
def draw_line(page, direction):
    drawing = page.look()
    sheet = drawing.first("clickable")
    dot, box = middle_of(page.bounds(drawing.first("shape"))), page.bounds(sheet)
    half = HALF_STROKE_PX * (1 if direction == "horizontal" else 1j)
    page.drag(sheet, sheet, position=position_in(box, dot - half), to_position=position_in(box, dot + half))
    page.submit()


@solves("draw-circle")
def draw_circle(page):
    dot = middle_of(page.bounds(page.look().first("shape")))
    page.draw(dot + cmath.rect(RADIUS_PX, cmath.tau * corner / CORNERS) for corner in range(CORNERS + 1))
    page.submit()


@solves("daily-calendar", r'a (\S+) (min|hour)s? event named "(.*)", between (\w+) and (\w+)')
def create_event(page, length, unit, name, earliest, latest):
    day = page.look()
    slots = day.all("clickable")
    titles = [line.removesuffix(" (highlighted)") for line in day.lines[slots[-1].line + 1 :]]
    events = [page.bounds(title, nth=nth) for title, count in Counter(titles).items() for nth in range(count)]
    needed = round(float(length) * (60 if unit == "hour" else 1) / SLOT_MINUTES)
    free = []
    for slot in slots[slot_at(earliest) : slot_at(latest)]:
        free = [] if is_taken(page.bounds(slot), events) else [*free, slot]
        if len(free) == needed:
            break
    page.drag(free[0], free[-1])
    form = page.look()
    page.fill(form.first("textbox"), name)
    page.click(form.first("button", "Create"))


def slot_at(hour):
    return datetime.strptime(hour, "%I%p").hour * 60 // SLOT_MINUTES


def is_taken(slot, events):
    return any(0 < middle_of(slot).imag - event.y < event.height for event in events)
