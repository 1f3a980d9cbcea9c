"""These helpers generate logs of tickets with a planted cause of delay or with none, and with many decoys."""

import csv
import random
from datetime import datetime, timedelta

from tests.support.commands import bamstudio

LIMIT = 48
"""A ticket must be resolved within this many hours."""
NORTH, NORTH_LATE, CASES = 33, 31, 400
_TEAMS = ("South", "East", "West", "Centre", "Harbour", "Hills")


def ticket_rows(seed, is_planted):
    """Return the rows of a log. If a cause is planted, the team North has 33 tickets, and is late with 31."""
    rng, rows = random.Random(seed), []
    north = rng.sample(range(CASES), NORTH)
    for number in range(CASES):
        team = "North" if number in north else rng.choice(_TEAMS)
        is_late = number in north[:NORTH_LATE] if is_planted and number in north else rng.random() < 0.3
        rows += _ticket(rng, number, team, is_late)
    for number in range(CASES, CASES + 6):
        rows += _ticket(rng, number, "Tiny", is_late=True)
    return rows


def _ticket(rng, number, team, is_late):
    """Return a ticket's rows. Only its length depends on whether it is late, and much else follows from that."""
    start = datetime(2026, 1, 5) + timedelta(hours=5 * number, minutes=rng.randrange(200))
    hours = rng.uniform(LIMIT + 1, 4 * LIMIT) if is_late else rng.uniform(0.5, LIMIT - 1)
    steps, age = [(0, "Opened"), (hours, "Resolved"), (hours + 5, "Closed")], 0
    while (age := age + rng.expovariate(1 / 20)) < hours:
        steps.append((age, rng.choice(("Updated", "Reassigned"))))
    steps += [(age, name) for age, name in ((0.8 * LIMIT, "Reminded"), (LIMIT + 0.5, "Escalated")) if age < hours]
    lasting = {
        "team": team,
        "region": "Upper" if team in ("North", "Hills") else "Lower",
        "channel": rng.choice(("mail", "phone", "web")),
        "amount": f"{rng.uniform(10, 900):.2f}",
        "serial": 70_000 + number,
        "reference": f"R{rng.getrandbits(32):x}",
        "closed_code": "apology" if is_late else "fixed",
    }
    reassignments, agent = 0, rng.randrange(8)
    for age, activity in sorted(steps):
        if activity == "Reassigned":
            reassignments, agent = reassignments + 1, rng.randrange(8)
        yield {
            "case": f"T{number}",
            "activity": activity,
            "time": f"{start + timedelta(hours=age):%Y-%m-%dT%H:%M:%SZ}",
            **lasting,
            "agent": f"Agent {agent}",
            "reassignments": reassignments,
            "flag": "red" if age > LIMIT else "green",
            "mood": ("cross" if is_late else "glad") if activity == "Resolved" else "",
        }


def write_log(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def imported_tickets(folder):
    """Import a log with a planted cause, with a promise to resolve in time, and return the model."""
    log = write_log(folder / "tickets.csv", ticket_rows(0, is_planted=True))
    result = bamstudio("import", log, "-o", folder / "project", "--within", "Resolved", f"PT{LIMIT}H", "")
    assert result.exit_code == 0, result.stderr
    return folder / "project" / "tickets.mm"
