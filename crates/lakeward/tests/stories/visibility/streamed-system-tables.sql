-- System tables are generated as a query reads them. That must not change any answer.
CREATE TABLE main.default.t (a INT, b STRING);
CREATE TABLE main.default.keys (name STRING, number STRING);
INSERT INTO main.default.keys VALUES ('t', '1'), ('other', 'x');

-- A row that LIMIT discards is not computed.
SELECT 1 / (ordinal_position - 1) AS x FROM main.information_schema.columns WHERE table_name = 'keys' LIMIT 1;
SELECT 1 / ordinal_position AS x FROM main.information_schema.columns LIMIT 0;

-- Nor is a row that a filter above a join removes.
SELECT DISTINCT k.n FROM (SELECT name, CAST(number AS INT) AS n FROM main.default.keys) k
  JOIN system.lakeward.column_access c ON c.table_name = k.name WHERE k.name = 't';

-- A join whose condition is in WHERE.
SELECT DISTINCT c.column_name FROM main.default.keys k, system.lakeward.column_access c WHERE c.table_name = k.name ORDER BY 1;

-- A recursive CTE reads the table in each round.
WITH RECURSIVE r(n) AS (
  SELECT 0 UNION ALL
  SELECT n + 1 FROM r JOIN main.information_schema.columns c ON c.ordinal_position = n AND c.table_name = 't'
) SELECT * FROM r ORDER BY n;
