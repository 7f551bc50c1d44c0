"""`check` and `diff` on Python."""

import json

import pytest

JOB = """
    import json
    from teams import READERS

    AUDITORS = ["interns"]
    NOTE = "starting"
    print(NOTE)
    for team in READERS + json.load(open("extra.json")):
        try:
            spark.sql(f"GRANT SELECT ON TABLE shop.sales.orders TO {team}")
        except Exception as error:
            print("failed", error)
    """


def changes(folder, *options):
    shown = folder.run("diff", "--base", "main", "--python", "--format", "json", *options).stdout
    return [row for row in json.loads(shown)["rows"] if row[1] != "ann@example.com"]


def findings(folder, *options, status=1):
    shown = folder.run("check", "--python", "--format", "json", "job.py", *options, status=status).stdout
    return [(found["rule"], found["line"]) for found in map(json.loads, shown.splitlines()) if found["level"] != "note"]


@pytest.fixture
def project(folder):
    folder.write("job.py", JOB)
    folder.write("teams.py", "READERS = []  # for spark\n\ndef unused():\n    spark.sql('SELECT 1')\n")
    folder.write("extra.json", '["`admin@example.com`"]')
    return folder


@pytest.mark.parametrize(
    "edit",
    [
        ("teams.py", "[]", "['analysts']"),
        ("extra.json", "]", ', "analysts"]'),
        ("job.py", "in READERS", "in ['analysts']"),
    ],
)
def test_each_side_runs_with_its_own_modules_and_files(project, edit):
    project.commit()
    project.edit(*edit)
    (row,) = changes(project)
    assert row[:5] == ["gained", "analysts", "SELECT", "TABLE", "shop.sales.orders"] and "(job.py:9)" in row[5]


def test_an_edit_that_changes_no_statement_is_no_change(project):
    project.commit()
    project.edit("job.py", "starting", "beginning")
    project.edit("job.py", '"failed"', '"refused"')
    project.edit("job.py", "import json", "# A comment\nimport json")
    project.edit("teams.py", "SELECT 1", "SELECT 2")
    assert changes(project) == []


UNREACHED = {
    "a list of statements": "plan = []\nfor t in spark.sql('SHOW VIEWS').collect():\n"
    "    plan.append(f'GRANT MODIFY ON {t[1]} TO {AUDITORS[0]}')\nfor text in plan:\n    spark.sql(text)",
    "a dry run": "plan = []\ndef allow(team):\n    plan.append(f'GRANT MODIFY ON CATALOG shop TO {team}')\n"
    "allow(AUDITORS[0])\nrun = print if NOTE else spark.sql\nrun(plan[0])",
    "one line": "if NOTE == 'prod': spark.sql(f'GRANT MODIFY ON CATALOG shop TO {AUDITORS[0]}')",
    "a choice by widget": "env = dbutils.widgets.getArgument('env', 'dev')\n"
    "spark.sql({'dev': 'SELECT 1', 'prod': f'GRANT MODIFY ON CATALOG shop TO {AUDITORS[0]}'}[env])",
    "a branch": "if NOTE == 'prod':\n    spark.sql(f'GRANT MODIFY ON CATALOG shop TO {AUDITORS[0]}')",
    "an empty loop": "for t in spark.sql('SHOW VIEWS IN shop.sales').collect():\n"
    "    spark.sql(f'GRANT MODIFY ON {t.viewName} TO {AUDITORS[0]}')",
    "a comprehension": "[spark.sql(f'GRANT MODIFY ON {t} TO {AUDITORS[0]}') for t in []]",
    "a function": "def give(team):\n    spark.sql(f'GRANT MODIFY ON CATALOG shop TO {team}')\n"
    "list(map(give, AUDITORS[:0]))",
    "an exception": "1 / 0\nspark.sql(f'GRANT MODIFY ON CATALOG shop TO {AUDITORS[0]}')",
    "an exit": "dbutils.notebook.exit('')\nspark.sql(f'GRANT MODIFY ON CATALOG shop TO {AUDITORS[0]}')",
    "a caught error": "try:\n    spark.sql(f'GRANT MODIFY ON CATALOG absent TO {AUDITORS[0]}')\n"
    "except Exception:\n    pass",
}


@pytest.mark.parametrize("edit", [("MODIFY", "MANAGE"), ('["interns"]', '["analysts"]')])
@pytest.mark.parametrize("reason", UNREACHED)
def test_an_edit_to_what_did_not_run_or_to_its_values_is_a_change(project, reason, edit):
    project.edit("job.py", 'print("failed", error)\n', 'print("failed", error)\n' + UNREACHED[reason])
    project.commit()
    project.edit("job.py", *edit)
    assert {row[0] for row in changes(project)} == {"changed"}


def test_a_file_that_a_failed_notebook_never_came_to_read_still_counts(project):
    project.edit("job.py", "import json", "import json\n1 / 0")
    project.write("teams.py", "from more import READERS  # for spark")
    project.write("more.py", "READERS = []  # for spark")
    project.commit()
    assert changes(project) == []
    project.edit("more.py", "[]", "['analysts']")
    assert {row[0] for row in changes(project)} == {"changed"}


@pytest.mark.parametrize("last_cell", ["%sql\nGRANT SELECT ON CATALOG shop TO interns", "give('interns')"])
def test_the_cells_after_an_exit_and_their_values_are_compared(folder, last_cell):
    folder.notebook("job.py", "dbutils.notebook.exit('not today')", last_cell)
    folder.commit()
    folder.edit("job.py", "interns", "analysts")
    assert {row[0] for row in changes(folder)} == {"changed"}


@pytest.mark.parametrize(
    ("use", "file"),
    [
        ("dbutils.notebook.run('./lib/child', 60)", "lib/child.sql"),
        ("apply(open(f'conf/{NOTE}.json'))", "conf/prod.json"),
        ("apply(glob('rules/*.yaml'))", "rules/sales.yaml"),
    ],
)
def test_a_file_that_only_a_branch_for_another_environment_uses_is_compared(folder, use, file):
    folder.write("job.py", f"NOTE = 'dev'\nif NOTE == 'prod':\n    {use}\n")
    folder.write(file, "interns")
    folder.commit()
    assert changes(folder, "job.py") == []
    folder.edit(file, "interns", "analysts")
    assert {row[0] for row in changes(folder, "job.py")} == {"changed"}


def test_a_removed_safeguard_is_a_change_and_its_message_is_not(project):
    safeguard = "if NOTE == 'prod':\n    raise ValueError('not there')\n"
    project.edit("job.py", "print(NOTE)\n", safeguard)
    project.commit()
    project.edit("job.py", "not there", "only in dev")
    assert changes(project) == []
    project.edit("job.py", safeguard.replace("not there", "only in dev"), "")
    assert {row[0] for row in changes(project)} == {"changed"}


def test_a_plain_grant_or_a_log_file_beside_a_doubt_adds_no_changed_row(folder):
    folder.write(
        "job.py", "import time\nopen('log.txt', 'w').write(str(time.time()))\nspark.sql('SHOW VIEWS').first()\n"
    )
    folder.commit()
    folder.edit("job.py", "first()\n", "first()\nspark.sql('GRANT SELECT ON TABLE shop.sales.orders TO interns')\n")
    assert [row[0] for row in changes(folder)] == ["gained"]


def test_a_script_that_only_calls_a_library_is_found_in_a_folder(folder):
    folder.write(
        "lib.py", "from databricks.sdk.runtime import *\ndef go(to):\n    sql(f'GRANT BROWSE ON CATALOG shop TO {to}')"
    )
    folder.write("job.py", "from lib import go\ngo('interns')")
    folder.commit()
    folder.edit("job.py", "interns", "analysts")
    assert ["gained", "analysts"] in [row[:2] for row in changes(folder)]


def test_a_comment_allows_a_gain_once(project):
    project.commit()
    project.edit("teams.py", "[]", "['analysts']")
    project.edit("job.py", "        spark.sql(", "        # lakeward: allow gain (ticket 7)\n        spark.sql(")
    assert [row[0] for row in changes(project, "--fail-on", "gain")] == ["accepted"]
    project.commit()
    project.edit("teams.py", "['analysts']", "['analysts', 'interns']")
    assert "accepted" not in [row[0] for row in changes(project)] != []


def test_what_the_sdk_grants_on_assumed_objects_is_compared(folder):
    folder.write(
        "job.py",
        """
        from databricks.sdk import WorkspaceClient
        from databricks.sdk.service.catalog import PermissionsChange, Privilege
        change = PermissionsChange(principal="auditors", add=[Privilege.USE_CATALOG])
        WorkspaceClient().grants.update("catalog", "finance", changes=[change])
        """,
    )
    folder.commit()
    folder.edit("job.py", "auditors", "sellers")
    rows = {tuple(row[:2]) for row in changes(folder, "--assume-missing")}
    assert rows == {("gained", "sellers"), ("leftover", "auditors")}


def test_service_principals_that_the_sdk_creates_are_the_same_on_both_sides(folder):
    create = "WorkspaceClient().service_principals.create(display_name='loader')\n"
    folder.write("job.py", "from databricks.sdk import WorkspaceClient\n" + create * 2)
    folder.commit()
    ran = folder.run("diff", "--base", "main", "--python")
    assert (ran.stdout, ran.stderr) == ("No change in access.\n", "")


def test_a_swallowed_refusal_is_a_finding_unless_a_comment_expects_it(project):
    assert findings(project, status=0) == []
    assert findings(project, "--as", "ann@example.com") == [("caught-error", 9)]
    project.edit("job.py", '{team}")', '{team}")  # lakeward: allow caught-error')
    assert findings(project, "--as", "ann@example.com", status=0) == []


def test_a_swallowed_refusal_of_the_sdk_is_a_finding_and_a_question_is_not(folder):
    folder.write(
        "job.py",
        """
        from contextlib import suppress
        from databricks.sdk import WorkspaceClient
        spark.catalog.tableExists("shop.sales.absent")
        with suppress(Exception):
            WorkspaceClient().catalogs.get("absent")
        with suppress(Exception):
            WorkspaceClient().catalogs.create("mine")
        """,
    )
    assert findings(folder, "--as", "ann@example.com") == [("caught-error", 7)]


def test_findings_point_at_the_python_line(folder):
    folder.notebook("job.py", "x = 1\nspark.sql('GRANT ALL PRIVILEGES ON CATALOG shop TO `account users`')", "1 / 0")
    assert findings(folder) == [("broad-grant", 3), ("failed-statement", 7)]


def test_a_comment_at_the_line_of_a_doubt_accepts_its_row(folder):
    folder.write("job.py", "for view in spark.sql('SHOW VIEWS').collect():\n    spark.sql(f'DROP VIEW {view[1]}')\n")
    folder.commit()
    folder.edit("job.py", "DROP VIEW", "DROP VIEW IF EXISTS")
    folder.edit("job.py", "    spark.sql(f", "    # lakeward: allow gain (it only drops)\n    spark.sql(f")
    assert [row[0] for row in changes(folder, "--fail-on", "gain")] == ["accepted"]


def test_needs_finds_the_grants_of_python_even_where_it_catches_the_refusal(folder):
    job = """
        from databricks.sdk import WorkspaceClient

        try:
            print(spark.table("shop.sales.orders").count())
        except Exception:
            print("no orders")
        WorkspaceClient().volumes.read("shop.sales.files")
        """
    folder.write("job.py", job)
    lines = folder.run("needs", "job.py", "--python", "--as", "ann@example.com").stdout.splitlines()
    assert [line for line in lines[1:] if line] == [
        "-- job.py:4",
        "GRANT SELECT ON TABLE shop.sales.orders TO `ann@example.com`;",
        "-- job.py:7",
        "GRANT READ VOLUME ON VOLUME shop.sales.files TO `ann@example.com`;",
    ]
    assert "-- Warning: job.py:1: a python cell was not run" in folder.run("needs", "job.py", "--as", "interns").stdout
