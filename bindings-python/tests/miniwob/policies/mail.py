"""An inbox, and wishes in set phrases or in people's own words."""

import re

from .registry import solves

DELETING = r"delet|remove|trash|rid of|throw|don't want|out of my|\bbin\b"
STARRING = r"\b(mark|flag|star|impor)"


@solves("email-inbox")
@solves("email-inbox-delete")
@solves("email-inbox-forward-nl")
@solves("email-inbox-forward-nl-turk")
@solves("email-inbox-important")
@solves("email-inbox-nl-turk")
@solves("email-inbox-reply")
@solves("email-inbox-star-reply")
def handle_mail(page):
    inbox = page.look()
    wish, *quoted = page.sentence.split('"')
    wish += "".join(quoted[1:])
    sender, *others = sorted(senders_named_in(wish, inbox), key=lambda name: -sounds_like_sender(name, wish))
    mail = inbox.first("clickable", sender)
    if quoted:
        send(page, mail, "Reply", quoted[0])
    elif re.search(DELETING, wish, re.I):
        page.click(inbox.starting_at(mail.line).first("clickable", "trash"))
    elif re.search(STARRING, wish, re.I):
        page.click(inbox.starting_at(mail.line).first("clickable", "star"))
    else:
        # The set phrase may name someone who has sent no mail.
        send(page, mail, "Forward", others[0] if others else re.search(r"to (\w+)\.", wish)[1])


def senders_named_in(wish, inbox):
    names = {one.name for one in inbox.all("clickable") if one.name[0].isupper()}
    return [name for name in sorted(names) if re.search(rf"\b{name}s?\b", wish)]


def sounds_like_sender(name, wish):
    """Above 0 for words that mark a sender, and below for those that mark a recipient."""
    is_source = re.search(rf"(from|by) {name}\b|\b{name}('?s| sent| wrote| wants his)\b", wish)
    is_goal = re.search(rf"\b(to|in) {name}\b", wish)
    return bool(is_source) - bool(is_goal)


def send(page, mail, kind, text):
    page.click(mail)
    page.click(page.look().first("clickable", kind))
    draft = page.look()
    page.fill(draft.first("textbox"), text)
    page.click(next(one for one in draft.all("clickable") if "send" in one.name))
