"""Colours, shapes and places in a drawing."""

import math

from .registry import solves

LARGE_PX = 15


def figures_in(snapshot):
    return [one for one in snapshot.elements if one.state("size")]


def words_for(figure):
    """Every word by which a sentence may call it."""
    size = "large" if int(figure.state("size").split("x")[0]) > LARGE_PX else "small"
    if colour := figure.state("color"):
        return {"item", size, colour, figure.name, "digit" if figure.name.isdigit() else "letter"}
    return {"item", size, "shape", *figure.name.replace("square", "rectangle").split()}


def figures_called(snapshot, description):
    return [one for one in figures_in(snapshot) if words_for(one) >= set(description.split())]


@solves("click-color", r"the (\w+) colored")
def click_colour(page, colour):
    # The sentence may show a sample of the colour, which comes first.
    page.click(page.look().all("clickable", f"{colour} box")[-1])


@solves("click-shades", r"shades of (\w+)")
def click_shades(page, colour):
    for box in page.look().all("clickable"):
        if colour in box.name.split():
            page.click(box)
    page.submit()


@solves("click-shape", r"Click on a (.*)")
def click_shape(page, description):
    page.click(figures_called(page.look(), description)[0])


@solves("count-shape", r"How many (.*)s are")
def count_shapes(page, description):
    drawing = page.look()
    page.click(drawing.first("button", str(len(figures_called(drawing, description)))))


@solves("identify-shape")
def identify_shape(page):
    drawing = page.look()
    words = words_for(figures_in(drawing)[0])
    page.click(next(one for one in drawing.all("button") if one.name.lower().replace("number", "digit") in words))


@solves("ascending-numbers")
def click_in_order(page):
    """The first click turns the other numbers into blank squares, so their places have to be kept."""
    first, *rest = sorted(figures_in(page.look()), key=lambda one: int(one.name))
    places = [corner_of(page, number) for number in rest]
    page.click(first)
    squares = {square: corner_of(page, square) for square in figures_in(page.look())}
    for place in places:
        page.click(min(squares, key=lambda square: math.dist(squares[square], place)))


def corner_of(page, element):
    box = page.bounds(element)
    return box.x, box.y


@solves("grid-coordinate", r"(\(.*\))")
def click_coordinate(page, coordinate):
    page.click(next(one for one in figures_in(page.look()) if one.name.endswith(coordinate)))
