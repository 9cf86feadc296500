"""What moves or changes by itself, and has to be watched."""

import re
import time

from .registry import solves

GLANCE_SECONDS = 0.08


@solves("stock-market", r"less than \$([\d.]+)\.")
def buy_when_cheap(page, limit):
    buy = page.look().first("button", "Buy")
    while not ((price := re.search(r"\$([\d.]+)", page.look().text)) and float(price[1]) < float(limit)):
        time.sleep(GLANCE_SECONDS)
    page.click(buy)
