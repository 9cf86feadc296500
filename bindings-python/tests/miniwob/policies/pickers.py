"""Dates, times, colours, sliders and spinners. Each takes one `fill`."""

import re
from datetime import datetime

from PIL import ImageColor

from .registry import solves

SLIDER = "slider handle"
DATE = r"(\d+/\d+/\d+)"


def iso_date(date):
    return datetime.strptime(date, "%m/%d/%Y").date().isoformat()


@solves("choose-date", DATE)
@solves("choose-date-easy", DATE)
@solves("choose-date-medium", DATE)
@solves("choose-date-nodelay", DATE)
@solves("enter-date", DATE)
def enter_date(page, date):
    page.fill(page.look().first("textbox"), iso_date(date))
    page.submit()


@solves("enter-time", r"(\d+:\d+)\s(AM|PM)")
def enter_time(page, time, half):
    page.fill(page.look().first("textbox"), datetime.strptime(time + half, "%I:%M%p").strftime("%H:%M"))
    page.submit()


@solves("use-colorwheel", r"Select (\w+)")
def enter_named_colour(page, name):
    enter_colour(page, ImageColor.getrgb(name))


def enter_colour(page, channels):
    page.fill(page.look().first("textbox"), bytes(channels).hex())
    page.submit()


@solves("use-slider", r"Select (\S+)")
@solves("use-slider-2", r"\[(.*)\]")
def set_sliders(page, values):
    for slider, value in zip(page.look().all("clickable", SLIDER), values.split(",")):
        page.fill(slider, value)
    page.submit()


@solves("form-sequence", r"Select (\S+) .* the (\d)\w\w checkbox")
def slide_and_tick(page, value, place):
    page.fill(page.look().first("clickable", SLIDER), value)
    page.check(page.look().all("checkbox")[int(place) - 1])
    page.submit()


@solves("use-spinner", r"Select (\S+)")
def set_spinner(page, value):
    page.fill(page.look().first("spinbutton"), value)
    page.submit()


@solves("book-flight", rf"the (\w+) one-way flight from: (.*) to: (.*) on {DATE}")
@solves("book-flight-nodelay", rf"the (\w+) one-way flight from: (.*) to: (.*) on {DATE}")
def book_flight(page, best, origin, destination, date):
    form = page.look()
    choose_airport(page, form.first("textbox", "From:"), origin)
    choose_airport(page, form.first("textbox", "To:"), destination)
    page.fill(form.first("textbox", "Departure Date"), iso_date(date))
    page.click(form.first("button", "Search"))
    buy_ticket(page, best)


def choose_airport(page, field, place):
    # Where two suggestions fit, `select` rightly takes neither. The task accepts both.
    if not page.select(field, place, several_may_fit=True):
        page.fill(field, place)
        page.click(next(one for one in page.look().all("clickable") if place in one.name))


@solves("buy-ticket", r"(cheapest|most expensive|shortest|longest)")
def buy_ticket(page, best):
    pattern = r"(\d+)h (\d+)m" if best in ("shortest", "longest") else r"\$(\d+)"
    pick = min if best in ("shortest", "cheapest") else max
    offers = page.look().sections("Duration:")
    offer = pick(offers, key=lambda one: [int(number) for number in re.search(pattern, one.text).groups()])
    page.click(offer.first("button"))
