"""Fields whose text is in the sentence."""

import re

from .registry import solves


@solves("enter-text", r'"(.*)"')
@solves("enter-text-dynamic", r'"(.*)"')
@solves("enter-password", r'"(.*)"')
def fill_every_field(page, text):
    for field in page.look().all("textbox"):
        page.fill(field, text)
    page.submit()


@solves("enter-text-2", r'"(.*)" in all (upper|lower)')
def fill_in_case(page, text, case):
    fill_every_field(page, text.upper() if case == "upper" else text.lower())


@solves("login-user", r'username "(.*)" and the password "(.*)"')
def log_in(page, user, password):
    page.fill("Username", user)
    page.fill("Password", password)
    page.click(page.look().first("button"))


@solves("login-user-popup", r'username "(.*)" and the password "(.*)"')
def log_in_past_popup(page, user, password):
    """Entering a field may bring up a question, which disables the form."""
    for field, text in zip(page.look().all("textbox"), [user, password]):
        page.click(field)
        for cancel in page.look().all("button", "Cancel"):
            page.click(cancel)
        page.fill(field, text)
    page.click(page.look().first("button"))


@solves("multi-layouts", r"for (.*) movies directed by (.*) from year (\d+)")
@solves("multi-orderings", r"for (.*) movies directed by (.*) from year (\d+)")
def search_movies(page, genre, director, year):
    form = page.look()
    for label, text in [("genre", genre), ("director", director), ("year|date", year)]:
        page.fill(next(one for one in form.all("textbox") if re.search(label, one.name.lower())), text)
    page.click(form.elements[-1])


@solves("guess-number", r"(\d+)-(\d+)")
def guess_number(page, least, most):
    least, most = int(least), int(most)
    while True:
        guess = (least + most) // 2
        page.fill(page.look().first("spinbutton"), guess)
        page.submit()
        feedback = page.look().text
        if "higher" in feedback:
            least = guess + 1
        elif "lower" in feedback:
            most = guess - 1
        else:
            return
