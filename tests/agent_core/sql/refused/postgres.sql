SELECT pg_sleep(1)
SELECT pg_catalog.pg_sleep(1)
SELECT "pg_sleep"(1)
SELECT U&"pg_sl\0065ep"(1)
SELECT * FROM pg_sleep(1)
SELECT * FROM ROWS FROM (generate_series(1, 2), pg_sleep(1))
SELECT * FROM generate_series(1, 2), LATERAL pg_ls_dir('.')
SELECT (1).pg_sleep
SELECT g.pg_sleep FROM generate_series(1, 2) g
SELECT g.pg_sleep FROM generate_series(1, 2) g(n)
SELECT g.pg_sleep FROM orders o, LATERAL unnest(ARRAY[1]) WITH ORDINALITY g(n, i)
SELECT generate_series.pg_sleep FROM generate_series(1, 2)
SELECT unnest.pg_sleep FROM unnest(ARRAY[1])
SELECT (SELECT g.pg_sleep FROM generate_series(1, 2) g) FROM (SELECT 1 AS pg_sleep) g
SELECT (SELECT g.pg_sleep FROM (SELECT 1 AS pg_sleep) x, generate_series(1, 2) g) FROM generate_series(1, 2) g(pg_sleep)
SELECT (SELECT 1 FROM generate_series(1, 2) g(pg_sleep), (SELECT g.pg_sleep) x) FROM generate_series(1, 2) g
SELECT g.pg_sleep FROM generate_series(1, 2) g("PG_SLEEP")
SELECT o.our_own_function FROM orders o
SELECT set_config('statement_timeout', '0', false)
SELECT current_setting('data_directory')
SELECT pg_read_file('x'), lo_import('x')
SELECT pg_terminate_backend(1), pg_advisory_lock(1), pg_notify('a', 'b')
SELECT query_to_xml('SELECT 1', true, true, '')
SELECT * FROM dblink('x', 'SELECT 1') AS t(a int)
SELECT * FROM ts_stat('SELECT 1')
SELECT * FROM crosstab('SELECT 1') AS t(a int)
SELECT nextval('s')
SELECT * FROM pg_stat_activity
SELECT * FROM pg_catalog.pg_shadow
SELECT most_common_vals FROM pg_stats
SELECT 'salaries'::regclass
SELECT NULL::salaries
SELECT * FROM jsonb_populate_record(NULL::salaries, '{}')
SELECT 1 OPERATOR(other.+) 1
SELECT xmlparse(document '<a/>')
SELECT session_user
SELECT current_schema
SELECT user
SELECT current_role
SELECT * FROM orders FOR NO KEY UPDATE SKIP LOCKED
SELECT E'\''; DROP TABLE orders; --'
SELECT '\'; DROP TABLE orders; --'
SELECT $a$ $$ $a$; DROP TABLE orders; -- $$
SELECT 1 /* /* */ */; DROP TABLE orders
COPY (SELECT 1) TO PROGRAM 'true'
DO $$ BEGIN END $$
LOCK TABLE orders
LISTEN x
DECLARE c CURSOR FOR SELECT 1
REFRESH MATERIALIZED VIEW v
SELECT g.pg_sleep FROM ROWS FROM (generate_series(1, 2)) g
SELECT generate_series.pg_sleep FROM orders, LATERAL pg_catalog.generate_series(1, 2)
SELECT g.pg_sleep FROM orders, LATERAL pg_catalog.generate_series(1, 2) g
SELECT g.pg_sleep FROM CAST(1 AS int) g
SELECT g.pg_sleep FROM coalesce(1) g
SELECT ARRAY(TABLE pg_shadow)
SELECT EXTRACT("year FROM ordered_on) + our_own_function() + EXTRACT(year" FROM ordered_on) FROM orders
SELECT CAST(id AS DECIMAL("9)) + our_own_function() + abs((1")) FROM orders
