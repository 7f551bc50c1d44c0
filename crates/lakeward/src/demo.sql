-- The bookshop of `--demo`: five teams, a few tables, and one permission mistake to find.

CREATE USER `ann@example.com`;
CREATE USER `fay@example.com`;
CREATE USER `sam@example.com`;
CREATE GROUP `data-eng` WITH USER `admin@example.com`;
CREATE GROUP `analytics-admin` WITH USER `admin@example.com`;
CREATE GROUP finance WITH USER `fay@example.com`;
CREATE GROUP support WITH USER `sam@example.com`;
CREATE GROUP marketing WITH USER `ann@example.com`;

CREATE STORAGE CREDENTIAL bookshop_role;
CREATE EXTERNAL LOCATION bookshop_lake URL 's3://bookshop-lake' WITH (STORAGE CREDENTIAL bookshop_role);
CREATE EXTERNAL LOCATION partner URL 's3://partner-bucket' WITH (STORAGE CREDENTIAL bookshop_role);

CREATE CATALOG bookshop COMMENT 'A small online bookshop';
CREATE SCHEMA bookshop.raw COMMENT 'As loaded from the web shop';
CREATE SCHEMA bookshop.sales COMMENT 'For the business teams';

CREATE TABLE bookshop.raw.customers (customer_id INT, full_name STRING, email STRING, country_code STRING)
  COMMENT 'Everyone with an account';
CREATE TABLE bookshop.raw.orders (order_id INT, customer_id INT, ordered_at DATE, status STRING, amount DECIMAL(8,2))
  COMMENT 'One row an order';
INSERT INTO bookshop.raw.customers VALUES
  (1, 'Ada', 'ada@example.com', 'GB'), (2, 'Bo', 'bo@example.com', 'US'),
  (3, 'Cy', 'cy@example.com', 'GB'), (4, 'Di', 'di@example.com', 'FR');
INSERT INTO bookshop.raw.orders VALUES
  (1001, 1, '2026-01-04', 'completed', 25.50), (1002, 2, '2026-01-05', 'completed', 12.00),
  (1003, 1, '2026-01-07', 'returned', 40.00);

-- An export whose table is gone, and whose data is still at its path.
CREATE TABLE bookshop.raw.exported LOCATION 's3://partner-bucket/exports/orders' AS SELECT * FROM bookshop.raw.orders;
DROP TABLE bookshop.raw.exported;

-- These are made by queries, so they have lineage.
CREATE TABLE bookshop.sales.invoices COMMENT 'What was billed' AS
  SELECT order_id + 8000 AS invoice_id, order_id, amount AS total, status = 'completed' AS paid FROM bookshop.raw.orders;
CREATE TABLE bookshop.sales.subscribers COMMENT 'Readers of the newsletter' AS
  SELECT full_name AS name, email, country_code FROM bookshop.raw.customers;
CREATE VIEW bookshop.sales.revenue COMMENT 'Paid invoices in total' AS
  SELECT sum(total) AS revenue FROM bookshop.sales.invoices WHERE paid;
CREATE VIEW bookshop.sales.revenue_old COMMENT 'Counts returned orders too' AS
  SELECT sum(total) AS revenue FROM bookshop.sales.invoices;

CREATE GOVERNED TAG personal DESCRIPTION 'What a column says about a person' VALUES ('name', 'email');
ALTER SCHEMA bookshop.raw SET TAGS ('layer' = 'bronze');
ALTER TABLE bookshop.raw.customers ALTER COLUMN email SET TAGS ('pii' = 'email');
ALTER TABLE bookshop.sales.subscribers ALTER COLUMN email SET TAGS ('pii' = 'email');
ALTER TABLE bookshop.sales.subscribers ALTER COLUMN name SET TAGS ('personal' = 'name');
ALTER TABLE bookshop.sales.invoices SET TAGS ('system.certification_status' = 'certified');
ALTER VIEW bookshop.sales.revenue SET TAGS ('system.certification_status' = 'certified');
ALTER VIEW bookshop.sales.revenue_old SET TAGS ('system.certification_status' = 'deprecated');

-- Only support sees addresses, and marketing sees only its own country.
CREATE FUNCTION main.default.current_user_country() RETURN 'GB';
CREATE FUNCTION bookshop.sales.hide_email(email STRING)
  RETURN if(is_account_group_member('support'), email, regexp_replace(email, '^[^@]+', '***'));
CREATE FUNCTION bookshop.sales.own_country(country STRING)
  RETURN NOT is_account_group_member('marketing') OR country = main.default.current_user_country();
ALTER TABLE bookshop.sales.subscribers ALTER COLUMN email SET MASK bookshop.sales.hide_email;
ALTER TABLE bookshop.sales.subscribers SET ROW FILTER bookshop.sales.own_country ON (country_code);

-- A policy follows a tag, wherever in the schema it is set.
CREATE FUNCTION bookshop.sales.initial(name STRING) RETURN left(name, 1) || '.';
CREATE POLICY initials_only ON SCHEMA bookshop.sales COLUMN MASK bookshop.sales.initial
  TO `account users` EXCEPT support, `data-eng`
  FOR TABLES MATCH COLUMNS has_tag_value('personal', 'name') AS name ON COLUMN name;

GRANT USE CATALOG ON CATALOG bookshop TO `account users`;
GRANT USE SCHEMA, SELECT ON SCHEMA bookshop.raw TO support;
GRANT USE SCHEMA ON SCHEMA bookshop.sales TO support;
GRANT USE SCHEMA ON SCHEMA bookshop.sales TO marketing;
GRANT SELECT ON TABLE bookshop.sales.subscribers TO support;
GRANT SELECT ON TABLE bookshop.sales.subscribers TO marketing;

-- The mistake: without USE SCHEMA on bookshop.sales, this grant does nothing.
GRANT SELECT ON TABLE bookshop.sales.invoices TO finance;

ALTER CATALOG bookshop OWNER TO `data-eng`;

-- The bookshop's own imprint. Everyone may browse it and finance may read it, so the others have to ask.
CREATE CATALOG press COMMENT 'The books that the shop publishes itself';
CREATE SCHEMA press.royalties COMMENT 'What the authors have earned';
CREATE GOVERNED TAG domain DESCRIPTION 'The part of the business that looks after the data' VALUES ('authors', 'finance');

-- Nobody has tagged the personal data in this table yet.
CREATE TABLE press.royalties.authors (
  author_id INT COMMENT 'The number of the contract', pen_name STRING COMMENT 'The name on the cover',
  contact STRING, phone STRING, account STRING, rate DECIMAL(3,2) COMMENT 'The share of each sale')
  COMMENT 'Everyone with a **publishing contract**.\n\n- Loaded every night from the contracts system\n- `rate` is a fraction: 0.10 is ten percent';
INSERT INTO press.royalties.authors VALUES
  (1, 'E. Marsh', 'marsh@example.com', '+44 20 7946 0001', 'GB82 WEST 1234 5698 7654 32', 0.10),
  (2, 'J. Okafor', 'okafor@example.com', '+44 20 7946 0002', 'DE89 3704 0044 0532 0130 00', 0.12);
CREATE TABLE press.royalties.books (title STRING COMMENT 'As printed', author_id INT, takings DECIMAL(8,2))
  COMMENT 'Each title, with what it has sold for';
INSERT INTO press.royalties.books VALUES ('Low Tide', 1, 1800.00), ('Salt Roads', 2, 4200.00), ('The Weir', 1, 950.00);
UPDATE press.royalties.books SET takings = 2100.00 WHERE title = 'Low Tide';
CREATE TABLE press.royalties.payouts COMMENT 'What is owed for each title' AS
  SELECT pen_name, title, takings * rate AS owed FROM press.royalties.authors JOIN press.royalties.books USING (author_id);
CREATE VIEW press.royalties.totals COMMENT 'What is owed to each author' AS
  SELECT pen_name, sum(owed) AS owed FROM press.royalties.payouts GROUP BY pen_name;
ALTER TABLE press.royalties.authors SET TAGS ('domain' = 'authors');
ALTER TABLE press.royalties.payouts SET TAGS ('domain' = 'finance', 'system.certification_status' = 'certified');

CREATE EXTERNAL METADATA contracts_system COMMENT 'Where contracts are signed';
CREATE EXTERNAL METADATA royalty_dashboard COMMENT 'The monthly report to the board';
CREATE EXTERNAL LINEAGE FROM EXTERNAL METADATA contracts_system TO TABLE press.royalties.authors;
CREATE EXTERNAL LINEAGE FROM TABLE press.royalties.totals TO EXTERNAL METADATA royalty_dashboard;

CREATE SHARE title_sales COMMENT 'Sales by title, for the printer';
CREATE RECIPIENT print_shop COMMENT 'Prints and delivers the books';
ALTER SHARE title_sales ADD TABLE press.royalties.books;
GRANT SELECT ON SHARE title_sales TO RECIPIENT print_shop;

GRANT BROWSE ON CATALOG press TO `account users`;
GRANT USE CATALOG ON CATALOG press TO finance;
GRANT USE SCHEMA, SELECT ON SCHEMA press.royalties TO finance;
ALTER CATALOG press OWNER TO `data-eng`;

SET SESSION AUTHORIZATION `ann@example.com`;
REQUEST SELECT ON TABLE press.royalties.books COMMENT 'To choose the titles for the spring newsletter';
RESET SESSION AUTHORIZATION;
