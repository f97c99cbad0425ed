SELECT date_trunc('month', ordered_on), date_format(ordered_on, '%Y-%m'), format_datetime(ordered_on, 'yyyy-MM'), date_add('day', 1, ordered_on), date_diff('month', ordered_on, DATE '2026-01-01'), ordered_on - INTERVAL '1' MONTH, extract(DOW FROM ordered_on), extract(YEAR_OF_WEEK FROM ordered_on) FROM orders
SELECT TIMESTAMP '2025-01-01 10:00:00 Europe/Berlin' AT TIME ZONE 'UTC', TIMESTAMP '2025-01-01 10:00:00.123456', TIME '10:00:00.1234', CAST('2025-01-01' AS TIMESTAMP(6) WITH TIME ZONE), INTERVAL '1 02' DAY TO HOUR, INTERVAL -'1' DAY, current_date = date(now())
SELECT DECIMAL '1.50', DOUBLE '1.5', REAL '1.1', BIGINT '1', 1.5E0, CAST(7 AS DOUBLE) / 2, TRY_CAST(note AS INTEGER), try(1 / 0), CAST(id AS VARCHAR), if(id > 1, 'a'), X'41', U&'\0041', 'a\b', log(2, 8) FROM orders
SELECT approx_distinct(region), approx_percentile(id, ARRAY[0.5]), max_by(id, amount, 2), count_if(amount > 50), array_agg(DISTINCT status ORDER BY status), count(*) FILTER (WHERE id > 2), cardinality(histogram(status)) FROM orders
SELECT listagg(status, ', ' ON OVERFLOW TRUNCATE '...' WITH COUNT) WITHIN GROUP (ORDER BY id) FROM orders
SELECT o.id, w.word, w.pos FROM orders o CROSS JOIN UNNEST(split(o.note, ' ')) WITH ORDINALITY AS w (word, pos)
SELECT o.id, k, v FROM orders o LEFT JOIN UNNEST(MAP(ARRAY['a'], ARRAY[o.id])) AS m (k, v) ON TRUE
SELECT d FROM UNNEST(sequence(DATE '2025-01-01', DATE '2025-03-01', INTERVAL '1' MONTH)) t (d)
SELECT * FROM TABLE(sequence(start => 1, stop => 3))
SELECT transform(ARRAY[1, 2], x -> x + 1), reduce(ARRAY[1, 2], 0, (s, x) -> s + x, s -> s), ARRAY[1, 2][1], element_at(ARRAY[1], -1), ARRAY[1] || ARRAY[2], MAP(ARRAY['a'], ARRAY[1])['a'], CAST(ROW(1, 'a') AS ROW(n INTEGER, s VARCHAR)).n
SELECT json_extract_scalar('{"a": [1]}', '$.a[0]'), CAST(json_parse('[1]') AS ARRAY(INTEGER)), json_format(JSON '{"a": 1}'), json_query('{"a": [1]}', 'lax $.a' WITH ARRAY WRAPPER), json_value('{"a": 1}', 'lax $.a' RETURNING INTEGER), json_object('a': 1), json_exists('{"a": 1}', 'lax $.a'), CAST(JSON '{"a": 1}' AS MAP(VARCHAR, INTEGER))
SELECT region, status, grouping(region, status), count(*) FROM memory.shop.orders GROUP BY GROUPING SETS ((region), (region, status), ())
SELECT region, status, count(*) FROM orders GROUP BY region, ROLLUP (status)
SELECT lag(note) IGNORE NULLS OVER (ORDER BY id), sum(id) OVER (ORDER BY ordered_on RANGE INTERVAL '30' DAY PRECEDING), note IS DISTINCT FROM '17' FROM orders
SELECT id FROM orders ORDER BY amount DESC NULLS FIRST OFFSET 1 LIMIT 2
SELECT id FROM orders ORDER BY id OFFSET 6 ROWS
SELECT id FROM orders ORDER BY region FETCH FIRST 2 ROWS WITH TIES
SELECT count(*) FROM orders o TABLESAMPLE BERNOULLI (100)
SELECT c.id, l.n FROM customers c CROSS JOIN LATERAL (SELECT count(*) AS n FROM orders WHERE customer_id = c.id) l
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS t (n, s)
SELECT * FROM (VALUES 1, 2) AS t (n)
SELECT * FROM orders MATCH_RECOGNIZE (PARTITION BY customer_id ORDER BY id MEASURES LAST(up.amount) AS top ONE ROW PER MATCH AFTER MATCH SKIP PAST LAST ROW PATTERN (a up+) DEFINE up AS amount > PREV(amount))
SELECT "name" AS "名 称", substring(name FROM 2 FOR 2), position('u' IN name), trim(LEADING 'K' FROM name), trim(name, 'K'), regexp_extract(name, '\w'), format('%,.2f', price), normalize(name, NFC) FROM "shop"."products"
SELECT id FROM orders WHERE amount > ALL (SELECT price FROM products) OR id = SOME (VALUES 1, 2)
TABLE products
SELECT json_query('{"a": [1]}', 'lax $.a' WITH CONDITIONAL ARRAY WRAPPER), json_query('{"a": "x"}', 'lax $.a' OMIT QUOTES), json_value('{}', 'lax $.a' DEFAULT 'none' ON EMPTY), json_value('x', 'lax $.a' NULL ON ERROR)
SELECT sum(amount) AS "$total" FROM orders ORDER BY "$total"
