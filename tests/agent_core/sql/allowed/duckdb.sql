SELECT region, status, sum(amount) FROM orders GROUP BY ALL ORDER BY ALL
FROM orders SELECT id WHERE amount > 100
FROM products
SELECT * EXCLUDE (note) REPLACE (amount * 2 AS amount) RENAME (id AS n) FROM orders
SELECT max(COLUMNS('id$')), min(COLUMNS(lambda c: c LIKE 'am%')) FROM orders
SELECT * LIKE '%id' FROM orders
SELECT total: sum(amount), n: count() FROM orders
SELECT DISTINCT ON (customer_id) customer_id, amount FROM orders ORDER BY customer_id, amount DESC
SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY region ORDER BY amount DESC NULLS FIRST) = 1
SELECT region, status, grouping(region, status), count(*) FROM orders GROUP BY CUBE (region, status)
SELECT region, count(*) FILTER (WHERE status = 'paid'), count(*) FILTER (amount > 50) FROM orders GROUP BY ROLLUP (region)
PIVOT orders ON status IN ('paid', 'pending') USING sum(amount) AS total, count(*) AS n GROUP BY region ORDER BY region
SELECT * FROM (SELECT region, status, amount FROM orders) PIVOT (sum(amount) FOR status IN ('paid', 'refunded'))
WITH wide AS (PIVOT orders ON status USING count(*) GROUP BY region) SELECT * FROM wide
UNPIVOT (SELECT id, price, id * 2.0 AS twice FROM products) ON price, twice INTO NAME what VALUE how_much
SELECT * FROM (SELECT id, region, status FROM orders) UNPIVOT INCLUDE NULLS (v FOR k IN (region, status))
SELECT column_name, max FROM (SUMMARIZE orders)
SELECT 7 // 2, 2 ** 3, 2 ^ 3, 5 & 3, 1 << 2, 1_000, @ -3, 'a' || NULL, 'abc' ^@ 'a', 'abc' ~ 'a.c', 'abc' !~ 'b', 'abc' ~~ 'a%', 'abc' SIMILAR TO 'a.*', 'abc' GLOB 'a*'
SELECT [1, 2, 3][2], [1, 2, 3][2:], 'hello'[2:3], [1, 2, 3][-1], {'a': 1, 'b': [2]}.b[1], MAP {'k': 1}['k'], struct_pack(a := 1), (1, 2), ARRAY[1, 2]
SELECT list_transform([1, 2], lambda x: x + 1), list_filter([1, 2], lambda x: x > 1), [x * 2 FOR x IN [1, 2, 3] IF x > 1], list_reduce([1, 2], lambda a, b: a + b)
SELECT list(id ORDER BY id DESC), string_agg(DISTINCT status, ', ' ORDER BY status), arg_max(id, amount), max(amount, 2), first(id ORDER BY amount) FROM orders
SELECT median(amount), quantile_cont(amount, [0.25, 0.75]), percentile_disc(0.5) WITHIN GROUP (ORDER BY amount DESC), mode() WITHIN GROUP (ORDER BY status) FROM orders
SELECT date_trunc('month', ordered_on), strftime(ordered_on, '%Y-%m %-d %b'), date_diff('day', ordered_on, DATE '2025-06-01'), ordered_on + INTERVAL 1 MONTH, ordered_on - INTERVAL '1 year 2 days', ordered_on + INTERVAL (id) DAY FROM orders
SELECT extract(dow FROM ordered_on), extract('year' FROM ordered_on), date_part('isodow', ordered_on), extract(epoch FROM ordered_on), time_bucket(INTERVAL '2 weeks', ordered_on), last_day(ordered_on) FROM orders
SELECT (TIMESTAMP '2025-01-01 10:00' AT TIME ZONE 'UTC') AT TIME ZONE 'Asia/Tokyo', current_date - current_date, today() > DATE '2020-01-01', now()::DATE IS NULL
SELECT d::DATE, count(o.id) FROM generate_series(DATE '2025-01-01', DATE '2025-03-01', INTERVAL 1 MONTH) t (d) LEFT JOIN orders o ON date_trunc('month', o.ordered_on) = d GROUP BY 1
SELECT * FROM range(3), unnest([1, 2]) AS u (x)
SELECT * FROM unnest(['a', 'b']) WITH ORDINALITY AS u (x, n)
SELECT id, unnest(string_split(note, ' ')), unnest([[1], [2]], recursive := true) FROM orders
SELECT c.id, l.amount FROM customers c, LATERAL (SELECT amount FROM orders WHERE customer_id = c.id ORDER BY amount LIMIT 1) l
SELECT c.id FROM customers c ANTI JOIN orders o ON o.customer_id = c.id
SELECT c.id FROM customers c SEMI JOIN orders o ON o.customer_id = c.id
SELECT a.id, b.id FROM orders a ASOF LEFT JOIN orders b ON a.ordered_on > b.ordered_on
SELECT count(*) FROM orders POSITIONAL JOIN products
SELECT id, name FROM products UNION ALL BY NAME SELECT region, id FROM customers
SELECT name.upper().replace('A', '_'), (price * 2).round(1), 'a b'.split(' ') FROM products
SELECT '{"a": {"b": [1, 2]}}'::JSON -> 'a' ->> 'b', '{"a": 1}' ->> '$.a', '[1, 2]'::JSON -> 1, '[1, 2]' ->> '$[#-1]', json_extract_string('{"a b": 1}', '$."a b"')
SELECT e.key, e.value FROM json_each('{"a": 1}') AS e
SELECT TRY_CAST(note AS INT), amount::INT, amount::DOUBLE, amount::FLOAT, amount::DECIMAL, id::HUGEINT, id::TEXT, id::UTINYINT, '[1]'::INT[], try(1 / 0) FROM orders
SELECT last_value(note IGNORE NULLS) OVER (ORDER BY id), sum(id) OVER (ORDER BY id GROUPS 1 PRECEDING EXCLUDE CURRENT ROW), sum(id) OVER (ORDER BY ordered_on RANGE INTERVAL 30 DAYS PRECEDING) FROM orders
SELECT id FROM orders WHERE status ILIKE 'PAI%' AND note IS DISTINCT FROM '17' AND id = ANY ([2, 3, 6]) AND amount > ALL (SELECT price FROM products) AND id IN [3, 6]
SELECT id FROM orders WHERE note NOTNULL OR amount ISNULL OR (id > 6) IS NOT TRUE
SELECT id FROM orders ORDER BY id LIMIT 50%
SELECT id FROM orders ORDER BY id OFFSET 6
SELECT id FROM orders ORDER BY id FETCH FIRST 2 ROWS ONLY
SELECT count(*) FROM orders USING SAMPLE 3 ROWS
SELECT count(*) FROM orders TABLESAMPLE 100 PERCENT (bernoulli)
VALUES (1, 'a'), (2, 'b')
WITH t AS MATERIALIZED (SELECT id FROM main.orders) SELECT count(*) FROM t JOIN shop.main.products ON main.products.id = t.id
SELECT E'a\nb', $$it's$$, 'a\b', regexp_extract('a12', '\d+'), format('{:,}', 1234), printf('%05d', 1), position('b' IN 'abc'), trim(BOTH 'x' FROM 'xax'), substring('abc' FROM 2 FOR 1), if(true, 1, 2)
SELECT name FROM customers ORDER BY name COLLATE NOCASE DESC
SELECT amount * 2 AS twice, twice + 1, #1 FROM orders
SELECT to_json(p), p FROM products p
SELECT histogram(status), bool_and(id > 0), approx_quantile(id, 0.5), bitstring_agg(id, 1, 8), list_aggregate([1, 2], 'sum') FROM orders
SELECT log(100), log(2, 8), dayname(DATE '2025-01-01'), epoch_ms(0), make_date(2025, 1, 1), regexp_replace('aa', 'a', 'b', 'g'), repeat('#', 3), bar(1, 0, 2, 4)
TABLE products
SELECT sum(amount) AS 销售额（元）, count(*) AS संख्या, 1 AS "$ total" FROM orders
SELECT column_name FROM (SUMMARIZE SELECT id FROM orders)
WITH t AS (FROM orders) PIVOT t ON status USING count(*) GROUP BY region ORDER BY region LIMIT 2
SELECT extract(month FROM ordered_on), extract(week FROM ordered_on), extract(quarter FROM ordered_on), extract(doy FROM ordered_on), extract(day FROM INTERVAL 3 DAY), -1e-2 FROM orders
SELECT INTERVAL '3 mons', INTERVAL '2 yrs', INTERVAL '1.5 days', DATE '2025-01-01' + INTERVAL '1 day' total
SELECT coalesce(*COLUMNS(['note', 'region'])) FROM orders
