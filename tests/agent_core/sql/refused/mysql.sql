SELECT sleep(1)
SELECT benchmark(1000000, md5('a'))
SELECT get_lock('a', 1)
SELECT load_file('x')
SELECT last_insert_id(1)
SELECT user(), database()
SELECT @@datadir
SELECT @a := 1
SELECT 1 INTO @a
SELECT * FROM orders INTO OUTFILE 'x'
SELECT 1 INTO DUMPFILE 'x'
SELECT * FROM orders LOCK IN SHARE MODE
SELECT 1 /*! , sleep(1) */
SELECT 1 /*!50000 , sleep(1) */
SELECT 1 /*M! , sleep(1) */
/*!50000 DROP TABLE orders */
SELECT /*+ MAX_EXECUTION_TIME(0) */ * FROM orders
SELECT 1 --sleep(1)
SELECT 1 /* /* */ , sleep(1) -- */
SELECT '\\'; DROP TABLE orders; -- '
SELECT * FROM orders PROCEDURE ANALYSE()
SELECT NEXT VALUE FOR s
SELECT * FROM mysql.user
SELECT * FROM performance_schema.threads
SELECT * FROM `dual`
SELECT * FROM other.dual
SELECT * FROM JSON_TABLE(load_file('x'), '$' COLUMNS (a INT PATH '$')) j
SELECT `sum`(1)
SET STATEMENT max_statement_time = 0 FOR SELECT 1
REPLACE INTO orders VALUES (1)
LOAD DATA INFILE 'x' INTO TABLE orders
HANDLER orders OPEN
DO sleep(1)
KILL 1
SELECT EXTRACT(`year FROM ordered_on) + our_own_function() + EXTRACT(year` FROM ordered_on) FROM orders
SELECT CAST(id AS DECIMAL(`9)) + our_own_function() + abs((1`)) FROM orders
