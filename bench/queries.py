"""Times queries on a million rows under a mask and a row filter, beside DuckDB on a view that does the same.

Run it with `python bench/queries.py PROGRAM`, where DuckDB is installed. It prints a Markdown table.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import duckdb

ROUNDS = 9

TABLES = """
CREATE TABLE orders AS SELECT id, id % 10000 AS customer, concat('user', id % 50000, '@example.com') AS email,
  CASE id % 4 WHEN 0 THEN 'EU' WHEN 1 THEN 'US' WHEN 2 THEN 'UK' ELSE 'CH' END AS region,
  CAST(id % 9973 / 100 AS DECIMAL(12,2)) AS price, CAST(id % 7 + 1 AS INT) AS quantity FROM range(1000000) AS r(id);
CREATE TABLE customers AS SELECT id, concat('segment', id % 20) AS segment FROM range(10000) AS r(id);
"""

PROTECTIONS = """
CREATE FUNCTION hide(email STRING) RETURN if(is_account_group_member('support'), email, concat(left(email, 6), '***'));
CREATE FUNCTION in_europe(region STRING) RETURN region <> 'US' OR is_account_group_member('auditors');
ALTER TABLE orders ALTER COLUMN email SET MASK hide;
ALTER TABLE orders SET ROW FILTER in_europe ON (region);
"""

VIEW = """
ALTER TABLE orders RENAME TO stored;
CREATE VIEW orders AS SELECT * REPLACE (concat(left(email, 6), '***') AS email) FROM stored WHERE region <> 'US';
"""

QUERIES = {
    "Group by the masked column": "SELECT email, count(*) FROM orders GROUP BY email ORDER BY email",
    "Join, and group": "SELECT segment, sum(quantity) FROM orders JOIN customers ON customer = customers.id"
    " GROUP BY segment ORDER BY segment",
    "Decimal sums": "SELECT region, sum(price), sum(price * quantity) FROM orders GROUP BY region ORDER BY region",
}

Rows = list[list[str]]


def timed(run: Callable[[], Rows]) -> tuple[list[float], Rows]:
    """The sorted times of the rounds in milliseconds, and the result."""
    rows, times = run(), []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times), rows


def shown(times: list[float]) -> str:
    return f"{times[ROUNDS // 2]:.0f} ms ({times[0]:.0f} to {times[-1]:.0f})"


def main() -> None:
    command = [sys.argv[1], "--format", "json"]
    lakeward = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask_lakeward(sql: str) -> Rows:
        assert lakeward.stdin and lakeward.stdout
        print(f"{sql};", file=lakeward.stdin, flush=True)
        answer = json.loads(lakeward.stdout.readline())
        assert "error" not in answer, answer
        return [[str(value) for value in row] for row in answer.get("rows", [])]

    def ask_duckdb(threads: int, sql: str) -> Rows:
        rows = database.execute(f"SET threads = {threads}").execute(sql).fetchall()
        return [[str(value) for value in row] for row in rows]

    for statement in (TABLES + PROTECTIONS).split(";")[:-1]:
        ask_lakeward(statement)
    database = duckdb.connect().execute(TABLES + VIEW)
    print(f"| Query | Lakeward | DuckDB {duckdb.__version__}, one thread | Ratio | Two threads | Ratio |")
    print("|---|---|---|---|---|---|")
    for name, sql in QUERIES.items():
        ours, rows = timed(partial(ask_lakeward, sql))
        cells = [name, shown(ours)]
        for threads in (1, 2):
            theirs, expected = timed(partial(ask_duckdb, threads, sql))
            assert rows == expected, (rows[:3], expected[:3])
            cells += [shown(theirs), f"{ours[ROUNDS // 2] / theirs[ROUNDS // 2]:.1f}"]
        print(f"| {' | '.join(cells)} |")
    lakeward.communicate()


if __name__ == "__main__":
    main()
