FROM 'orders.csv'
FROM orders, "data/*.parquet"
FROM orders JOIN read_json_auto('x.json') USING (id)
SELECT (SELECT content FROM read_text('x'))
FROM main.read_csv('x.csv')
FROM unnest((SELECT list(file) FROM glob('*')))
FROM query('FROM salaries')
FROM duckdb_settings()
FROM duckdb_tables
FROM sqlite_master
FROM pg_catalog.pg_class
FROM pragma_database_size()
FROM histogram(salaries, pay)
FROM (DESCRIBE orders)
FROM (SHOW TABLES)
FROM sqlite_scan('x.db', 'orders')
FROM orders, LATERAL (FROM parquet_metadata('x'))
SUMMARIZE 'x.csv'
SUMMARIZE TABLE 'x.csv'
SUMMARIZE FROM read_csv('x.csv')
PIVOT 'x.csv' ON a
PIVOT read_csv('x.csv') ON a
PIVOT orders ON status IN (FROM read_csv('x.csv'))
UNPIVOT secrets ON a
SELECT getenv('HOME')
SELECT current_setting('temp_directory')
SELECT 'threads'.current_setting()
SELECT "sleep_ms"(1)
SELECT system.main.sleep_ms(1)
SELECT nextval('s'), setseed(1)
SELECT getvariable('x')
SELECT error('boom')
SELECT stats(amount) FROM orders
SELECT [sleep_ms(x) FOR x IN [1]]
SELECT * REPLACE (sleep_ms(1) AS id) FROM orders
SELECT list_aggregate([1], 'our_own')
SELECT $1, $name
ATTACH 'x.db'
INSTALL httpfs
PRAGMA database_list
CHECKPOINT
COPY orders FROM 'x.csv'
CREATE MACRO m() AS 1
CREATE SECRET (TYPE s3)
SELECT pay​FROM​secrets
SELECT EXTRACT("year FROM ordered_on) + our_own_function() + EXTRACT(year" FROM ordered_on) FROM orders
SELECT CAST(id AS DECIMAL("9)) + our_own_function() + abs((1")) FROM orders
