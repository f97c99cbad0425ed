SELECT strftime('%Y-%m', ordered_on), date(ordered_on, 'start of month', '+1 month', '-1 day'), julianday('2025-06-01') - julianday(ordered_on), unixepoch(ordered_on) FROM orders
SELECT [id], `status`, "region" FROM [orders] WHERE status == 'paid' AND region = "EU"
SELECT CAST(amount AS INTEGER), CAST(id AS REAL) / 2, CAST(id AS TEXT), CAST(note AS NUMERIC), CAST(ordered_on AS DATE), CAST(id AS FLOAT), CAST(id AS DECIMAL) / 2, CAST(id AS BLOB), CAST(ordered_on AS DATETIME), CAST(id AS VARCHAR), CAST('1.5' AS BOOLEAN) FROM orders
SELECT group_concat(DISTINCT status), group_concat(id, '; '), total(amount), count(*) FILTER (WHERE amount > 50), max(1, 2) FROM orders
SELECT name GLOB 'K*', name NOT GLOB '*g', name = 'mug' COLLATE NOCASE, iif(price > 20, 1, 0), printf('%.1f', price), instr(name, 'u'), trim(name, 'K'), typeof(price), name || id FROM products
SELECT note IS '17', note IS NOT '17', note NOTNULL, note ISNULL, note IS NOT DISTINCT FROM NULL FROM orders
SELECT '{"a": {"b": [1, 2]}}' -> 'a' ->> '$.b[1]', '[1, 2]' ->> 0, '[1, 2]' ->> '$[#-1]', json_extract('{"a": 1}', '$.a'), json_group_array(id) FROM orders
SELECT o.id, e.value FROM orders o, json_each(json_array(o.id, 0)) e
SELECT id FROM orders ORDER BY amount NULLS LAST LIMIT 2 OFFSET 1
SELECT id FROM orders ORDER BY id LIMIT 1, 2
SELECT id FROM orders ORDER BY id LIMIT -1 OFFSET 6
WITH months (m) AS (SELECT '2025-01-01' UNION ALL SELECT date(m, '+1 month') FROM months WHERE m < '2025-04-01') SELECT m FROM months
WITH v (a, b) AS (VALUES (1, 2), (3, 4)) SELECT a + b FROM v
SELECT column1 FROM (VALUES (1), (2))
SELECT rowid, 0x10, x'41', 5 & 3, 'a\b', 1 || 2 * 3, log(100) FROM main.products
SELECT count(*) FROM orders o JOIN customers c WHERE c.id = o.customer_id
SELECT count(*) FROM orders NOT INDEXED
SELECT sum(id) OVER (ORDER BY region GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE GROUP) FROM orders
SELECT c.id, o.id FROM customers c, orders o ON c.id = o.customer_id
