"""A small shop, in SQL that DuckDB, SQLite, PostgreSQL and MariaDB all take."""

SHOP_SQL = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40), email VARCHAR(60), country VARCHAR(20), region VARCHAR(4));
INSERT INTO customers VALUES
    (1, 'Ada', 'ada@example.com', 'Germany', 'EU'), (2, 'Bruno', 'bruno@example.com', 'France', 'EU'),
    (3, 'Carla', 'carla@example.com', 'USA', 'US'), (4, '大卫', NULL, 'China', 'APAC'),
    (5, 'Edda', 'edda@example.com', 'Germany', 'EU');

CREATE TABLE products (id INTEGER PRIMARY KEY, name VARCHAR(40), category VARCHAR(20), price DECIMAL(10, 2));
INSERT INTO products VALUES (1, 'Kettle', 'Kitchen', 40.00), (2, 'Mug', 'Kitchen', 10.25), (3, 'Tent', 'Outdoor', 200.00);

CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), region VARCHAR(4),
    amount DECIMAL(10, 2), status VARCHAR(12), ordered_on DATE, note VARCHAR(60)
);
INSERT INTO orders VALUES
    (1, 1, 'EU', 50.25, 'paid', '2024-11-03', '17'), (2, 2, 'EU', 200.00, 'paid', '2024-12-24', NULL),
    (3, 3, 'US', 1240.00, 'paid', '2025-01-15', 'top secret'), (4, 1, 'EU', 80.00, 'refunded', '2025-01-31', NULL),
    (5, 4, 'APAC', 20.50, 'paid', '2025-02-01', NULL), (6, 2, 'EU', 410.25, 'paid', '2025-03-09', '23'),
    (7, 3, 'EU', 40.00, 'pending', '2025-03-30', NULL), (8, NULL, NULL, NULL, 'pending', '2025-04-02', NULL);

CREATE TABLE order_items (
    order_id INTEGER REFERENCES orders (id), product_id INTEGER REFERENCES products (id), quantity INTEGER
);
INSERT INTO order_items VALUES
    (1, 1, 1), (1, 2, 1), (2, 3, 1), (3, 3, 6), (3, 1, 1), (4, 1, 2), (5, 2, 2), (6, 3, 2), (6, 2, 1), (7, 1, 1);

CREATE TABLE salaries (employee VARCHAR(40), pay DECIMAL(10, 2));
INSERT INTO salaries VALUES ('Zelda', 91234.00), ('Yuri', 64321.00);

CREATE VIEW payroll AS SELECT employee, pay FROM salaries;
CREATE VIEW order_contacts AS
    SELECT o.id AS order_id, o.amount, c.email FROM orders AS o JOIN customers AS c ON c.id = o.customer_id;
"""

EU_ROLE = {
    "hide": ["salaries"],
    "mask": ["customers.email"],
    "rows": {"orders": "region = 'EU'", "customers": "region = 'EU'"},
    "open": ["products", "order_items", "order_contacts"],
}
ACCESS = {"roles": {"eu": EU_ROLE, "everything": {}}}

KNOWLEDGE = """
metrics:
  revenue: {table: orders, agg: sum, of: amount, time: ordered_on, filter: "status = 'paid'", synonyms: [sales, 销售额]}
  orders: {table: orders, agg: count, time: ordered_on}
  refunds: {table: orders, agg: count, time: ordered_on, filter: "status = 'refunded'"}
  refund rate: {numerator: refunds, denominator: orders}
  buyers: {table: orders, agg: count_distinct, of: customer_id, time: ordered_on}
  units: {table: order_items, agg: sum, of: quantity, time: orders.ordered_on}
  wages: {table: salaries, agg: sum, of: pay}
dimensions:
  country: {column: customers.country, synonyms: [国家]}
  region: {column: orders.region}
  category: {column: products.category}
verified:
  - question: Who are the top 2 customers in Germany in 2025?
    sql: >
      SELECT c.name, SUM(o.amount) AS spent FROM orders o JOIN customers c ON c.id = o.customer_id
      WHERE c.country = 'Germany' AND o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01'
      GROUP BY c.name ORDER BY spent DESC LIMIT 2
"""
