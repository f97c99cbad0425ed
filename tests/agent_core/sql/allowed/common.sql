-- One statement a line. Every engine runs these, and gives the same rows through the gate as without it.
SELECT region, count(*), sum(amount), avg(amount), min(ordered_on) FROM orders GROUP BY region HAVING count(*) > 0 ORDER BY 1
SELECT id, amount FROM orders ORDER BY amount DESC, id LIMIT 3;
SELECT id FROM orders ORDER BY amount, id LIMIT 2 -- where NULL sorts is the engine's own choice
SELECT id, rank() OVER (PARTITION BY region ORDER BY amount DESC), lag(amount, 1) OVER (ORDER BY id) FROM orders ORDER BY id
SELECT id, sum(amount) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) FROM orders ORDER BY id
SELECT id, sum(amount) OVER w FROM orders WINDOW w AS (PARTITION BY region ORDER BY id) ORDER BY id
SELECT 7 / 2, 7.0 / 2, -7 % 3, 2 - -1, - -1, 1 - (2 - 3), 8 / (4 / 2), 1e2, .5
SELECT id FROM orders WHERE NOT (region = 'EU' OR amount > 100) AND note IS NOT NULL OR id NOT IN (1, 2) AND id NOT BETWEEN 3 AND 6
SELECT id FROM orders WHERE NOT note IS NULL AND NOT status LIKE 'p%' OR status NOT LIKE '%d'
SELECT (note IS NOT NULL) = (amount IS NULL), (NOT id IN (1, 2)) IS NULL FROM orders
SELECT c.name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.id)
SELECT c.name, (SELECT max(amount) FROM orders o WHERE o.customer_id = c.id) FROM customers c
SELECT c.country, count(DISTINCT o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.status = 'paid' GROUP BY c.country
SELECT count(*) FROM orders o, customers c JOIN products p ON p.id = c.id WHERE o.customer_id = c.id
SELECT count(*) FROM (orders o JOIN customers c ON c.id = o.customer_id) LEFT JOIN products p ON p.id = o.id
SELECT id, name FROM orders JOIN products USING (id)
SELECT region FROM orders UNION SELECT region FROM customers EXCEPT SELECT 'US' ORDER BY 1
SELECT id FROM orders INTERSECT SELECT id FROM customers UNION ALL SELECT 99
WITH orders AS (SELECT id FROM products), b AS (SELECT * FROM orders) SELECT * FROM b
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n
WITH t AS (SELECT 1 AS a) SELECT * FROM (WITH t AS (SELECT 2 AS a) SELECT a FROM t) x CROSS JOIN t
SELECT CASE WHEN amount > 100 THEN 'big' ELSE 'small' END, CASE status WHEN 'paid' THEN 1 END, coalesce(note, 'none'), nullif(id, 1) FROM orders
SELECT upper(name), length(name), substr(name, 2, 2), replace(name, 'a', ''), trim('  x '), round(1.256, 2), abs(-1), ln(2), power(2, 3) FROM customers
SELECT 'DROP TABLE orders; --', 'it''s', '/* not a comment */', '', '%s' /* DELETE FROM orders */
SELECT CAST(amount AS DECIMAL(12, 1)), CAST(status AS CHAR(3)) FROM orders
SELECT name FROM products WHERE name LIKE 'M!_g' ESCAPE '!' OR name LIKE 'T_nt'
SELECT o.*, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE (o.id, c.id) IN (SELECT 1, 1)
SELECT * FROM order_contacts
SELECT count(*) AS update_count, max(id) AS deleted, min(id) AS sleep FROM orders AS drop_me
