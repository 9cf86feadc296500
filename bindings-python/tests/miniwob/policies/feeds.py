"""Lists of records whose controls are icons: mail, posts and a menu of dishes."""

import re

from .registry import solves


@solves("email-inbox", r"email by (\w+) and (.*)")
@solves("email-inbox-star-reply", r"email by (\w+) and (.*)")
def handle_mail(page, sender, wish):
    inbox = page.look()
    mail = inbox.first("clickable", sender)
    if icon := re.search(r"the (\w+) icon", wish):
        page.click(inbox.starting_at(mail.line).first("clickable", icon[1]))
    elif reply := re.search(r'reply .* "(.*)"', wish):
        send(page, mail, "Reply", reply[1])
    else:
        send(page, mail, "Forward", re.search(r"to (\w+)\.", wish)[1])


def send(page, mail, kind, text):
    page.click(mail)
    page.click(page.look().first("clickable", kind))
    draft = page.look()
    page.fill(draft.first("textbox"), text)
    page.click(next(one for one in draft.all("clickable") if "send" in one.name))


def posts_by(page, user):
    return [post for post in page.look().sections(r"^\S+ @") if user in post.lines[0].split()]


@solves("social-media", r'user (@\w+), click on the "(.*)"')
def act_on_post(page, user, action):
    post = posts_by(page, user)[0]
    if icons := post.all("clickable", action.lower()):
        page.click(icons[0])
    else:
        page.click(post.first("clickable", "more"))
        page.click(next(one for one in page.look().all("clickable") if one.name.startswith(action)))


@solves("social-media-all", r'"(.*)" button on (all) posts by (@\w+)')
@solves("social-media-some", r'"(.*)" button on (\d+) posts? by (@\w+)')
def act_on_posts(page, action, count, user):
    for post in posts_by(page, user)[: None if count == "all" else int(count)]:
        page.click(post.first("clickable", action.lower()))
    page.submit()


@solves("order-food", r"each item: (.*)|Order (\d+) items that are (.*)")
def order_food(page, dishes, count, kind):
    menu = page.look()
    wanted = dishes.split(", ") if dishes else [f'image "{kind}"'] * int(count)
    for words in wanted:
        page.click(menu.sections(re.escape(words))[0].first("clickable", "+"))
    page.click(menu.first("button"))
