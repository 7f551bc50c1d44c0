"""The `lakeward` fixture for pytest."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from databricks.sdk import errors
from databricks.sql.exc import ServerOperationError
from pyspark.errors import AnalysisException

from lakeward import Column, Lakeward, LakewardError, NotEmulated, PermissionDenied, SqlError

INVOICES = "SELECT * FROM bookshop.sales.invoices"


@pytest.mark.parametrize("attempt", [1, 2])
def test_each_test_has_a_metastore_of_its_own(lakeward, attempt):
    lakeward.sql("CREATE CATALOG once")
    assert ("once",) in lakeward.sql("SHOW CATALOGS")


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        2**40,
        1.5,
        float("inf"),
        Decimal("-0.050"),
        Decimal("-1234567890123456789012345678.0123456789"),
        "it's ${x} \\ \N{SNOWMAN}",
        b"\x00\xff",
        date(2026, 1, 4),
        datetime(2026, 1, 4, 10, 0, 0, 123, tzinfo=UTC),
        [1, None],
        {1: ["a"]},
    ],
)
def test_values_go_in_and_come_out_unchanged(lakeward, value):
    assert lakeward.sql("SELECT :value", {"value": value}) == lakeward.sql("SELECT ?", [value]) == [(value,)]


def test_a_result_has_columns(lakeward):
    result = lakeward.sql("SELECT 1.5 AS price, named_struct('at', TIMESTAMP_NTZ '2026-01-04 10:00:00') AS sale")
    assert result.columns[0] == Column("price", "DECIMAL(2,1)")
    assert result.dicts() == [{"price": Decimal("1.5"), "sale": {"at": datetime(2026, 1, 4, 10)}}]


@pytest.mark.lakeward("--demo")
def test_errors_are_typed(lakeward):
    fay = lakeward.as_user("fay@example.com")
    with pytest.raises(PermissionDenied, match="hint: GRANT USE SCHEMA") as refusal:
        fay.sql(INVOICES)
    assert (refusal.value.error_class, refusal.value.sqlstate) == ("INSUFFICIENT_PERMISSIONS", "42501")
    with pytest.raises(PermissionDenied):
        fay.sql("SET SESSION AUTHORIZATION `admin@example.com`")
    with pytest.raises(NotEmulated):
        lakeward.sql("SELECT :value", {"value": object()})
    with pytest.raises(SqlError, match="nobody"):
        lakeward.as_user("nobody")


@pytest.mark.lakeward("--demo")
def test_a_failed_assertion_gives_the_reason(lakeward):
    lakeward.assert_cannot("fay@example.com", "SELECT, MODIFY", "TABLE bookshop.sales.invoices")
    with pytest.raises(AssertionError, match="does not have USE SCHEMA"):
        lakeward.assert_can("fay@example.com", "SELECT", "TABLE bookshop.sales.invoices")
    lakeward.sql("GRANT USE SCHEMA ON SCHEMA bookshop.sales TO finance")
    lakeward.assert_can("fay@example.com", "SELECT", "TABLE bookshop.sales.invoices")
    with pytest.raises(AssertionError, match="grant of SELECT on TABLE bookshop.sales.invoices to finance"):
        lakeward.assert_cannot("fay@example.com", "SELECT", "SCHEMA bookshop.sales")
    # A misspelt name must not pass for a lack of access.
    with pytest.raises(SqlError, match="NOT_FOUND"):
        lakeward.assert_cannot("fay@example.com", "SELECT", "TABLE bookshop.sales.invoice")


@pytest.mark.lakeward("--demo")
def test_each_client_acts_as_its_user(lakeward):
    fay = lakeward.as_user("fay@example.com")
    workspace, cursor, spark = fay.workspace_client(), fay.connect().cursor(), fay.spark()
    with pytest.raises(errors.PermissionDenied):
        workspace.catalogs.create("mine")
    with pytest.raises(ServerOperationError, match="USE SCHEMA"):
        cursor.execute(INVOICES)
    with pytest.raises(AnalysisException, match="USE SCHEMA"):
        spark.sql(INVOICES).count()
    lakeward.sql("GRANT USE SCHEMA ON SCHEMA bookshop.sales TO finance")
    assert len(cursor.execute(INVOICES).fetchall()) == spark.sql(INVOICES).count() == len(fay.sql(INVOICES)) > 0
    assert "finance" in [group.display_name for group in lakeward.account_client().groups.list()]
    lakeward.sql("DROP USER `fay@example.com`")
    with pytest.raises(errors.Unauthenticated):
        workspace.current_user.me()


def test_a_set_up_that_fails_says_why_and_a_closed_metastore_is_refused():
    with pytest.raises(LakewardError, match="TABLE_OR_VIEW_NOT_FOUND"):
        Lakeward("-c", "SELECT * FROM absent")
    with Lakeward() as program:
        with program.metastore() as closed:
            pass
        with pytest.raises(SqlError, match="closed"):
            closed.sql("SELECT 1")


def test_the_example_in_the_docs_passes(pytester):
    page = (Path(__file__).parents[2] / "docs/reference/pytest.md").read_text()
    for name, text in re.findall(r"```\w+\n(?:#|--) ([\w/]+\.\w+)\n(.*?)```", page, re.DOTALL):
        (pytester.path / name).parent.mkdir(exist_ok=True)
        (pytester.path / name).write_text(text)
    pytester.runpytest_subprocess().assert_outcomes(passed=3)
