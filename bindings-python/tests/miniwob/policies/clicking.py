"""Buttons, links and dialogs."""

from .registry import solves


@solves("click-button", r'the "(.*)" button')
@solves("click-test-2", r"button (\w+)")
def click_button(page, name):
    page.click(page.look().first("button", name))


@solves("click-button-sequence", r"button (\w+), then click button (\w+)")
def click_two_buttons(page, first, second):
    page.click_without_feedback(page.look().first("button", first))
    click_button(page, second)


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


@solves("odd-or-even")
def mark_parities(page):
    for row in page.look().sections('"Odd"'):
        page.click(row.first("button", "Odd" if int(row.lines[1]) % 2 else "Even"))
    page.submit()
