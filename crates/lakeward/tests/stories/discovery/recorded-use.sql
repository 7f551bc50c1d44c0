-- As in any log, the names need not exist.
RECORD USE OF SELECT ON TABLE Orders BY `left@example.com` FROM '2026-01-01' TO '2026-01-31';
SELECT request_params['principal'] AS who, request_params['securable_full_name'] AS object
FROM system.access.audit WHERE action_name = 'recordUse';
RECORD USE OF SELCT ON TABLE orders BY ann FROM '2026-01-01' TO '2026-01-31';
--! INVALID_PARAMETER_VALUE
RECORD USE OF SELECT ON TABLE orders BY ann FROM '1 May' TO '2026-01-31';
--! INVALID_PARAMETER_VALUE
RECORD USE OF SELECT ON TABLE orders BY ann FROM '2026-02-01' TO '2026-01-31';
--! INVALID_PARAMETER_VALUE
-- Nobody else can make their grants look used.
CREATE USER ann;
SET SESSION AUTHORIZATION ann;
RECORD USE OF SELECT ON TABLE orders BY ann FROM '2026-01-01' TO '2026-01-31';
--! PERMISSION_DENIED
