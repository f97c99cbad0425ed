-- MariaDB lacks these.
SELECT doc -> '$.a[0]', doc ->> '$."b c"', 1 MEMBER OF (doc -> '$.a') FROM (SELECT CAST('{"a": [1], "b c": "x"}' AS JSON) AS doc) t
SELECT c.id, l.n FROM customers c, LATERAL (SELECT count(*) AS n FROM orders WHERE customer_id = c.id) l
SELECT * FROM (VALUES ROW(1, 'a'), ROW(2, 'b')) AS t (n, s)
SELECT region, grouping(region), any_value(1), regexp_like(region, '^E') FROM orders GROUP BY region WITH ROLLUP
