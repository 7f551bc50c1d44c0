"""The settings that the server prints, and the examples in its manual, work when they are pasted."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from databricks import sql
from support import LAKEWARD, ROOT, Server

DBT = os.environ.get("DBT", str(ROOT / "target/python/dbt/bin/dbt"))


@pytest.fixture
def printed():
    """The text under each heading of the greeting."""
    setup = "CREATE USER `ann@example.com`; CREATE GROUP readers WITH USER `ann@example.com`"
    with subprocess.Popen(
        [LAKEWARD, "serve", "--port", "0", "--quiet", "-c", setup], stdout=subprocess.PIPE, text=True
    ) as server:
        text = ""
        while '"principal"' not in text:
            text += server.stdout.readline() or pytest.fail(text)
        sections = (part.partition("\n") for part in text.split("\n\n"))
        yield {heading: textwrap.dedent(body) for heading, _, body in sections}
        server.terminate()
        assert server.wait() == 0


def shell(script, **options):
    ran = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_the_sdk_and_the_connector(printed):
    program = "from databricks.sdk import WorkspaceClient; print(WorkspaceClient().current_user.me().user_name)"
    assert shell(f"{printed['Databricks SDK']}\n'{sys.executable}' -c '{program}'") == "admin@example.com\n"
    with eval(printed["SQL connector"], {"sql": sql}) as connection:
        assert connection.cursor().execute("SELECT 1").fetchone()[0] == 1


def test_dbt_builds_twice_and_its_grants_and_masks_hold(printed, tmp_path):
    project = shutil.copytree(Path(__file__).parent / "dbt_project", tmp_path / "project")
    profile = printed["dbt, in profiles.yml"]
    (project / "profiles.yml").write_text(
        "library:\n  target: dev\n  outputs:\n    dev:\n" + textwrap.indent(profile, " " * 6)
    )
    export = profile.rpartition("in the shell: ")[2]
    for command in ["build", "build --vars '{month: 2}'", "docs generate"]:
        shell(f"{export}\n'{DBT}' {command}", cwd=project)
    assert json.loads((project / "target/catalog.json").read_text())["nodes"]["model.library.loans"]["columns"]

    token = json.loads(shell(printed["A token for another user"]))["token_value"]
    as_ann = re.sub(r'"lw\w+"', f'"{token}"', printed["SQL connector"])
    with eval(as_ann, {"sql": sql}) as connection, connection.cursor() as cursor:
        loans = cursor.execute("SELECT id, borrower FROM loans ORDER BY id").fetchall()
        assert [tuple(row) for row in loans] == [(1, "***"), (2, "***"), (3, "***")]
        with pytest.raises(sql.exc.ServerOperationError, match="does not have SELECT"):
            cursor.execute("SELECT * FROM raw_loans")


def test_the_examples_in_the_manual():
    page = (ROOT / "docs/reference/server.md").read_text()
    program = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    with Server("--demo") as server:
        variables = os.environ | {
            "DATABRICKS_HOST": server.url,
            "DATABRICKS_TOKEN": server.token,
            "DATABRICKS_AUTH_TYPE": "pat",
        }
        ran = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, text=True)
    assert ran.stdout.splitlines() == re.findall(r"^ *# prints: (.*)", program, re.MULTILINE) != [], ran.stderr
