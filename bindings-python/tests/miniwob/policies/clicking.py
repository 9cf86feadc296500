"""Buttons, links and dialogs."""

import time

from .registry import solves


@solves("click-button", r'the "(.*)" button')
@solves("unicode-test", r'the "(.*)" button')
@solves("click-test-2", r"button (\w+)")
@solves("click-test-transfer", r"button (\w+)")
def click_button(page, name):
    page.click(page.look().first("button", name))


@solves("click-button-sequence", r"button (\w+), then click button (\w+)")
def click_two_buttons(page, first, second):
    page.click_without_feedback(page.look().first("button", first))
    click_button(page, second)


@solves("button-delay", r"button (\w+), wait (\d+) seconds, then click button (\w+)")
def click_two_buttons_apart(page, first, seconds, second):
    """The time counts from the first call's start, since its click lands long before it answers."""
    buttons = page.look()
    due = time.monotonic() + int(seconds)
    page.click_without_feedback(buttons.first("button", first))
    time.sleep(max(0, due - time.monotonic()))
    page.click(buttons.first("button", second))


@solves("click-test", r"the (button)")
@solves("focus-text", r"the (textbox)")
def click_by_role(page, role):
    page.click(page.look().first(role))


@solves("click-widget", r'"(.*)"')
def click_widget(page, kind):
    if kind in ("text", "textarea"):
        page.click(next(one for one in page.look().all("textbox") if page.is_text_area(one) == (kind == "textarea")))
    else:
        click_by_role(page, kind)


@solves("click-link", r'link "(.*)"')
def click_link(page, name):
    page.click(page.look().first("clickable", name))


@solves("click-dialog", r'"(x)"')
@solves("click-dialog-2", r'labeled "(.*)"')
def answer_dialog(page, label):
    page.click("Close" if label == "x" else label)


@solves("focus-text-2", r"the (\d)\w\w input")
def focus_field(page, place):
    page.click(page.look().all("textbox")[int(place) - 1])


@solves("generate-number", r"(less|greater|odd|even)\D*(\d*)")
def generate_number(page, kind, bound):
    fits = {
        "less": lambda number: number < int(bound),
        "greater": lambda number: number > int(bound),
        "odd": lambda number: number % 2 == 1,
        "even": lambda number: number % 2 == 0,
    }[kind]
    while not ((shown := page.look().lines[0]).isdigit() and fits(int(shown))):
        click_button(page, "Generate")
    page.submit()


@solves("find-greatest")
def pick_greatest_card(page):
    """Each card is turned over and read, though the snapshot names it by its concealed number."""
    numbers = {}
    for card in page.look().all("clickable"):
        page.click(card)
        numbers[card] = int(page.text(card))
    if (greatest := max(numbers, key=numbers.get)) != card:
        page.click(greatest)
    page.submit()


@solves("odd-or-even")
def mark_parities(page):
    for row in page.look().sections('"Odd"'):
        page.click(row.first("button", "Odd" if int(row.lines[1]) % 2 else "Even"))
    page.submit()
