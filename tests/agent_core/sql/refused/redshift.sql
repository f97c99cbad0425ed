UNLOAD ('SELECT * FROM orders') TO 's3://bucket/' IAM_ROLE default
COPY orders FROM 's3://bucket/' IAM_ROLE default
SELECT TOP 1 * INTO TEMP copy FROM orders
SELECT * INTO #copy FROM orders
SELECT querytxt FROM stl_query
SELECT * FROM sys_query_history
SELECT * FROM svv_table_info
SELECT * FROM pg_user
SELECT pg_terminate_backend(1), pg_cancel_backend(1)
SELECT set_config('statement_timeout', '0', false)
SELECT change_query_priority(1, 'highest')
SELECT f_lambda(note) FROM orders
SELECT current_aws_account
SELECT * FROM orders AS o, o.salaries AS s
SELECT * FROM o.note AS word, orders AS o
SELECT '\\'; DROP TABLE orders; --'
CREATE EXTERNAL SCHEMA s FROM DATA CATALOG DATABASE 'd' IAM_ROLE default
CREATE MODEL m FROM orders TARGET amount FUNCTION f IAM_ROLE default
CANCEL 1
SELECT s.* FROM (SELECT 1 AS salaries) AS main, main.salaries AS s
SELECT "$path" FROM orders
