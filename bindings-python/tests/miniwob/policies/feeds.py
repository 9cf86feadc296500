"""Lists of records whose controls are icons: posts, and a menu of dishes."""

import re

from .registry import solves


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
