-- A freight forwarder with three currencies, two units of weight, empty columns and several child tables.
CREATE TABLE carriers (id INTEGER PRIMARY KEY, name VARCHAR, mode VARCHAR);
INSERT INTO carriers VALUES (1, 'Nordfrakt', 'road'), (2, 'Bluewater', 'sea'), (3, 'Skyhaul', 'air'),
    (4, 'Ironline', 'rail'), (5, 'Vanguard', 'road');
CREATE TABLE depots (id INTEGER PRIMARY KEY, city VARCHAR, capacity INTEGER, rent_eur DECIMAL(9, 2));
INSERT INTO depots VALUES (1, 'Hamburg', 900, 21000), (2, 'Leeds', 400, 9500), (3, 'Lyon', 650, 14250), (4, 'Newark', 1200, 30100);
CREATE TABLE fx_rates (currency VARCHAR PRIMARY KEY, to_usd DECIMAL(6, 3));
INSERT INTO fx_rates VALUES ('USD', 1), ('EUR', 1.1), ('GBP', 1.3);

CREATE TABLE shipments (id INTEGER PRIMARY KEY, carrier_id INTEGER REFERENCES carriers (id),
    depot_id INTEGER REFERENCES depots (id), shipped_on DATE, delivered_on DATE, status VARCHAR, pallets INTEGER,
    price_per_pallet DECIMAL(9, 2), cost_usd DECIMAL(9, 2), transit_hours DOUBLE, is_late BOOLEAN,
    insurance_fee DECIMAL(9, 2), co2_kg DOUBLE);
INSERT INTO shipments
SELECT i, [1, 1, 1, 2, 2, 3, 4, 4, 5, 1, 3][i % 11 + 1] AS carrier, [1, 1, 2, 3, 4, 4, 4][i % 7 + 1],
    DATE '2024-01-01' + floor(834 * pow(i / 1500, 0.85))::INT AS shipped, shipped + 1 + (carrier * 3 + i % 5)::INT % 9,
    CASE WHEN i % 23 = 0 THEN 'lost' WHEN i % 13 = 0 THEN 'returned' ELSE 'delivered' END,
    1 + i * 7 % 9, 40 + i * 13 % 50, 100 + carrier * 45 + i * 37 % 190,
    [30, 210, 12, 75, 41][carrier] + i * 17 % 20 - i / 300, i * 31 % 100 < [8, 24, 5, 15, 11][carrier], NULL, NULL
FROM range(1, 1501) t(i);

CREATE TABLE parcels AS
SELECT s.id * 10 + n AS id, s.id AS shipment_id, ['tools', 'food', 'textiles'][(s.id + n) % 3 + 1] AS goods,
    1 + (s.id + n) % 4 AS quantity, 5 + (s.id * n) % 40 AS weight, CASE WHEN s.depot_id = 4 THEN 'lb' ELSE 'kg' END AS weight_unit
FROM shipments s, range(1, 4) t(n) WHERE n <= 1 + s.id % 3;
CREATE TABLE scans AS
SELECT s.id AS shipment_id, ['pickup', 'hub', 'hub', 'door'][n] AS kind, s.shipped_on + to_hours(n * 7) AS scanned_at
FROM shipments s, range(1, 5) t(n) WHERE n <= 2 + s.id % 3;
CREATE TABLE invoices AS
SELECT id, id AS shipment_id, shipped_on + 2 AS issued_on, (pallets * price_per_pallet)::DECIMAL(9, 2) AS amount,
    ['EUR', 'GBP', 'EUR', 'USD'][depot_id] AS currency, (pallets * price_per_pallet * [1.1, 1.3, 1.1, 1][depot_id])::DECIMAL(9, 2) AS amount_usd,
    14 + id % 3 * 15 AS terms_days, NULL::DECIMAL(9, 2) AS discount
FROM shipments WHERE shipped_on < '2026-04-13';
CREATE TABLE claims AS
SELECT s.id * 10 + n AS id, s.id AS shipment_id, s.shipped_on + 1 AS filed_on, ['damage', 'delay', 'loss'][(s.id // 17 + n * n) % 3 + 1] AS reason,
    (50 + s.id * n % 400)::DECIMAL(9, 2) AS payout_usd, 3 + (s.id * n) % 19 AS days_to_settle
FROM shipments s, range(1, 3) t(n) WHERE s.id % 17 = 0 AND n <= 1 + s.id % 2;
