"""The walk-through of docs/api-traffic.md."""

import shutil
import subprocess
from pathlib import Path

import pytest

from bamstudio.project.folders import definition_files, sample_event_files
from bamstudio.project.loading import load_project
from bamstudio.workspace.examples import bundled_examples
from tests.support.commands import as_json
from tests.support.folders import ROOT
from tests.support.serving import eventually

TOPIC = "/endpoints/HttpEventAdaptor/requestInfo"
GRAINS = ("second", "minute", "hour", "day", "month")
CARDS = """Object.fromEntries([...document.querySelectorAll('section')].map(card => [
    card.querySelector('h2').innerText,
    [...card.querySelectorAll('.value, .wide title, tbody tr')]
        .map(each => each.innerText ?? each.textContent),
]))"""


@pytest.fixture
def project(tmp_path):
    leftovers = shutil.ignore_patterns("*.store.sqlite*", "archive")
    return shutil.copytree(ROOT / "models/api-traffic", tmp_path / "api-traffic", ignore=leftovers)


@pytest.fixture
def curl(project):
    if not shutil.which("curl"):
        pytest.skip("needs curl")

    def send(service, path, *options):
        url = f"http://localhost:{service.port}{path}"
        command = ["curl", "--noproxy", "*", "-v", url, *options]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=True)
        assert "< HTTP/1.1 200 OK" in done.stderr, done.stdout

    return send


def request_at(time, path="/api/products"):
    payload = f"<payloadData><request-path>{path}</request-path><time>{time}</time></payloadData>"
    return f"<events><event><metaData><server>web-1</server></metaData>{payload}</event></events>"


def hits(service, grain):
    rows = service.get(f"/summaries/requests?per={grain}&limit=1000")["items"]
    return sorted((each["start"], *each["by"].values(), each["count"]) for each in rows)


def test_each_file_of_the_example_is_taken_for_what_it_is(project):
    model = load_project(project).model
    assert sorted(each.name for each in definition_files(model)) == ["BurstStream.json", "HttpEventStream.json"]
    assert sample_event_files(model.path) == [project / "morning.jsonl"]
    titles = [each.title for each in bundled_examples()]
    assert (titles[0], titles[-1]) == ("Cash machines", "Web API traffic")


def test_requests_from_curl_are_summed_up_by_the_time_that_they_state(serve, store, project, curl):
    service = serve(project, "--store", store)
    curl(service, TOPIC, "-d", "@event.xml")
    assert hits(service, "minute") == [("2026-03-02T09:15:00", "web-1", "/api/products", 1)]
    for time in ("2026-03-02 09:15:40", "2026-03-02 09:59", "2026-03-02 23:00", "2026-03-31 23:59", "2026-04-01 00:00"):
        curl(service, TOPIC, "-d", request_at(time))
    assert [count for *_, count in hits(service, "month")] == [5, 1]

    curl(service, TOPIC, "-d", request_at("2026-03-02 09:15"))
    assert {grain: [count for *_, count in hits(service, grain)] for grain in GRAINS} == {
        "second": [2, 1, 1, 1, 1, 1],
        "minute": [3, 1, 1, 1, 1],
        "hour": [4, 1, 1, 1],
        "day": [5, 1, 1],
        "month": [6, 1],
    }
    curl(service, TOPIC, "-d", request_at("2014-09-18 12:24", "/api/old"))
    assert hits(service, "hour")[0] == ("2014-09-18T12:00:00", "web-1", "/api/old", 1)

    service.stop()
    service.start()  # which runs the scheduled purge
    assert service.get("/kpis")["all_hits"] == 8
    assert len(service.get("/instances/1/events")["items"]) == 7
    assert not (project / "archive").exists()


def test_the_dashboard_in_a_browser(serve, store, project, curl, browser):
    service = serve(project, "--store", store)
    curl(service, TOPIC, "-d", "@event.xml")
    browser.open(f"{service.url}/")
    assert browser.evaluate(CARDS) == {
        "Hits": ["1"],
        "Endpoints hit in 15 minutes": ["1"],
        "Most hits this minute": ["1"],
        "Hits by path": ["/api/products: 1"],
        "Hits in the latest minutes with traffic": ["09:15: 1"],
        "Hits per day": ["2026-03-02\tweb-1\t/api/products\t1"],
        "Alerts": [],
    }

    curl(service, "/events", "--data-binary", "@morning.jsonl")
    eventually(lambda: browser.evaluate(f"document.readyState == 'complete' && {CARDS}.Hits[0]") == "194")
    cards = browser.evaluate(CARDS)
    assert cards["Hits per day"][0] == "2026-03-02\tweb-1\t/api/products\t58"
    assert any("/api/login" in each for each in cards["Alerts"])
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")

    browser.evaluate("document.querySelectorAll('h2 a')[5].click()")
    browser.wait_for(f"{service.url}/gadgets/6")
    assert browser.evaluate(CARDS) == {"Hits per day": cards["Hits per day"]}


def test_a_purge_in_the_middle_of_a_month_changes_no_summary(serve, store, project):
    service = serve(project, "--store", store, "--clock", "event")
    times = [f"2026-03-{day:02}T12:00:00Z" for day in range(1, 21)]
    data = {"meta_server": "web-1", "request-path": "/api/products"}
    service.post(
        "/events", [{"type": "HttpEventStream", "time": each, "data": data | {"time": each}} for each in times]
    )
    before = [hits(service, grain) for grain in GRAINS]

    assert service.post("/purge", {"from": "2026-03-03", "to": "2026-03-06"}) == {"purged": 3, "archive": None}
    outcome = service.post("/purge", {"event": "HttpEventStream", "to": "2026-03-16", "archive": True})
    assert outcome["purged"] == 12
    assert [each["time"] for each in service.get("/instances/1/events")["items"]] == times[15:]
    assert [hits(service, grain) for grain in GRAINS] == before

    assert list((project / "archive").iterdir()) == [Path(outcome["archive"])]
    replayed = as_json("run", project, outcome["archive"])
    assert (replayed["clock"], replayed["kpis"]["all_hits"]) == (times[14], 12)

    service.stop()
    service.start()
    service.post(TOPIC, request_at("2026-03-04 12:00"))
    assert hits(service, "month") == [("2026-03-01T00:00:00", "web-1", "/api/products", 21)]
    assert ("2026-03-04T00:00:00", "web-1", "/api/products", 2) in hits(service, "day")
