"""The web page is used in Chromium, with the mouse and the keyboard, as a team would use it."""

import shutil
from urllib.parse import urlencode

import pytest

from tests.support import models as m
from tests.support.folders import ROOT
from tests.support.serving import eventually

MARKUP = "<img src=x onerror=window.hit=1><b id=hit>\"'&amp;</b></title></svg>{{7*7}}"


@pytest.fixture
def desk(serve, tmp_path):
    folder = shutil.copytree(ROOT / "models/service-desk", tmp_path / "desk")
    return lambda *options: serve(folder / "ServiceDesk.mm", "--clock", "event", *options)


def counted(service):
    """Wait until the service has its cases at hand, which takes a moment the first time."""
    eventually(lambda: "still being counted" not in service.get("/cases"))


@pytest.fixture
def page(browser):
    browser.emulate()
    browser.complaints.clear()
    yield browser
    browser.open("about:blank")
    assert not browser.complaints


def event(type_name, ticket, time, **data):
    return {"type": type_name, "time": f"2026-03-{time}:00+01:00", "data": {"ticket": ticket, **data}}


def late_ticket(service):
    opened = [
        event("Opened", "T-1", "23T09:00", priority="urgent"),
        event("Opened", "T-2", "23T10:30", priority="usual"),
    ]
    service.post("/events", opened)


def refreshed(page, words, selector="body"):
    """Wait until the page shows some words. Coming back to its tab refreshes it at once, which saves the wait."""

    def has_words():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        return words in page.text(selector)

    eventually(has_words)


def test_from_a_late_case_s_alert_to_its_timeline_until_it_resolves(desk, store, page):
    service = desk("--store", store)
    late_ticket(service)
    page.open(f"{service.url}/")
    page.follow("header nav a", "Alerts")
    page.follow("#alerts a", "Ticket T-1 violates “reply”: replied did not come within 1 working hour.")
    assert page.text("h1") == "Ticket T-1"
    marks = "[...document.querySelector('.of-rule').querySelectorAll('title')].map(each => each.textContent)"
    assert page.evaluate(marks) == [
        "time counts: 2026-03-23 09:00:00 to 2026-03-23 10:00:00",
        "overdue: 2026-03-23 10:00:00 to 2026-03-23 10:30:00",
        "violated: 2026-03-23 10:00:00",
    ]
    page.click(".of-rule circle.violated")
    eventually(lambda: "violates “reply”" in page.text(":target"))

    page.evaluate("window.isSamePage = true")
    page.click("#alert-1 [name=note]")
    page.type("Calling them")
    page.press("Enter")
    eventually(lambda: page.text("#alert-1 .badge") == "acknowledged")
    assert "Acknowledged by local" in page.text("#alert-1")
    [alert] = service.get("/alerts?state=acknowledged")["items"]
    assert alert["note"]["text"] == "Calling them"

    service.post("/events", event("Replied", "T-1", "23T10:45"))
    eventually(lambda: page.text("#alert-1 .badge") == "resolved")
    assert "closed late after 1 h 45 min: 2026-03-23 10:45:00" in page.evaluate(marks)
    assert page.evaluate("window.isSamePage")


def test_a_refresh_keeps_the_reader_s_place_and_says_when_the_service_is_lost(desk, page):
    service = desk()
    opened = [event("Opened", f"T-{number}", "23T09:00", priority="urgent") for number in range(1, 21)]
    service.post("/events", [*opened, event("Opened", "Later", "23T10:30", priority="urgent")])
    page.open(f"{service.url}/inbox")
    page.click("#alert-3 [name=note]")
    page.type("Half a no")
    page.evaluate("document.getElementById('by-rule').open = true")
    place = """[document.activeElement.value, Math.round(document.activeElement.getBoundingClientRect().top),
        document.getElementById('by-rule').open]"""
    before = page.evaluate(place)
    assert before[1] > 0 < page.evaluate("scrollY")
    service.post("/events", event("Opened", "Last", "23T11:45", priority="usual"))
    refreshed(page, "Ticket Later violates")
    assert page.evaluate(place) == pytest.approx(before, abs=1)

    service.post("/alerts/3/resolve")
    service.post("/alerts/4/resolve")
    refreshed(page, "19", "header .count")
    assert (page.evaluate("document.activeElement.value"), page.text("#alert-4")) == ("Half a no", "")

    service.kill()
    refreshed(page, "The service does not answer.", "#lost")
    page.press("Enter")
    eventually(lambda: page.evaluate("document.getElementById('alert-3').dataset.problem"))
    assert page.evaluate("document.activeElement.value") == "Half a no"


def test_a_hidden_tab_asks_for_nothing_until_it_is_shown_again(desk, page):
    page.open(f"{desk().url}/inbox")
    timers = """(() => {
        const planned = new Set(), plan = setTimeout, drop = clearTimeout;
        window.setTimeout = (...given) => { const id = plan(...given); planned.add(id); return id; };
        window.clearTimeout = (id) => { planned.delete(id); drop(id); };
        return [false, true, false].map((value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
            return planned.size;
        });
    })()"""
    eventually(lambda: page.evaluate(timers) == [1, 0, 1])


def test_the_dashboard_is_filtered_by_clicks_and_by_keys_and_leads_to_a_case(desk, page):
    service = desk()
    late_ticket(service)
    service.post("/events", [event("Replied", "T-2", "23T11:00"), event("Opened", "T-3", "24T09:00", priority="usual")])
    counted(service)
    page.open(f"{service.url}/?utm_source=mail")
    page.follow("svg a", "usual:")
    assert (page.evaluate("location.search"), page.text("#count")) == ("?is.priority=usual", "2 of 3 cases")
    assert page.text(".value") == "100%"

    page.evaluate("document.querySelector('.wide a').focus()")
    page.press("ArrowRight")
    page.leave(lambda: page.press("Enter"))
    assert ("started on 2026-03-24" in page.text("#filter"), page.text("#count")) == (True, "1 of 3 cases")
    page.follow("[aria-label='Remove: started on 2026-03-24']")

    page.follow(".chip a", "priority is usual")
    page.click("label", "is none of")
    page.follow("button", "Apply")
    assert (page.evaluate("location.search"), page.text(".value")) == ("?not.priority=usual", "0%")
    page.click("#add summary")
    page.press("Tab")
    page.type("violated")
    page.leave(lambda: page.press("Enter"))
    page.follow("a.option", "reply: verdict is violated")
    page.follow(".value a")
    assert (page.text("h1"), page.text("tbody").split()[:2]) == ("Cases", ["T-1", "violated"])
    page.follow("tbody td", "urgent")
    assert page.text("h1") == "Ticket T-1"


def test_a_phone_without_scripts_can_find_filter_acknowledge_and_mute(desk, page):
    service = desk()
    late_ticket(service)
    counted(service)
    page.emulate(390, 800, "dark", scripts=False)

    def follow(selector, words=""):
        page.follow(selector, words)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.open(f"{service.url}/cases")
    page.click("#add summary")
    follow("#add a", "Passes through")
    page.click("label", "opened")
    follow("button", "Apply")
    page.click("#find")
    page.type("t-1")
    page.leave(lambda: page.press("Enter"))
    assert page.evaluate("location.pathname + location.search") == "/cases?through=opened&q=t-1"
    follow("tbody a", "T-1")
    follow("button", "Acknowledge")
    assert (page.text("h1"), page.text("#alert-1 .badge")) == ("Ticket T-1", "acknowledged")
    follow("a", "Mute")
    follow("button", "Mute")
    assert "Alerts of the rule “reply” with the value “T-1”" in page.text("#mute-1")
    follow("button", "End now")
    assert "Nothing is muted." in page.text()
    follow("header nav a", "Dashboard")


def test_markup_in_an_event_stays_text_on_every_page(serve, tmp_path, page):
    ticket = m.context(
        "Ticket",
        m.inbound("step", creates=True, match="step/extendedData/ticket = ticket"),
        m.metric("ticket", "string", "step/extendedData/ticket", isPartOfKey="true"),
        m.metric("team", "string", "step/extendedData/team"),
        m.rule("promise", "done", m.role("until", "step", "team = 'none'"), within="duration('PT1H')"),
        **{"bs:activity": "step/extendedData/team"},
    )
    (tmp_path / "M.mm").write_text(m.model_text(ticket))
    (tmp_path / "events.cbe").write_text(m.definitions(["Step"], dict.fromkeys(("ticket", "team"), "string")))
    service = serve(tmp_path / "M.mm", "--clock", "event")
    events = [
        event("Step", MARKUP, "23T09:00", team=MARKUP, **{MARKUP: MARKUP}),
        event("Step", MARKUP, "23T11:00", team=f"{MARKUP}!"),
        event("Step", f"{MARKUP}2", "23T11:00", team=MARKUP),
        event(MARKUP, "", "23T11:00"),
    ]
    service.post("/events", events)
    service.post("/alerts/1/note", {"note": MARKUP})
    service.post("/mutes", {"value": MARKUP, "note": MARKUP, "for": "PT1H"})
    counted(service)
    addresses = {
        "/": [{}, {"is.team": MARKUP}, {"through": MARKUP.replace(">", r"\>")}, {f"is.{MARKUP}": "x"}],
        "/cases": [{}, {"q": MARKUP}, {"not.team": MARKUP, "order": "ascending"}],
        "/cases/1": [{}],
        "/case": [{"context": "Ticket", "key": MARKUP}, {"context": "Ticket", "key": f"{MARKUP}?"}],
        "/filter": [{"find": MARKUP}, {"subject": "team", "back": MARKUP}, {"subject": "@path-edge"}],
        "/inbox": [{}, {"rule": MARKUP}, {"state": MARKUP}],
        "/inbox/mutes": [{"value": MARKUP}],
    }
    for path, queries in addresses.items():
        for query in queries:
            page.open(f"{service.url}{path}?{urlencode(query)}")
            assert MARKUP[:30] in page.evaluate("document.body.textContent"), (path, query)
            assert page.evaluate("document.querySelectorAll('#hit, img, [onerror]').length + !!window.hit") == 0
    page.open(f"{service.url}/cases/1")
    service.post("/alerts/1/note", {"note": f"again {MARKUP}"})
    refreshed(page, f"again {MARKUP}")
    assert page.evaluate("document.querySelectorAll('#hit, img').length") == 0
