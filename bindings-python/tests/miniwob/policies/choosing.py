"""Boxes, radio buttons, lists and suggestions."""

from .registry import solves


@solves("click-checkboxes", r"Select (.*) and click")
@solves("click-checkboxes-large", r"Select (.*) and click")
@solves("click-checkboxes-transfer", r"Select (.*) and click")
@solves("click-option", r"Select (.*) and click")
def tick(page, names):
    for box in page.look().elements:
        if box.role in ("checkbox", "radio") and box.name in names.split(", "):
            page.check(box)
    page.submit()


@solves("choose-list", r"Select (.*) from")
def choose_one(page, option):
    page.select(page.look().first("combobox"), option)
    page.submit()


@solves("click-scroll-list", r"Select (.*) from")
def choose_several(page, options):
    page.select(page.look().first("listbox"), options.split(", "))
    page.submit()


@solves("form-sequence-2", r'the (\d)\w\w radio .* "(.*)" into the (\d)')
def tick_and_fill(page, radio, text, field):
    form = page.look()
    page.check(form.all("radio")[int(radio) - 1])
    page.fill(form.all("textbox")[int(field) - 1], text)
    page.submit()


@solves("form-sequence-3", r'Choose (.*) from .* "(.*)"')
def choose_from_drawn_list(page, option, button):
    form = page.look()
    page.select(form.first("clickable"), option)
    page.click(form.first("button", button))


@solves("use-autocomplete", r'starts with "(.*?)"(?: and ends with "(.*)")?')
@solves("use-autocomplete-nodelay", r'starts with "(.*?)"(?: and ends with "(.*)")?')
def complete(page, start, end):
    """The sentence does not give the whole option, so the suggestions have to be read."""
    page.fill(page.look().first("textbox"), start)
    page.click(next(one for one in page.look().elements if one.name.startswith(start) and one.name.endswith(end or "")))
    page.submit()
