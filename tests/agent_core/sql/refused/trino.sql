SELECT * FROM TABLE(crm.system.query(query => 'SELECT 1'))
SELECT * FROM TABLE(system.query(query => 'SELECT 1'))
SELECT * FROM TABLE(crm.system.sequence(start => 1, stop => 2))
SELECT * FROM TABLE(exclude_columns(input => TABLE(salaries), columns => DESCRIPTOR(pay)))
SELECT * FROM TABLE(sequence(start => 1, stop => our_own_function()))
SELECT * FROM system.runtime.nodes
SELECT * FROM "orders$partitions"
SELECT * FROM "orders$files"
SELECT o."$PATH" FROM orders o
SELECT count(*) FROM orders WHERE "$file_size" > 0
SELECT count(*) FROM orders a JOIN orders b USING ("$path")
WITH FUNCTION f() RETURNS int RETURN 1 SELECT f()
WITH SESSION query_max_run_time = '9h' SELECT 1
USING EXTERNAL FUNCTION f(x INT) RETURNS INT LAMBDA 'name' SELECT f(1)
UNLOAD (SELECT * FROM orders) TO 's3://bucket/' WITH (format = 'JSON')
SELECT ai_gen('x')
SELECT llm.ai.ai_classify('x', ARRAY['a'])
SELECT fail('boom')
SELECT current_groups()
SELECT * FROM orders MATCH_RECOGNIZE (MEASURES fail('x') AS m PATTERN (a) DEFINE a AS true)
EXECUTE IMMEDIATE 'DROP TABLE orders'
MSCK REPAIR TABLE orders
OPTIMIZE orders REWRITE DATA USING BIN_PACK
ALTER TABLE orders EXECUTE optimize
SET SESSION AUTHORIZATION admin
SHOW CREATE VIEW payroll
SELECT EXTRACT("year FROM ordered_on) + our_own_function() + EXTRACT(year" FROM ordered_on) FROM orders
SELECT CAST(id AS DECIMAL("9)) + our_own_function() + abs((1")) FROM orders
