SELECT 1 + 1 FROM dual
SELECT (SELECT count(*) FROM orders) FROM DUAL WHERE 1 = 1
SELECT `id`, "text", 'a\'b\\c\n', 'a\%', 'a' 'b', _utf8mb4'x', N'y', x'41', 0x41 + 0, id & 0x04, b'11' + 0 FROM `shop`.`orders` # a comment
SELECT date_format(ordered_on, '%Y-%m %W %e'), date_add(ordered_on, INTERVAL 1 MONTH), ordered_on - INTERVAL id DAY, ordered_on + INTERVAL '1-2' YEAR_MONTH, date_sub(ordered_on, INTERVAL weekday(ordered_on) DAY), ordered_on + INTERVAL (id - 1) QUARTER FROM orders
SELECT timestampdiff(MONTH, ordered_on, '2026-01-01'), timestampadd(DAY, 1, ordered_on), datediff(ordered_on, '2025-01-01'), extract(YEAR_MONTH FROM ordered_on), yearweek(ordered_on, 3), str_to_date('1/2/2025', '%d/%m/%Y') FROM orders
SELECT convert_tz('2025-01-01 10:00', '+00:00', '+08:00'), timediff('26:00', '01:00'), curdate() = current_date, utc_date() = utc_date, now() = current_timestamp(), TIMESTAMP '2025-01-01 10:00:00.5', DATE '2025-01-01', TIME '10:00:00'
SELECT group_concat(DISTINCT status ORDER BY status DESC SEPARATOR '; '), group_concat(id, '-', region ORDER BY id), count(DISTINCT region, status), sum(status = 'paid') FROM orders
SELECT region, sum(amount) FROM orders GROUP BY region WITH ROLLUP
SELECT 7 DIV 2, 7 MOD 2, 5 ^ 3, 1 XOR 0, 1 && 0, 1 || 0, !0, !1 + 1, NULL <=> NULL, 1 << 2, ~0, log(2), log(2, 8), truncate(1.29, 1), format(1234.5, 2)
SELECT if(amount > 100, 'big', 'small'), ifnull(note, '-'), isnull(note), field(status, 'paid', 'pending'), elt(1, 'a') FROM orders
SELECT name REGEXP '^K', name NOT RLIKE 'g$', name LIKE BINARY 'k%', name SOUNDS LIKE 'Mog', name COLLATE utf8mb4_bin = 'mug', regexp_replace(name, '[aeiou]', '') FROM products
SELECT CAST(amount AS SIGNED), CAST(id AS UNSIGNED INTEGER), CAST(id AS CHAR), CAST(ordered_on AS DATETIME), CONVERT(amount, DECIMAL(10, 1)), CONVERT(note USING utf8mb4), CAST(amount AS DOUBLE), CAST(id AS CHAR CHARACTER SET utf8mb4) FROM orders
SELECT substring_index('a,b', ',', -1), substring('abc' FROM 2), substr('abc', -2, 1), locate('b', 'abc'), position('b' IN 'abc'), trim(LEADING '0' FROM '007'), trim(BOTH 'ab' FROM 'ababa'), left('abc', 1), insert('abc', 1, 1, 'x'), char(65 USING utf8mb4), char_length('大'), lpad(1, 3, 0)
SELECT json_unquote(json_extract('{"a": [1]}', '$.a[0]')), json_object('a', 1), json_value('{"a": 1}', '$.a'), json_length(json_arrayagg(id)) FROM orders
SELECT j.n, j.a FROM JSON_TABLE('[{"a": 1}]', '$[*]' COLUMNS (n FOR ORDINALITY, a INT PATH '$.a')) AS j
SELECT id FROM orders ORDER BY amount IS NULL, amount DESC LIMIT 1, 2
SELECT o.id FROM orders o USE INDEX (PRIMARY) STRAIGHT_JOIN customers c ON c.id = o.customer_id
SELECT DISTINCT region AS 'the region' FROM orders
SELECT id FROM orders WHERE amount > ANY (SELECT price FROM products) AND (id > 1) IS NOT FALSE
(SELECT id FROM orders ORDER BY id LIMIT 1) UNION (SELECT id FROM orders ORDER BY id DESC LIMIT 1)
SELECT count(*) FROM orders NATURAL JOIN customers RIGHT JOIN products p ON p.id = customer_id
