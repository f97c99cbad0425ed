-- PostgreSQL can't run these, so each must come out of the gate as it is written here.
SELECT DATEADD(month, -1, GETDATE()), DATEDIFF(day, ordered_on, SYSDATE), DATE_PART(dow, ordered_on), TRUNC(GETDATE()) FROM orders
SELECT CONVERT_TIMEZONE('UTC', 'Asia/Tokyo', ordered_on), TO_CHAR(ordered_on, 'YYYY-MM'), ADD_MONTHS(ordered_on, 1) FROM orders
SELECT LISTAGG(DISTINCT status, ', ') WITHIN GROUP (ORDER BY status), MEDIAN(amount), APPROXIMATE COUNT(DISTINCT id) FROM orders
SELECT APPROXIMATE PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY amount) FROM orders
SELECT id, RATIO_TO_REPORT(amount) OVER (PARTITION BY region), LAG(note) IGNORE NULLS OVER (ORDER BY id) FROM orders
SELECT id FROM orders AS o QUALIFY ROW_NUMBER() OVER (PARTITION BY region ORDER BY amount DESC) = 1
SELECT NVL(note, '-'), NVL2(note, 1, 0), DECODE(status, 'paid', 1, 0), LEN(note), CHARINDEX('a', note) FROM orders
SELECT JSON_EXTRACT_PATH_TEXT(note, 'a', 'b', TRUE), JSON_PARSE(note), CAST(note AS SUPER), CAST(note AS VARCHAR(MAX)) FROM orders
SELECT * EXCLUDE (note) FROM orders
SELECT * FROM (SELECT region, status, amount FROM orders) PIVOT(SUM(amount) FOR status IN ('paid', 'pending'))
SELECT o.id, word FROM orders AS o, o.note AS word AT pos
SELECT ST_DISTANCESPHERE(ST_POINT(1, 2), ST_POINT(3, 4)), STRTOL('ff', 16), REGEXP_SUBSTR(note, '[0-9]+', 1, 1, 'e') FROM orders
