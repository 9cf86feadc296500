"""What shows only once something is opened or scrolled: tabs, sections, menus, trees and pages."""

from .registry import solves

TO_THE_END = 5000


@solves("click-tab", r"(Tab #\d)")
def open_tab(page, name):
    page.click(page.look().first("tab", name))


@solves("click-collapsible")
@solves("click-collapsible-nodelay")
def expand_section(page):
    page.click(page.look().first("tab"))
    page.submit()


@solves("click-tab-2", r'link "(.*)"')
@solves("click-tab-2-easy", r'link "(.*)"')
@solves("click-tab-2-hard", r'link "(.*)"')
@solves("click-collapsible-2", r'link "(.*)"')
@solves("click-collapsible-2-nodelay", r'link "(.*)"')
def find_link_in_tabs(page, name):
    closed = [tab for tab in page.look().all("tab") if "expanded" not in tab.states]
    while not (links := page.look().all("clickable", name)):
        page.click(closed.pop(0))
    page.click(links[0])


@solves("click-tab-2-medium", r'link "(.*)"')
def find_link_or_its_tab(page, name):
    """The task ends as soon as the second tab is opened."""
    tabs = page.look()
    page.click((tabs.all("clickable", name) or tabs.all("tab", "Tab #2"))[0])


@solves("click-menu", r"Select (.*)")
def follow_menu(page, path):
    *parents, leaf = path.split(">")
    for parent in parents:
        page.hover(page.look().first("menuitem", parent))
    page.click(page.look().first("menuitem", leaf))


@solves("navigate-tree", r'named "(.*)"')
def find_in_tree(page, name):
    opened = set()
    while not (found := (tree := page.look()).all("clickable", name)):
        toggle = next(one for one in tree.all("clickable", "hitarea") if one.ref not in opened)
        opened.add(toggle.ref)
        page.click(toggle)
    page.click(found[0])


@solves("search-engine", r'enter "(.*?)".* the (\d+)\w\w search')
def pick_search_result(page, words, place):
    form = page.look()
    page.fill(form.first("textbox"), words)
    page.click(form.first("button", "Search"))
    index = int(place) - 1
    while index >= len(results := [one for one in page.look().all("link") if one.name[0].isalpha()]):
        index -= len(results)
        page.click(page.look().first("link", ">"))
    page.click(results[index])


@solves("phone-book", r"Find (.*) in the contact book and click on their (\w+)")
def find_contact(page, name, detail):
    while not (card := page.look()).all("heading", name):
        page.click(card.first("link", ">"))
    page.click(card.sections(f"^{detail.title()}:")[0].first("clickable"))


@solves("scroll-text-2", r"to the (top|bottom)")
def scroll_to_end(page, end):
    page.scroll(page.look().first("textbox"), "up" if end == "top" else "down", TO_THE_END)
    page.submit()


@solves("sign-agreement", r'Click the cancel|name "(.*)" then press "(.*)"')
def sign_agreement(page, name, button):
    form = page.look()
    if name:
        page.scroll(form.first("textbox"), "down", TO_THE_END)
        page.fill(form.first("textbox", "Name"), name)
    page.click(form.first("button", button or "Cancel"))
