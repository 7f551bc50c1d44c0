CREATE USER ann; CREATE SCHEMA s;
-- The values of the first table are valid. Those of the second have a wrong check digit, or only look alike.
CREATE TABLE s.good AS SELECT * FROM VALUES
  ('a.b+c@example.co.uk', '+1 (415) 555-0100', '4111 1111 1111 1111', 'NL91ABNA0417164300', '2001:db8::1', '219-09-9999',
   '912-70-1234', 'AB 12 34 56 C', '943 476 5919', '529.982.247-25', '86095742719', '130 692 544')
  AS t(a, b, c, d, e, f, g, h, nhs_no, cpf, steuerId, sin);
CLASSIFY TABLE s.good;
CREATE TABLE s.alike AS SELECT * FROM VALUES
  ('a@b', '2026-01-04', '4111 1111 1111 1112', 'NL91ABNA0417164301', '1.2.3.4.5', '666-09-9999',
   '912-10-1234', 'GB 12 34 56 C', '943 476 5918', '529.982.247-26', '86095742718', '130 692 545', '12:30:45')
  AS t(a, b, c, d, e, f, g, h, nhs_no, cpf, steuerId, sin, i);
CLASSIFY TABLE s.alike;

-- Ids that pass a checksum by chance are not suggested, nor are columns that are only about personal data.
CREATE TABLE s.ids AS SELECT 4000000000000000 + id AS a, CAST(4000000000000000 + id AS STRING) AS b,
  130692000 + id AS c, id AS email_count, true AS phone, 'x' AS shipping, 'x' AS product_name FROM range(500);
CLASSIFY TABLE s.ids;

-- Free text counts with low confidence. A column that has the tag already is left out.
CREATE TABLE s.tickets (body STRING, first_name STRING, email STRING);
INSERT INTO s.tickets VALUES ('Write to me at bo@example.com, please', 'Bo', NULL), ('Thanks', 'Cy', NULL);
SET TAG ON COLUMN s.tickets.email `class.email_address`;
CLASSIFY TABLE s.tickets;

-- The sample is the user's own: masked, or missing.
CREATE FUNCTION s.hide(v STRING) RETURN '***';
ALTER TABLE s.tickets ALTER COLUMN body SET MASK s.hide;
SET SESSION AUTHORIZATION ann;
CLASSIFY SCHEMA s;
--! INSUFFICIENT_PERMISSIONS
RESET SESSION AUTHORIZATION;
GRANT USE SCHEMA ON SCHEMA s TO ann; GRANT SELECT ON s.tickets TO ann; GRANT READ METADATA ON s.good TO ann;
SET SESSION AUTHORIZATION ann;
CLASSIFY SCHEMA s;
DRAFT COMMENTS ON TABLE s.tickets;
--! PERMISSION_DENIED
