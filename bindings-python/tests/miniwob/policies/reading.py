"""Answers that have to be read from the page."""

import operator
import re

from .registry import solves

OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


def answer(page, text):
    page.fill(next(field for field in page.look().all("textbox") if not field.value), text)
    page.submit()


@solves("copy-paste", r"()")
@solves("copy-paste-2", r"the (\d)\w\w text area")
def copy_text(page, place):
    texts = [field.value for field in page.look().all("textbox") if field.value]
    answer(page, texts[int(place or 1) - 1])


@solves("find-word", r"the (\d+|last)\w* word")
def find_word(page, place):
    words = re.findall(r"\w+", page.look().lines[0])
    answer(page, words[-1 if place == "last" else int(place) - 1])


@solves("scroll-text")
def find_last_word(page):
    answer(page, re.findall(r"\w+", page.whole_value(page.look().first("textbox")))[-1])


@solves("text-transform")
def read_distorted_text(page):
    answer(page, page.look().lines[0])


@solves("read-table", r"value of (.*) into")
def read_cell(page, key):
    answer(page, dict(page.look().rows())[key])


@solves("read-table-2")
def read_cells(page):
    table = page.look()
    for field in table.all("textbox"):
        page.fill(field, dict(table.rows())[field.name.rstrip(":")])
    page.submit()


@solves("simple-arithmetic")
def calculate(page):
    left, sign, right = page.look().lines[0].split()[:3]
    answer(page, OPERATORS[sign](int(left), int(right)))


@solves("simple-algebra")
def solve_for_x(page):
    left, sign, right, _, result = page.look().lines[0].split()
    if sign == "+":
        answer(page, int(result) - int(right if left == "x" else left))
    else:
        answer(page, int(result) + int(right) if left == "x" else int(left) - int(result))
