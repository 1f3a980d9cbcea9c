"""The web page's links, forms, errors, banner and timelines are checked without a browser."""

import json
import re
import shutil
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import urlopen

from lxml import html

from tests.support.folders import ROOT
from tests.support.serving import eventually

BROWSING = {"Accept": "text/html"}
FORM = BROWSING | {"Content-Type": "application/x-www-form-urlencoded"}
TOKENS = {f"BAMSTUDIO_{role.upper()}_TOKEN": f"{role}-0123456789abcdefghij" for role in ("view", "handle", "admin")}


def example(name, tmp_path):
    return next(shutil.copytree(ROOT / "models" / name, tmp_path / name).glob("*.mm"))


def events(ticket, *steps):
    data = {"ticket": ticket, "priority": "urgent"}
    return [{"type": type_name, "time": f"2026-03-{time}:00+01:00", "data": data} for time, type_name in steps]


def parsed(service, path, status=200, headers=None):
    answer = service.request("GET", path, headers=BROWSING | (headers or {}))
    assert answer[0] == status, (path, answer[1])
    return html.fromstring(answer[1])


def words(page, path):
    return [" ".join(each.text_content().split()) for each in page.xpath(path)]


def bearer(role):
    return {"Authorization": f"Bearer {TOKENS[f'BAMSTUDIO_{role.upper()}_TOKEN']}"}


def test_each_kind_of_link_leads_to_a_page_of_the_service(serve, store, tmp_path):
    model = example("orders", tmp_path)
    service = serve(model, "--store", store, "--clock", "event")
    service.post("/events", (model.parent / "week.jsonl").read_text())
    eventually(lambda: parsed(service, "/cases").xpath("//tbody/tr"))
    waiting, kinds = [("/", 0)], set()
    for address, depth in waiting:
        for target in parsed(service, address).xpath("//a/@href | //form[not(@method)]/@action"):
            assert target.startswith(("./", "../", "#")), target
            parts = urlsplit(urljoin(address, target))
            kind = re.sub(r"/cases/\d+", "/cases/N", parts.path), re.sub(r"(?<!subject)=[^&]*", "", parts.query)
            if depth < 2 and kind not in kinds and kind[1].count("&") < 3:
                kinds.add(kind)
                waiting.append((f"{parts.path}?{parts.query}", depth + 1))
    assert {path for path, _ in kinds} >= {"/cases", "/cases/N", "/case", "/filter", "/gadgets/1", "/inbox/mutes"}

    order = parsed(service, "/case?context=Order&key=A-1012")
    [part, *_] = order.xpath("//section[h2='Its parts']//a/@href")
    assert words(parsed(service, urljoin("/case", part)), "//section[h2='Part of']//a") == ["Order A-1012"]


def test_a_timeline_has_each_round_with_its_pauses_and_limits(serve, tmp_path):
    service = serve(example("service-desk", tmp_path), "--clock", "event")
    first = ("23T09:00", "Opened"), ("23T09:30", "Replied"), ("23T10:00", "Customer_Asked")
    second = ("23T12:00", "Customer_Answered"), ("24T12:00", "Solved"), ("24T13:00", "Reopened")
    third = ("24T14:00", "Solved"), ("24T15:00", "Reopened"), ("24T16:00", "Replied")
    service.post("/events", events("T-1", *first, *second, *third))
    page = parsed(service, "/cases/1")
    reply, solution = (
        [re.sub(r"2026-03-|:00(?= to|$)", "", title) for title in words(lane, ".//title") if "closed:" not in title]
        for lane in page.find_class("of-rule")
    )
    assert reply == ["time counts: 23 09:00 to 23 09:30", "kept after 30 min: 23 09:30", "was due: 23 10:00"]
    assert solution == [
        "time counts: 23 09:00 to 23 10:00",
        "paused: 23 10:00 to 23 12:00",
        "time counts: 23 12:00 to 24 11:00",
        "overdue: 24 11:00 to 24 12:00",
        "time counts: 24 13:00 to 24 14:00",
        "time counts: 24 15:00 to 24 16:00",
        "closed late after 9 h: 24 12:00",
        "kept after 1 h: 24 14:00",
        "was due: 25 13:00",
        "due: 25 15:00",
        "violated: 24 11:00",
    ]
    lanes = ["opened", "replied", "customer asked", "customer answered", "solved", "reopened"]
    assert words(page, "//div[@class='lane of-event']/span") == lanes

    service.post("/events", events("T-1", *[("24T16:00", "Replied")] * 200))
    [earlier] = parsed(service, "/cases/1").xpath("//a[.='Earlier steps']/@href")
    assert words(parsed(service, urljoin("/cases/1", earlier)), "//ol/li//b")[:2] == ["opened", "replied"]


def test_errors_are_pages_for_people_and_json_for_programs(serve, tmp_path):
    service = serve(example("service-desk", tmp_path), "--clock", "event")
    for path, status, message in (
        ("/cases/7", 404, "There is no case number 7."),
        ("/case?context=Ticket&key=T-9", 404, "There is no Ticket"),
        ("/case?context=Tickets", 400, "Did you mean"),
        ("/?is.priorty=urgent", 400, "Did you mean"),
        ("/cases?page=0", 400, "page must be a number"),
        ("/filter?subject=@duration&low=soon&apply=yes", 400, "Write it like 2 d 4 h."),
        ("/nothing/here", 404, "There is no page"),
    ):
        assert message in parsed(service, path, status).text_content()
        assert list(service.request("GET", path)[1]) == ["error"] or path.startswith("/filter")
    for path in ("/instances/7/history", "/alerts/7/nothing", "/events"):
        assert list(service.request("GET", path, headers=BROWSING)[1]) == ["error"]
    for path, may_be_framed in (("/", True), ("/gadgets/1", True), ("/inbox", False)):
        with urlopen(service.url + path) as answer:
            policy = answer.headers["Content-Security-Policy"]
        assert (policy.startswith("default-src 'none'"), "unsafe" in policy) == (True, False)
        assert ("frame-ancestors 'none'" not in policy) == may_be_framed


def test_buttons_are_for_those_who_may_handle_alerts_and_only_from_our_own_pages(serve, tmp_path):
    service = serve(example("service-desk", tmp_path), "--clock", "event", **TOKENS)
    late = [*events("T-1", ("23T09:00", "Opened")), *events("T-2", ("23T09:00", "Opened"), ("23T10:30", "Solved"))]
    service.post("/events", late, bearer("admin"))
    for path in ("/inbox", "/cases/1", "/inbox/mutes"):
        forms = (parsed(service, path, headers=bearer(role)).xpath("//form[@method]") for role in ("view", "handle"))
        assert list(map(bool, forms)) == [False, True]
    assert "Service desk" not in parsed(service, "/inbox", 401).text_content()

    def post(path, origin, **fields):
        return service.request("POST", path, urlencode(fields), FORM | bearer("handle") | origin)

    def states():
        return [each["state"] for each in service.request("GET", "/alerts", headers=bearer("view"))[1]["items"]]

    own = {"Origin": service.url}
    for origin in ({}, {"Origin": "null"}, {"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        for path in ("/inbox/1", "/inbox?up_to=9", "/inbox/mutes", "/inbox/mutes/1/end"):
            assert post(path, origin, action="resolve", rule="reply", hours="1")[0] == 403
    assert states() == ["open", "open"]
    assert post("/inbox?state=open&up_to=1", own, action="acknowledge")[0] == 303
    assert states() == ["acknowledged", "open"]
    status, page = post("/inbox/mutes", own, value="T-1", until="2001-01-01T00:00")
    assert (status, "must end in the future" in page, 'value="T-1"' in page) == (400, True, True)


def test_a_banner_says_that_the_service_is_not_ready(serve, tmp_path):
    model = example("service-desk", tmp_path)
    serve(model)
    standby = serve(model, state="standby")
    for path in ("/", "/cases", "/inbox", "/cases/9"):
        page = parsed(standby, path, 503)
        [banner] = words(page, "//*[@id='troubles']")
        assert re.match(r"The service is not ready. It has been on standby since \d{4}-.*may be incomplete", banner)
        assert page.body.get("data-refresh")


def test_a_banner_names_a_source_and_a_binding_for_as_long_as_they_are_down(serve, tmp_path, receiver):
    model = example("service-desk", tmp_path)
    hook = f"""<bs:httpEndpoint id="hook" url="{receiver.url}"/>
        <bs:outboundBinding id="chat" endpoint="hook" format="json"/></mm:monitor>"""
    model.write_text(model.read_text().replace("</mm:monitor>", hook))
    (model.parent / "service.yaml").write_text("sources: {desk: {file: logs/desk.jsonl}}\nidle_sleep: PT0.1S\n")
    receiver.answer = lambda path, text: 503
    service = serve(model, "--clock", "event")
    service.post("/events", events("T-1", ("23T09:00", "Opened"), ("23T10:30", "Solved")))

    def banner(path="/inbox"):
        return words(parsed(service, path), "//*[@id='troubles']//p")

    eventually(lambda: len(banner()) == 2)
    for path in ("/", "/cases", "/cases/1", "/filter", "/inbox/mutes"):
        source, binding = banner(path)
        assert re.match(r"The source .desk. has been down since .* Figures may be incomplete", source)
        assert re.match(r"The binding .chat. has been down since .* with 1 message waiting", binding)
    (model.parent / "logs").mkdir()
    (model.parent / "logs/desk.jsonl").write_text(json.dumps(events("T-2", ("23T10:30", "Opened"))[0]) + "\n")
    receiver.answer = lambda path, text: 200
    service.post("/outbox/chat/resend")
    eventually(lambda: not banner())


def test_a_program_finds_its_events_on_the_dashboard_of_a_busy_service(serve, tmp_path):
    slow = """from bamstudio.service.cases import answers
answers._FEW_EVENTS = answers._PATIENCE_SECONDS = 0"""
    service = serve(example("service-desk", tmp_path), "--clock", "event", prelude=slow)
    for count in (1, 2, 3):
        service.post("/events", events(f"T-{count}", ("23T09:00", "Opened")))
        page = html.fromstring(service.get("/")).text_content()
        assert (f"{count} event" in page, "still being counted" in page, "figures are from" in page) == (1, 0, 0)
