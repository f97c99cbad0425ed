SELECT o.id, w.word, w.pos FROM orders o CROSS JOIN LATERAL unnest(string_to_array(o.note, ' ')) WITH ORDINALITY AS w(word, pos)
SELECT w.word, w.pos FROM unnest(ARRAY['a', 'b']) WITH ORDINALITY AS w(word, pos)
SELECT w.word, w.pos FROM orders o, regexp_split_to_table(o.note, '\s+') WITH ORDINALITY AS w(word, pos)
SELECT w.word, w.pos FROM orders o LEFT JOIN LATERAL regexp_split_to_table(o.note, ' ') WITH ORDINALITY w(word, pos) ON true
SELECT w.w, w.ordinality FROM orders o, LATERAL unnest(ARRAY[o.id]) WITH ORDINALITY w
SELECT u.a, u.b FROM unnest(ARRAY[1, 2], ARRAY['x']) AS u(a, b)
SELECT e.key, e.value, a.value ->> 'k' FROM jsonb_each('{"a": [{"k": 1}]}') e, LATERAL jsonb_array_elements(e.value) a
SELECT r.a, r.b FROM jsonb_to_recordset('[{"a": 1, "b": "x"}]') AS r(a int, b text)
SELECT r.a FROM orders o CROSS JOIN LATERAL jsonb_to_record(jsonb_build_object('a', o.id)) AS r(a int)
SELECT g.day::date, count(o.id) FROM generate_series('2025-01-01'::date, '2025-03-01', '1 month') AS g(day) LEFT JOIN orders o ON date_trunc('month', o.ordered_on) = g.day GROUP BY 1
SELECT g, generate_series(1, 2) FROM generate_series(1, 2) g
SELECT g.n FROM pg_catalog.generate_series(1, 2) g(n)
SELECT v.k, v.n FROM orders o CROSS JOIN LATERAL (VALUES ('id', o.id), ('customer', o.customer_id)) AS v(k, n)
SELECT t.a FROM products AS t(a, b)
SELECT j.amount FROM (orders o JOIN products p USING (id)) AS j
SELECT (SELECT max(t.price) FROM products t), (SELECT max(t.n) FROM generate_series(1, 2) t(n)), (SELECT max(t.m) FROM generate_series(1, 2) t(m))
SELECT DISTINCT ON (customer_id) customer_id, amount FROM public.orders ORDER BY customer_id, amount DESC NULLS LAST
SELECT region, status, grouping(region), count(*) FILTER (WHERE amount > 50) FROM orders GROUP BY GROUPING SETS ((region), (region, status), ())
SELECT percentile_cont(ARRAY[0.25, 0.5]) WITHIN GROUP (ORDER BY amount), mode() WITHIN GROUP (ORDER BY status), rank(100) WITHIN GROUP (ORDER BY amount) FROM orders
SELECT string_agg(DISTINCT status, ', ' ORDER BY status), (array_agg(id ORDER BY amount DESC))[1:2], jsonb_object_agg(id, status) FROM orders
SELECT to_char(ordered_on, 'FMMonth IYYY-"W"IW'), extract(isodow FROM ordered_on), ordered_on + interval '1 month 2 days', ordered_on - 1, age(ordered_on, '2020-01-01'), id * interval '1' day, make_interval(days => id) FROM orders
SELECT timestamp '2025-01-01 10:00' AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo', timestamptz '2025-01-01 10:00+02', '01:00'::interval, interval '1 02:03:04', interval '90 minutes', time '10:00', date_bin('15 min', timestamp '2025-01-01 10:20', '2025-01-01')
SELECT (date '2025-01-01', date '2025-02-01') OVERLAPS (date '2025-01-15', date '2025-03-01'), daterange('2025-01-01', '2025-02-01') @> date '2025-01-05', 2 BETWEEN SYMMETRIC 3 AND 1
SELECT '{"a": {"b": [1, 2]}}'::jsonb -> 'a' -> 'b' ->> 0, '{"a": {"b": 1}}'::jsonb #>> '{a,b}', '{"a": 1}'::jsonb ? 'a', '{"a": 1}'::jsonb @> '{"a": 1}', '{"a": 1}'::jsonb ?| ARRAY['a'], '{"a": 1}'::jsonb - 'a', '[1, 2]'::json ->> -1, '{"0": 1}'::json ->> '0', '{"a.b": 1}'::json ->> 'a.b', '{"it''s": 1}'::json ->> 'it''s'
SELECT ('{"a": 1}'::jsonb)['a'], jsonb_path_query_array('[1, 2]', '$[*] ? (@ > 1)'), '{"a": 1}'::jsonb @? '$.a', '{"paid": 1}'::jsonb -> status FROM orders
SELECT status ~ '^p', status ~* '^P', status !~ 'd$', status !~* 'D$', status ILIKE ANY (ARRAY['P%']), status NOT SIMILAR TO 'p%', status LIKE ALL (ARRAY['p%', '%d']) FROM orders
SELECT id = ANY (ARRAY[1, 2]), id <> ALL ('{1,2}'::int[]), ARRAY[id] && ARRAY[1], ARRAY[id] <@ ARRAY[1, 2], ARRAY(SELECT id FROM products ORDER BY id), ARRAY[[1], [2]] FROM orders
SELECT 2 ^ 3 ^ 2, -2 ^ 2, |/ 9, 5 # 3, ~5, @ -3, 5 / 2::numeric, log(100), log(2, 8), div(7, 2), 1.5::int, 1.1::float4, 1.1::float, 1.1::real, 1.1::double precision, 1::boolean, 12.5::money
SELECT E'a\nb\'c\\', 'a\b', $$it's$$, $x$a$$b$x$, U&'\0041', B'101', X'1F', 'abc'::varchar(2), 'abc'::char, 'abc'::"char", 'a'::bytea
SELECT substring(name FROM '[aeiou]'), substring(name FOR 2), position('u' IN name), trim(LEADING 'K' FROM name), overlay(name PLACING '*' FROM 2 FOR 1), name COLLATE "C" FROM products
SELECT to_tsvector('english', note) @@ to_tsquery('secret'), row_to_json(o), to_jsonb(o.*) ->> 'id' FROM orders o
SELECT id FROM orders ORDER BY region FETCH FIRST 2 ROWS WITH TIES
SELECT id FROM orders ORDER BY id OFFSET 2 LIMIT ALL
SELECT count(*) FROM orders TABLESAMPLE BERNOULLI (100) REPEATABLE (1)
SELECT count(*) FROM ONLY orders
(SELECT id FROM orders ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM orders ORDER BY id DESC LIMIT 1)
WITH t AS NOT MATERIALIZED (SELECT * FROM orders) SELECT count(t.id) FROM t FULL JOIN products p USING (id)
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i % 3 + 1 FROM n) CYCLE i SET seen USING path SELECT i, seen FROM n
SELECT sum(id) OVER (ORDER BY ordered_on RANGE BETWEEN '30 days'::interval PRECEDING AND CURRENT ROW EXCLUDE TIES), note IS NOT DISTINCT FROM NULL, (id > 1) IS UNKNOWN, note ISNULL FROM orders
SELECT current_date - current_date, localtimestamp(0) IS NULL, current_timestamp(0) IS NULL, format('%s-%I', 1, 'a b'), concat_ws('-', VARIADIC ARRAY['a', 'b']), width_bucket(5, 0, 10, 2), pg_catalog.upper('a')
SELECT count(DISTINCT (region, status)), ROW(1, 2) < ROW(1, 3) FROM orders
VALUES (1, 'a'), (2, 'b')
TABLE products
SELECT id FROM products t WHERE EXISTS (SELECT FROM orders t WHERE t.amount > 1)
SELECT interval '1.5' day, interval '1.5 day', interval '-2 months', interval '90' minute, interval '1 2:03' day to minute
