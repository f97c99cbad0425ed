-- Three full years and this one of an outdoor and home shop. Chance comes from a hash, so every build agrees.
CREATE TEMP MACRO chance(salt, id) AS hash(salt || ':' || id) % 1000003 / 1000003;
CREATE TEMP MACRO pick(choices, roll) AS choices[1 + floor(roll * len(choices))::INTEGER];
SET VARIABLE opened = make_date(year(getvariable('today')) - 3, 1, 1);

CREATE TABLE categories (id INTEGER PRIMARY KEY, name VARCHAR);
INSERT INTO categories VALUES (1, 'Camping'), (2, 'Clothing'), (3, 'Cycling'), (4, 'Kitchen'), (5, 'Garden');

CREATE TABLE products (
    id INTEGER PRIMARY KEY, name VARCHAR, category_id INTEGER, price DECIMAL(8, 2), cost DECIMAL(8, 2)
);
INSERT INTO products
SELECT id, name, category, price, price * (0.4 + 0.25 * chance('cost', id))
FROM (VALUES
    (1, 'Steel Bottle', 1, 19.50), (2, 'Wool Socks', 2, 14.00), (3, 'Enamel Mug', 4, 11.90),
    (4, 'Bike Light', 3, 24.90), (5, 'Head Torch', 1, 29.00), (6, 'Herb Planter', 5, 22.50),
    (7, 'Fleece Jacket', 2, 69.00), (8, 'Coffee Press', 4, 34.90), (9, 'Floor Pump', 3, 39.00),
    (10, 'Pruning Shears', 5, 27.50), (11, 'Sleeping Bag', 1, 119.00), (12, 'Rain Shell', 2, 139.00),
    (13, 'Iron Skillet', 4, 49.00), (14, 'Helmet', 3, 79.00), (15, 'Watering Can', 5, 18.90),
    (16, 'Camp Stove', 1, 64.50), (17, 'Hiking Boots', 2, 159.00), (18, 'Chef Knife', 4, 89.00),
    (19, 'Pannier Bag', 3, 84.90), (20, 'Hammock', 5, 59.00), (21, 'Two-Person Tent', 1, 249.00)
) AS listed (id, name, category, price);

CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR, country VARCHAR, segment VARCHAR, signed_up_on DATE);
INSERT INTO customers
SELECT
    id,
    pick(['Ana', 'Ben', 'Chen', 'Dara', 'Eli', 'Femi', 'Gus', 'Hana', 'Ivo', 'Jun', 'Kai', 'Lea', 'Mo', 'Noor'], chance('first', id))
        || ' ' || chr(65 + floor(26 * chance('middle', id))::INTEGER) || '. '
        || pick(['Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Larch', 'Maple', 'Oak', 'Pine', 'Rowan', 'Willow'], chance('last', id)),
    pick(['USA', 'Germany', 'United Kingdom', 'France', 'Canada', 'Japan', 'Netherlands', 'Australia', 'Brazil', 'Sweden'],
         chance('country', id) ** 1.9),
    CASE WHEN chance('segment', id) < 0.12 THEN 'Business' ELSE 'Consumer' END,
    getvariable('opened') + ((id - 6000) // 25)::INTEGER
FROM range(1, 6000 + 25 * (getvariable('today') - getvariable('opened'))) AS ids (id);

-- Growth of about a quarter a year, a summer and a Christmas season, and busier weekends.
CREATE TEMP TABLE placed AS
WITH days AS (
    SELECT
        age,
        getvariable('opened') + age::INTEGER AS day,
        70 * 1.24 ** (age / 365) * (0.88 + 0.24 * chance('day', age))
            * [0.8, 0.78, 0.9, 1, 1.12, 1.2, 1.15, 1.02, 0.92, 0.95, 1.35, 1.5][month(day)]
            * CASE WHEN isodow(day) > 5 THEN 1.15 ELSE 1 END AS orders
    FROM range(getvariable('today') - getvariable('opened') + 1) AS ages (age)
)
SELECT row_number() OVER (ORDER BY age, nth) AS id, age, day
FROM (SELECT age, day, unnest(range(orders::INTEGER)) AS nth FROM days);

CREATE TABLE order_items (order_id INTEGER, product_id INTEGER, quantity INTEGER, amount DECIMAL(10, 2));
INSERT INTO order_items
SELECT order_id, product_id, quantity, quantity * price
FROM (
    SELECT DISTINCT ON (order_id, product_id)
        id AS order_id,
        1 + floor(21 * chance('product', id * 4 + line) ** 1.5) AS product_id,
        1 + floor(3 * chance('quantity', id * 4 + line) ** 5) AS quantity
    FROM (SELECT id, unnest(range(1 + floor(4 * chance('lines', id) ** 2.5)::INTEGER)) AS line FROM placed)
    ORDER BY order_id, product_id, line
)
JOIN products ON products.id = product_id
ORDER BY order_id, product_id;

CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER, ordered_on DATE, channel VARCHAR, status VARCHAR, total DECIMAL(10, 2)
);
INSERT INTO orders
SELECT
    id,
    1 + floor((5990 + 25 * age) * chance('customer', id) ** 1.3),
    day,
    CASE WHEN chance('channel', id) < 0.15 + age / 5000 THEN 'App' WHEN chance('channel', id) < 0.85 THEN 'Web' ELSE 'Store' END,
    CASE WHEN chance('status', id) < 0.03 THEN 'cancelled' WHEN chance('status', id) < 0.08 THEN 'returned' ELSE 'completed' END,
    total
FROM placed JOIN (SELECT order_id AS id, sum(amount) AS total FROM order_items GROUP BY ALL) USING (id)
ORDER BY id;

-- The story: since the start of last month, most checkouts in the app have failed in the USA.
DELETE FROM orders
WHERE ordered_on >= date_trunc('month', getvariable('today')) - INTERVAL 1 MONTH
    AND channel = 'App'
    AND customer_id IN (SELECT id FROM customers WHERE country = 'USA')
    AND chance('checkout', id) < 0.85;
DELETE FROM order_items WHERE order_id NOT IN (SELECT id FROM orders);

CREATE TABLE returns (order_id INTEGER PRIMARY KEY, returned_on DATE, reason VARCHAR);
INSERT INTO returns
SELECT
    id,
    least(getvariable('today'), ordered_on + 3 + floor(18 * chance('delay', id))::INTEGER),
    pick(['Wrong size', 'Changed mind', 'Damaged', 'Arrived late', 'Not as described'], chance('reason', id) ** 1.6)
FROM orders WHERE status = 'returned';
