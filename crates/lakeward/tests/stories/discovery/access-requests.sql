CREATE USER ann; CREATE USER bob; CREATE USER olga; CREATE GROUP team WITH USER ann;
CREATE CATALOG shop; CREATE SCHEMA shop.sales; CREATE TABLE shop.sales.orders (id INT);
CREATE TABLE shop.sales.old (id INT); CREATE VIEW shop.sales.v AS SELECT 1 AS a;
GRANT USE CATALOG ON CATALOG shop TO olga; GRANT ALL PRIVILEGES ON CATALOG shop TO `admin@example.com`;
ALTER SCHEMA shop.sales OWNER TO olga;

-- A request includes the missing usage, and what a write takes besides. Asking twice makes one request.
SET SESSION AUTHORIZATION ann;
REQUEST MODIFY ON TABLE shop.sales.orders COMMENT 'To correct orders';
REQUEST MODIFY ON TABLE shop.sales.orders;
-- She may not look into the schema, so a name that is not there, or is a view's, gets the same answer.
REQUEST MODIFY ON TABLE shop.sales.nothing;
REQUEST MODIFY ON TABLE shop.sales.v;
REQUEST ON TABLE shop.sales.old FOR team;
REQUEST FLY ON TABLE shop.sales.orders;
--! INVALID_PARAMETER_VALUE
REQUEST ON CATALOG nowhere;
--! NO_SUCH_CATALOG_EXCEPTION
REQUEST ON METASTORE;
--! INVALID_PARAMETER_VALUE
REQUEST ON CATALOG main;
APPROVE REQUEST 1;
--! PERMISSION_DENIED
DECLINE REQUEST 1;
--! PERMISSION_DENIED
WITHDRAW REQUEST 3;

-- Someone who has nothing to do with a request cannot tell that it exists.
SET SESSION AUTHORIZATION bob;
SHOW REQUESTS;
APPROVE REQUEST 1;
--! NOT_FOUND
APPROVE REQUEST 0;
--! NOT_FOUND

-- The schema's owner cannot grant on the catalog, so the request goes on waiting.
SET SESSION AUTHORIZATION olga;
APPROVE REQUEST 1 COMMENT 'Fine by me';
APPROVE REQUEST 1;
--! PERMISSION_DENIED
WITHDRAW REQUEST 1;
--! PERMISSION_DENIED
APPROVE REQUEST 2;
--! INVALID_STATE
DECLINE REQUEST 2 COMMENT 'There is no such table';
RESET SESSION AUTHORIZATION;
ASSERT ann CANNOT SELECT ON TABLE shop.sales.orders;

-- What she has been given meanwhile is not granted again.
GRANT USE CATALOG ON CATALOG shop TO team;
APPROVE REQUEST 1;
ASSERT ann CAN MODIFY ON TABLE shop.sales.orders;
SHOW GRANTS ON CATALOG shop;
APPROVE REQUEST 1;
--! INVALID_STATE

-- A new table of the same name is not the one that was asked for.
DROP TABLE shop.sales.old; CREATE TABLE shop.sales.old (salary INT);
APPROVE REQUEST 4;
--! INVALID_STATE
SHOW REQUESTS;

-- No grant to the reader mends a view whose source is gone.
CREATE VIEW shop.sales.broken AS SELECT * FROM shop.sales.old; DROP TABLE shop.sales.old;
REQUEST ON VIEW shop.sales.broken;
--! INVALID_STATE
SELECT action_name, user_identity.email FROM system.access.audit
WHERE action_name = 'updatePermissions' AND user_identity.email = 'olga';
SHOW CHANGES;
--! INVALID_STATE
