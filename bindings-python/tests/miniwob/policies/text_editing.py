"""Selecting and styling text, and a terminal."""

import re

from .registry import solves

STYLES = {"bold": "bold", "italics": "italic", "underlined": "underline"}


@solves("highlight-text", r"()")
@solves("highlight-text-2", r"the (\d)\w\w paragraph")
def highlight_paragraph(page, place):
    paragraphs = [line for line in page.look().lines if not line.startswith("button")]
    page.click(paragraphs[int(place or 1) - 1], count=3)
    page.submit()


@solves("text-editor", r"(?:the text (\S+)|everything) the (style|color) (\w+)")
def style_text(page, word, kind, style):
    editor = page.look().first("textbox")
    if word:
        start = editor.value.split().index(word)
        before = sum(len(one) + 1 for one in editor.value.split()[:start])
        page.press("Control+Home " + "ArrowRight " * before + "Shift+ArrowRight " * len(word), editor)
    else:
        page.press("Control+a", editor)
    if kind == "color":
        page.click(page.look().first("clickable"))
        page.click(page.look().first("clickable", f"{style} box"))
    else:
        page.click(next(one for one in page.look().all("button") if STYLES[style] in one.name))
    page.submit()


@solves("terminal", r"extension (\.\S+)|no file extension")
def delete_file(page, extension):
    prompt = page.look().first("textbox")
    page.type_text(prompt, "ls")
    page.press("Enter")
    files = re.search(r"\bls\s(.*)\suser\$", page.look().text, re.S)[1].split()
    doomed = next(one for one in files if (one.endswith(extension) if extension else "." not in one))
    page.type_text(prompt, f"rm {doomed}")
    page.press("Enter")
