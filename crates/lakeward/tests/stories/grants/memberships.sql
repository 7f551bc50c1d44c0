CREATE USER ann;
CREATE USER bo;
CREATE GROUP analysts WITH USER ann;
CREATE GROUP staff WITH USER bo GROUP analysts;
CREATE GROUP firm WITH GROUP staff;
-- A user's groups, with the groups in between.
SHOW MEMBERSHIPS OF ann;
-- A group's groups, and then its members. Anyone may ask.
SET SESSION AUTHORIZATION bo;
SHOW MEMBERSHIPS OF staff;
SHOW MEMBERSHIPS OF staf;
--! PRINCIPAL_DOES_NOT_EXIST
