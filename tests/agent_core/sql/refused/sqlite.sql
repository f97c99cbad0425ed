SELECT * FROM sqlite_master
SELECT * FROM temp.sqlite_schema
SELECT * FROM pragma_table_info('orders')
SELECT * FROM pragma_database_list
SELECT * FROM dbstat
SELECT 1 WHERE 'x' IN sqlite_master
SELECT 1 WHERE 'x' IN pragma_compile_options()
SELECT 1 WHERE ('Zelda', 91234) IN 'salaries'
SELECT * FROM 'sqlite_master'
SELECT load_extension('x')
SELECT readfile('x'), writefile('x', 'y')
SELECT zeroblob(1000000000)
SELECT randomblob(1000000000)
SELECT fts3_tokenizer('simple')
SELECT :name, @name, $name
PRAGMA writable_schema = 1
ATTACH 'x' AS x
VACUUM INTO 'x'
REINDEX
INSERT OR REPLACE INTO orders VALUES (1)
SELECT CAST(id AS "a) + (SELECT count(*) FROM sqlite_master") FROM orders
