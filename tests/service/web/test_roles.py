"""Each token opens the routes of its role and no others, and the changes that people make are logged."""

import base64
import re

import pytest
from flask import Flask

from bamstudio.errors import InputError
from bamstudio.service.tokens import find_token, read_tokens
from bamstudio.service.web import app  # noqa: F401 - it imports all routes
from bamstudio.service.web.guards import guard, person
from bamstudio.service.web.routing import ROUTES
from tests.support import models as m
from tests.support.bindings import bound
from tests.support.changes import event, version
from tests.support.commands import bamstudio, refusal
from tests.support.serving import eventually

SECRETS = {name: f"{name}-0123456789abcdefghij" for name in ("view", "send", "handle", "admin", "anna", "single")}
TOKENS = {f"BAMSTUDIO_{role.upper()}_TOKEN": SECRETS[role] for role in ("view", "send", "handle", "admin")} | {
    "BAMSTUDIO_ADMIN_TOKEN_ANNA": SECRETS["anna"],
    "BAMSTUDIO_TOKEN": SECRETS["single"],
}
EVERY = {"view", "send", "handle", "admin"}
OPENS = {"view": {"view"}, "send": {"send"}, "handle": {"view", "handle"}} | dict.fromkeys(
    ("admin", "anna", "single"), EVERY
)
# This is stated apart from the routes' own roles. A change that it does not name must be for administrators.
NEEDS = {
    r"GET /health": None,
    r"GET /audit": "admin",
    r"GET .*|POST /internal/figures": "view",
    r"POST /(events|endpoints/.*|inbound/.*)": "send",
    r"\w+ /(alerts|mutes|inbox)(/.*)?": "handle",
    r".*": "admin",
}


def needed(route):
    return next(role for pattern, role in NEEDS.items() if re.fullmatch(pattern, f"{route.method} {route.rule}"))


def bearer(name):
    return {"Authorization": f"Bearer {SECRETS[name]}"}


def password(name, typed=""):
    return {"Authorization": f"Basic {base64.b64encode(f'{typed}:{SECRETS[name]}'.encode()).decode()}"}


@pytest.fixture
def model(tmp_path):
    return version(tmp_path, m.inbound("step"), m.metric("share", "decimal", "1 div step/extendedData/n"))


def test_each_role_against_each_route(serve, model):
    service, answers = serve(model, "--clock", "event", **TOKENS), []
    callers = [(bearer(name), roles) for name, roles in OPENS.items()]
    callers += [(password(name), roles - {"admin"}) for name, roles in OPENS.items()]
    callers += [(password(name) | {"Origin": service.url}, roles - {"admin", "send"}) for name, roles in OPENS.items()]
    callers += [({}, None), ({"Authorization": "Bearer wrong"}, None), ({"Authorization": "Basic Og=="}, None)]
    for route in ROUTES:
        role, path = needed(route), re.sub("<.*?>", "1", route.rule)
        assert route.role == role, route.rule
        for headers, roles in callers:
            # The pages' forms take only what a browser says is from those pages.
            status, answer = service.request(route.method, path, headers=headers | {"Sec-Fetch-Site": "same-origin"})
            answers.append(str(answer))
            if role is None or role in (roles or ()):
                assert status not in (401, 403, 500), (path, headers)
            else:
                assert status == (401 if roles is None else 403), (path, headers)
                assert f"needs the role {role}" in str(answer)
    assert [service.request("GET", "/nothing", headers=given)[0] for given in ({}, bearer("send"))] == [401, 404]
    assert [service.request(method, "/state")[0] for method in ("OPTIONS", "PUT")] == [401, 401]
    assert "0123456789abcdefghij" not in service.log.read_text() + "".join(answers)

    paths = service.request("GET", "/openapi.json", headers=bearer("view"))[1]["paths"]
    assert (paths["/purge"]["post"]["x-role"], paths["/health"]["get"]["security"]) == ("admin", [])
    assert all("x-role" in each for path in paths.keys() - {"/health"} for each in paths[path].values())


def test_one_token_protects_all_and_a_browser_is_asked_again_for_one_that_shows_nothing(serve, model):
    service = serve(model, BAMSTUDIO_SEND_TOKEN=SECRETS["send"])
    assert service.request("GET", "/kpis")[0] == 401
    assert service.request("GET", "/", headers=password("send") | {"Accept": "text/html"})[0] == 401


def test_a_browser_that_has_the_single_token_handles_alerts_but_cannot_purge(serve, tmp_path, browser):
    model = version(tmp_path, m.trigger("opened", onEvent="open"), m.outbound("alert", "opened"))
    service = serve(model, "--clock", "event", **TOKENS)
    service.post("/events", event("Open", 0), bearer("send"))
    browser.evaluate(f"location = 'http://Bo:{SECRETS['single']}@127.0.0.1:{service.port}/inbox'")
    eventually(lambda: "Acknowledge" in browser.text())
    browser.open(f"{service.url}/inbox?state=open")
    assert browser.evaluate("[...document.styleSheets].map(sheet => sheet.cssRules.length > 0)") == [True, True]
    browser.click("button", "Acknowledge")
    [entry] = eventually(lambda: service.request("GET", "/audit", None, bearer("admin"))[1]["items"])
    assert (entry["who"], entry["action"]) == ("Bo", "acknowledge")
    browser.open(f"{service.url}/inbox")
    for path in ("/purge", "/events"):
        post = f"{{const r = new XMLHttpRequest(); r.open('POST', '{path}', false); r.send('{{}}'); r.status}}"
        assert browser.evaluate(post) == 403


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"BAMSTUDIO_VIEW_TOKEN": ""}, "BAMSTUDIO_VIEW_TOKEN is empty"),
        ({"BAMSTUDIO_VIEW_TOKEN_A": "sesame"}, "fewer than 20"),
        ({"BAMSTUDIO_SEND_TOKEN": "password" * 3}, "easy to guess"),
        ({"BAMSTUDIO_SEND_TOKEN": "a" * 30 + "bc"}, "easy to guess"),
        ({"BAMSTUDIO_SEND_TOKEN": "correct horse battery stäple"}, "may have only"),
        (TOKENS | {"BAMSTUDIO_VIEW_TOKEN_B": SECRETS["single"]}, "BAMSTUDIO_TOKEN and BAMSTUDIO_VIEW_TOKEN_B hold"),
        (TOKENS | {"BAMSTUDIO_VIEW_TOKEN": SECRETS["send"]}, "the same token"),
        ({"BAMSTUDIO_TOKEN_VIEW": SECRETS["view"]}, "Did you mean BAMSTUDIO_VIEW_TOKEN?"),
        ({"BAMSTUDIO_HANDLER_TOKEN": SECRETS["view"]}, "Did you mean BAMSTUDIO_HANDLE_TOKEN?"),
    ],
)
def test_a_bad_token_is_refused_without_being_shown(environment, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as caught:
        read_tokens(environment)
    assert not any(secret in str(caught.value) for secret in environment.values() if secret)


def test_what_is_not_a_role_s_token_is_left_as_it_is(model, monkeypatch):
    assert read_tokens({"BAMSTUDIO_TOKEN": "", "BAMSTUDIO_SLACK_TOKEN": "x", "VIEW_TOKEN": "x"}) == []
    tokens = read_tokens({"BAMSTUDIO_TOKEN": "é x", "BAMSTUDIO_VIEW_TOKEN_WALL_2": f"{SECRETS['view']}\n"})
    assert (find_token(tokens, "é x").role, find_token(tokens, SECRETS["view"]).name) == ("admin", "wall_2")
    monkeypatch.setenv("BAMSTUDIO_ADMIN_TOKEN", "short")
    assert "fewer than 20" in refusal("serve", model, "--port", 0)


def test_who_is_the_name_of_the_token_or_the_typed_name():
    for headers, expected in (
        (bearer("anna"), "anna"),
        (bearer("handle"), "handle token"),
        (bearer("single"), "single token"),
        (password("anna", "Anna"), "anna"),
        (password("anna", "Bo"), "Bo (anna)"),
        (password("handle", " Zoë\n\0 Li"), "Zoë Li"),
        (password("handle", "Anna"), "Anna (handle token)"),
        (password("handle", "Bo (anna)"), "Bo (anna) (handle token)"),
        (password("handle", "admin token"), "admin token (handle token)"),
        (password("handle", SECRETS["handle"]), "handle token"),
        (password("handle", SECRETS["admin"]), "handle token"),
        (password("handle", "x" * 500), "x" * 60),
    ):
        with Flask(__name__).test_request_context(headers=headers):
            guard(read_tokens(TOKENS), {})
            assert person() == expected


def test_changes_are_logged_and_the_log_outlives_a_rebuild_and_a_backup(serve, tmp_path, store, receiver):
    receiver.answer = lambda *_: 400
    members = m.inbound("step"), m.metric("share", "decimal", "1 div step/extendedData/n")
    alert = m.trigger("opened", onEvent="open"), m.outbound("alert", "opened")
    model = version(tmp_path, *members, *alert, more=bound("outbound", "hook", "http", url=receiver.url))
    service, anna = serve(model, "--clock", "event", "--store", store, **TOKENS), bearer("anna")
    service.post("/events", [event("Open", 0, "private"), event("Step", 1, "private", n=0)], anna)
    service.post("/failed/1/resubmit", event("Step", 1, "private", n=1), anna)
    service.post("/alerts/1/acknowledge", {"note": "private"}, password("handle", "Bo"))
    service.post("/instances/1/end", None, bearer("admin"))
    assert service.request("POST", "/instances/1/end", None, anna)[0] == 400
    assert service.request("POST", "/purge", {"older_than": "PT0S"}, bearer("view"))[0] == 403
    for action in ("resend", "discard"):
        eventually(lambda: service.request("GET", "/status", None, anna)[1]["bindings"]["hook"]["refused"])
        service.post(f"/outbox/hook/{action}", None, anna)
    service.post("/purge", {"event": "Step", "to": "2020-01-01"}, bearer("single"))
    entries = service.request("GET", "/audit", None, anna)[1]["items"]
    purged = {"event": "Step", "from": None, "to": "2020-01-01T00:00:00Z", "older_than": None, "archive": None}
    assert [(entry["who"], entry["action"], entry["details"]) for entry in entries] == [
        ("anna", "resubmit", {"failure": 1, "event": 3, "corrected": True}),
        ("Bo", "acknowledge", {"alerts": [1]}),
        ("admin token", "end", {"context": "Thing", "instance": 1}),
        ("anna", "resend", {"binding": "hook", "messages": 1}),
        ("anna", "discard", {"binding": "hook", "message": None, "messages": 1}),
        ("single token", "purge", purged),
    ]
    service.kill()
    assert bamstudio("backup", store, "-o", tmp_path / "backup").exit_code == 0
    assert bamstudio("restore", tmp_path / "backup", "--store", tmp_path / "copy").exit_code == 0
    for place in (store, tmp_path / "copy"):
        service = serve(model, "--clock", "event", "--store", place, "--rebuild")
        assert service.get("/audit")["items"] == entries
    assert service.get("/audit?who=anna&order=newest&limit=1") == {"items": [entries[4]], "next": 5}
    assert service.get("/audit?action=end")["items"] == [entries[2]]
