"""`lakeward import --host`, against Lakeward's own server."""

import http.server
import json
import os
import re
import threading
from contextlib import contextmanager

import pytest
from support import Server, output, run

MORE = """
CREATE SERVICE PRINCIPAL `11111111-1111-1111-1111-111111111111` DISPLAY NAME 'deployer';
CREATE USER `gone@example.com`; ALTER USER `gone@example.com` DEACTIVATE;
CREATE GROUP outer_team; CREATE GROUP inner_team WITH USER `gone@example.com`;
ALTER GROUP outer_team ADD GROUP inner_team;
CREATE WORKSPACE GROUP local WITH USER `fay@example.com`; ALTER GROUP admins ADD USER `fay@example.com`;
CREATE GOVERNED TAG level VALUES ('high', 'low'); GRANT ASSIGN ON GOVERNED TAG level TO outer_team;
GRANT CREATE ON ALL GOVERNED TAGS TO outer_team;
CREATE CATALOG `lab-1`; CREATE SCHEMA `lab-1`.s; CREATE TABLE `lab-1`.s.t (id INT, note STRING COMMENT 'null');
SET TAG ON COLUMN `lab-1`.s.t.note level = high;
CREATE FUNCTION `lab-1`.s.fixed(value STRING, shown STRING) RETURN shown;
CREATE POLICY hide ON CATALOG `lab-1` COLUMN MASK `lab-1`.s.fixed TO outer_team EXCEPT `fay@example.com` FOR TABLES
  MATCH COLUMNS has_tag_value('level', 'high') AS c ON COLUMN c USING COLUMNS (NULL);
CREATE TABLE main.default.shared (a INT); CREATE SHARE out; CREATE RECIPIENT partner;
ALTER SHARE out ADD TABLE main.default.shared WITHOUT HISTORY; GRANT SELECT ON SHARE out TO RECIPIENT partner;
GRANT USE CATALOG, USE SCHEMA, SELECT ON CATALOG `lab-1` TO outer_team;
ALTER CATALOG `lab-1` BIND WORKSPACE default; ALTER CATALOG `lab-1` BIND WORKSPACE `77` READ ONLY;
ALTER CATALOG `lab-1` SET ISOLATED;
CREATE STORAGE CREDENTIAL archive; CREATE SERVICE CREDENTIAL mail;
CREATE EXTERNAL LOCATION archive URL 's3://archive' WITH (STORAGE CREDENTIAL archive);
ALTER EXTERNAL LOCATION archive SET READ ONLY;
GRANT READ FILES, WRITE FILES ON EXTERNAL LOCATION archive TO outer_team;
GRANT ACCESS ON SERVICE CREDENTIAL mail TO outer_team;
CREATE CONNECTION pg TYPE postgresql OPTIONS (host 'db');
CREATE FOREIGN CATALOG remote USING CONNECTION pg OPTIONS (database 'sales');
"""


def imported(server, *arguments, host=None, **variables):
    variables = variables or {"DATABRICKS_TOKEN": server.token}
    return run("import", "--host", host or server.url, *arguments, env=os.environ | variables)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with Server("--data", folder, "--demo", "-c", MORE) as server:
        server.folder = folder
        yield server


def test_the_import_equals_its_source_and_only_reads(source, tmp_path):
    before = output("dump", "--no-data", "--data", source.folder)
    ran = imported(source)
    assert ran.returncode == 0, ran.stderr
    assert "mismatch" not in ran.stderr and "Lakeward computes the same" in ran.stderr
    (tmp_path / "source.sql").write_text(before)
    (tmp_path / "import.sql").write_text(ran.stdout)
    changes = output("diff", "--format", "csv", "--before", "source.sql", "--after", "import.sql", cwd=tmp_path)
    # Lineage is a gap, so the demo's copy of a personal column is not known to be one. So is its external metadata.
    assert re.findall("^gap: (.*)", ran.stderr, re.MULTILINE) == [
        "Lineage is not imported, so no column is known to be a copy of another",
        "Objects of a kind that is not imported",
    ]
    of_gaps = ["as a copy in", "column_lineage", ",EXTERNAL METADATA,", ",GAP,external metadata"]
    assert [row for row in changes.splitlines()[1:] if not any(words in row for words in of_gaps)] == []
    assert output("dump", "--no-data", "--data", source.folder) == before


def test_what_could_not_be_read_is_a_gap(source):
    ran = imported(source, DATABRICKS_TOKEN=source.token_for("fay@example.com"))
    assert ran.returncode == 0, ran.stderr
    assert "not read as a metastore admin" in ran.stderr and "refused to show" in ran.stderr
    setup = "CREATE CATALOG far; ALTER CATALOG far BIND WORKSPACE `9`; ALTER CATALOG far SET ISOLATED; CREATE MODEL m"
    setup += "; GRANT SELECT ON ANY FILE TO users; CREATE TABLE t (a INT); CREATE TABLE c SHALLOW CLONE t"
    setup += "; CREATE USER `left@example.com`; ALTER TABLE t OWNER TO `left@example.com`; DROP USER `left@example.com`"
    with Server("-c", setup) as server:
        ran = imported(server)
    assert "not bound to, so their contents and grants could not be read\n  catalog far" in ran.stderr
    assert "ordinary tables\n  main.default.c" in ran.stderr and "to exist\n  `left@example.com`" in ran.stderr
    assert "model main.default.m" in ran.stderr and "the tables and grants of hive_metastore" in ran.stderr


def test_a_profile_with_oauth_over_tls(source, tmp_path):
    client = "11111111-1111-1111-1111-111111111111"
    secret = source.sql(f"CREATE OAUTH SECRET FOR `{client}`")[0][1]
    settings = tmp_path / "databrickscfg"
    text = f"; Saved on Windows\n[DEFAULT]\nhost = other\n\n[ci]\nHost = https://{source.address}/?o=1\n"
    text += f"client_id={client}\nclient_secret = {secret}\n"
    settings.write_text(text, encoding="utf-8-sig", newline="\r\n")
    variables = os.environ | {"DATABRICKS_CONFIG_FILE": str(settings), "SSL_CERT_FILE": source.certificate}
    ran = run("import", "--profile", "ci", env=variables)
    assert (ran.returncode, client in ran.stderr, secret in ran.stdout + ran.stderr) == (0, True, False), ran.stderr
    del variables["SSL_CERT_FILE"]
    assert "certificate" in run("import", "--profile", "ci", env=variables).stderr
    assert "and not for" in run("import", "--profile", "ci", "--host", "http://localhost:1", env=variables).stderr


@pytest.mark.parametrize(
    ("host", "variables", "message"),
    [
        ("http://workspace.invalid", {"DATABRICKS_TOKEN": "hunter2"}, "must start with https://"),
        ("https://user:hunter2@localhost", {"DATABRICKS_TOKEN": "hunter2"}, "must be a URL"),
        (None, {"DATABRICKS_TOKEN": "hunter2", "DATABRICKS_HOST": "http://localhost:1"}, "nothing says how to sign in"),
        (None, {"DATABRICKS_TOKEN": "hunter2"}, "status 401: Invalid access token"),
        (None, {"DATABRICKS_CLIENT_ID": "a", "DATABRICKS_CLIENT_SECRET": "hunter2"}, "Client authentication failed"),
    ],
)
def test_a_secret_goes_only_to_its_host_and_is_never_printed(source, host, variables, message):
    ran = imported(source, host=host, **variables)
    assert (ran.returncode, ran.stdout, message in ran.stderr, "hunter2" in ran.stderr) == (2, "", True, False), (
        ran.stderr
    )


@contextmanager
def in_front_of(server, answer):
    """A proxy for a server. `answer` gets each request, and a function that passes it on."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            reply = answer(self.path, body, lambda path, body: server.request(self.command, path, body))
            if reply is None:
                return
            status, headers, body = reply if isinstance(reply, tuple) else (reply.status, {}, reply.body)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body), "Connection": "close"}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_a_busy_workspace_with_small_pages_gives_the_same_import(source):
    count = 0

    def answer(path, body, forward):
        nonlocal count
        count += 1
        if count % 5 == 0:
            return None if count == 10 else (429 if count % 2 else 503, {"Retry-After": "0"}, b"{}")
        path = path.replace("max_results=0", "max_results=1").replace("count=100", "count=2")
        return forward(path, body and body | {"byte_limit": 30_000})

    with in_front_of(source, answer) as url:
        ran = imported(source, host=url)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout == imported(source).stdout
    assert count > 150


@pytest.mark.parametrize("status", [302, 503])
def test_a_workspace_that_never_answers_ends_the_import(source, status):
    paths = []

    def answer(path, *_):
        paths.append(path)
        return (
            status,
            {"Retry-After": "0", "Location": "/elsewhere"},
            json.dumps({"message": f"bad {source.token}"}).encode(),
        )

    with in_front_of(source, answer) as url:
        ran = imported(source, host=url)
    assert (ran.returncode, ran.stdout, "bad [REDACTED]" in ran.stderr) == (2, "", True), ran.stderr
    assert paths == ["/api/2.0/sql/warehouses"] * (7 if status == 503 else 1)
