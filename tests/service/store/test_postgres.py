"""A store in PostgreSQL works in the setups that operators have, or is refused at the start with the reason."""

import pytest
from sqlalchemy import make_url

from tests.support import models as m
from tests.support.commands import refusal
from tests.support.deadlines import deadline_model, event
from tests.support.pgbouncer import pgbouncer
from tests.support.serving import eventually

psycopg = pytest.importorskip("psycopg", reason="needs the extra postgres")
DOUBLE = m.metric("double", "integer", "2 * amount")


def run_sql(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return cursor.description and cursor.fetchall()


@pytest.fixture
def model(tmp_path):
    return deadline_model(tmp_path, 60)


@pytest.fixture
def url(postgres):
    return postgres.new_database()


def test_a_reporting_table_is_altered_in_place(serve, model, url, tmp_path):
    options = "--clock", "event", "--store", url
    service = serve(model, *options)
    service.post("/events", event("Open", "a", n=4))
    service.stop()
    run_sql(url, "CREATE VIEW report AS SELECT key, amount FROM context_thing; CREATE INDEX own ON context_thing (key)")
    run_sql(url, "GRANT SELECT ON context_thing TO PUBLIC")
    for more in ((), ("--rebuild",)):
        serve(deadline_model(tmp_path, 60, DOUBLE), *options, *more).stop()
        assert run_sql(url, "SELECT * FROM report") == [("a", 4)]
    assert run_sql(url, "SELECT double FROM context_thing") == [(8,)]
    assert run_sql(
        url, "SELECT to_regclass('own')::text, has_table_privilege('public', 'context_thing', 'SELECT')"
    ) == [("own", True)]


def test_a_wait_for_a_reader_is_named_and_can_be_ended(serve, model, url, tmp_path):
    serve(model, "--store", url).stop()
    with psycopg.connect(url) as reader:
        reader.execute("SELECT * FROM context_thing")
        service = serve(deadline_model(tmp_path, 60, DOUBLE), "--store", url, state="starting")
        wait = f"waiting to alter the table context_thing, which is in use by process {reader.info.backend_pid}"
        eventually(lambda: wait in service.get("/status")["problem"])
        assert wait in service.log.read_text()
        service.stop()
        service.start("starting")
    service.wait_for("ready")


def test_a_view_that_prevents_a_new_type_is_named(serve, model, url):
    serve(model, "--store", url).stop()
    run_sql(url, "CREATE VIEW report AS SELECT amount FROM context_thing")
    model.write_text(model.read_text().replace('id="amount" type="xsd:integer"', 'id="amount" type="xsd:decimal"'))
    for options in (("--dry-run",), ("--port", 0)):
        assert "the view report depends on it" in refusal("serve", model, "--store", url, *options)
    run_sql(url, "DROP VIEW report")
    serve(model, "--store", url)


def test_a_database_that_does_not_check_its_text_works(serve, model, postgres):
    url = postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")
    service = serve(model, "--clock", "event", "--store", url)
    events = [event("Open", f"Köln 東京 {key}") | {"id": f"é{key}"} for key in range(60)]
    service.post("/events", events)
    service.stop()
    assert service.start().post("/events", events)["duplicates"] == 60
    assert service.get("/instances")["items"][0]["key"] == ["Köln 東京 0"]


def test_what_cannot_work_is_refused_with_the_reason(model, postgres, url):
    def why(store):
        return refusal("serve", model, "--port", 0, "--store", store)

    assert "encoding WIN1252 cannot hold" in why(postgres.new_database("ENCODING WIN1252 TEMPLATE template0"))
    assert "no schema that exists" in why(f"{url}?options=-csearch_path=missing")
    role = make_url(url).database
    run_sql(url, f"CREATE ROLE {role} LOGIN")
    run_sql(url, "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    assert "Grant it CREATE" in why(url.replace("monitor@", f"{role}@"))


def test_a_role_that_may_not_create_temporary_tables_stores_large_batches(serve, model, url):
    role = database = make_url(url).database
    run_sql(url, f"CREATE ROLE {role} LOGIN; REVOKE TEMPORARY ON DATABASE {database} FROM PUBLIC")
    run_sql(url, f"GRANT CREATE ON SCHEMA public TO {role}")
    options = "--clock", "event", "--store", url.replace("monitor@", f"{role}@")
    service = serve(model, *options)
    service.post("/events", [event("Open", f"Å\\'\"{number}", n=2) for number in range(100)])
    service.stop()
    assert serve(model, *options).get("/kpis")["total"] == 200


def test_a_pooler_works_only_in_session_mode(serve, model, url):
    with pgbouncer(url, "transaction") as pooled:
        assert "PgBouncer in transaction mode" in refusal("serve", model, "--port", 0, "--store", pooled)
        serve(model, "--clock", "event", "--store", url).stop()  # The refusal has left no lock behind.
    with pgbouncer(url, "session") as pooled:
        service = serve(model, "--clock", "event", "--store", pooled)
        service.post("/events", event("Open", "a"))
        serve(model, "--clock", "event", "--store", url, state="standby").stop()
        service.stop()


def test_stores_in_separate_schemas_have_a_lock_each(serve, model, url):
    run_sql(url, "CREATE SCHEMA north; CREATE SCHEMA south")
    for total, name in enumerate(("north", "south", "public")):
        service = serve(model, "--clock", "event", "--store", f"{url}?options=-csearch_path={name}")
        service.post("/events", event("Open", "a", n=total))
        assert service.get("/kpis")["total"] == total
    serve(model, "--clock", "event", "--store", url, state="standby")


def test_keywords_name_a_database_and_no_password_is_shown(serve, model, url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = make_url(url)
    keywords = f"host={parts.host} port={parts.port} user=monitor dbname={parts.database} password='open sesame'"
    service = serve(model, "--clock", "event", BAMSTUDIO_STORE=keywords)
    service.post("/events", event("Open", "a"))
    assert run_sql(url, "SELECT count(*) FROM bam_inputs") == [(1,)]
    said = service.log.read_text()
    for wrong in (
        "Host=db;Password=sesame",
        "host=db;password=sesame",
        "password=open sesame",
        "postgres:/me:sesame@db/x",
    ):
        said += refusal("serve", model, "--port", 0, "--store", wrong)
    assert "sesame" not in said + str(list(tmp_path.iterdir()))
