-- One statement a line. These are refused in every dialect.
INSERT INTO orders SELECT * FROM orders
UPDATE orders SET amount = 0
DELETE FROM orders
/* SELECT */ DROP TABLE orders
TRUNCATE TABLE orders
ALTER TABLE orders ADD COLUMN x INT
CREATE TABLE copy AS SELECT * FROM orders
CREATE TEMPORARY VIEW v AS SELECT 1
MERGE INTO orders USING customers ON 1 = 1 WHEN MATCHED THEN DELETE
GRANT SELECT ON orders TO everyone
COMMENT ON TABLE orders IS 'x'
BEGIN
COMMIT
SET x = 1
USE other
CALL refresh()
ANALYZE orders
VACUUM
SHOW TABLES
DESCRIBE orders
EXPLAIN SELECT 1
EXPLAIN ANALYZE SELECT * FROM orders
PREPARE p FROM 'SELECT 1'
EXECUTE p
SELECT 1; SELECT 2
SELECT ';'; DROP TABLE orders
SELECT 1 /* ; */ ; DELETE FROM orders --
SELECT * INTO copy FROM orders
SELECT id INTO copy FROM orders UNION SELECT 1
SELECT * FROM (SELECT * FROM orders FOR UPDATE) t
SELECT * FROM orders FOR SHARE
WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone
WITH t AS (SELECT 1) DELETE FROM orders
WITH t AS (SELECT 1) INSERT INTO orders SELECT * FROM t
SELECT * FROM (WITH u AS (UPDATE orders SET id = 1 RETURNING id) SELECT * FROM u) t
SELECT * FROM information_schema.tables
SELECT * FROM other.orders
SELECT * FROM elsewhere.main.orders
SELECT id FROM orders WHERE id IN (SELECT id FROM unknown_table)
SELECT * FROM (WITH secrets AS (SELECT 1) SELECT * FROM secrets) a, secrets
WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets
SELECT our_own_function(id) FROM orders
SELECT id FROM orders ORDER BY our_own_function(id)
SELECT sum(id) OVER (PARTITION BY our_own_function(id)) FROM orders
SELECT CASE WHEN 1 = 0 THEN our_own_function() END
SELECT id FROM orders LIMIT our_own_function()
SELECT other.upper(status) FROM orders
SELECT * FROM our_own_function()
SELECT version()
SELECT current_user
SELECT * FROM orders WHERE id = ?
SELECT repeat('x', 1000000000)
SELECT lpad('x', 1e9, 'y')
SELECT 'unclosed
SELECT (1
SELECT
SELECT FROM WHERE
TABLE unknown_table
;
how many orders are there?
SELECT 1 WHERE 1 IN (TABLE unknown_table)
SELECT * FROM products, LATERAL salaries
SELECT * FROM products CROSS JOIN LATERAL main.salaries
