"""The Python code of the card-fraud model."""

from datetime import timedelta
from math import asin, cos, radians, sin, sqrt

import bamstudio

EARTH_RADIUS_KM = 6371
SHORTEST_JOURNEY = timedelta(minutes=10)  # or two shops in one town would give any speed


class Travel(bamstudio.Agent):
    def process(self, event):
        card, name = self.instance, event.data["merchant"]
        shop = self.lookup("Merchants", name)
        card["speed"] = 0
        if shop is None or shop["latitude"] is None:
            return  # A payment online says nothing about where the card is.
        if last_shop := self.lookup("Merchants", card["last_shop"]):
            hours = max(event.time - card["last_seen"], SHORTEST_JOURNEY) / timedelta(hours=1)
            card["speed"] = round(kilometres(last_shop, shop) / hours)
        if card["speed"] > self.instance["fastest_travel"]:
            shops = f"{card['last_shop']}, {name}"
            self.emit("too_far_apart", {"card": masked(card["card"]), "shops": shops, "speed": card["speed"]})
        card["last_shop"], card["last_seen"] = name, event.time


def kilometres(start, end):
    """Along a great circle."""
    north, other_north = radians(start["latitude"]), radians(end["latitude"])
    east = radians(end["longitude"] - start["longitude"])
    haversine = sin((other_north - north) / 2) ** 2 + cos(north) * cos(other_north) * sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(sqrt(haversine))


def masked(card):
    """Alerts show only the end of a card's number."""
    return "*" * len(card[:-4]) + card[-4:]
