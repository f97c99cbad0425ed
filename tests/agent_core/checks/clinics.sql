-- A group of clinics that bills in two currencies, with lab results in several units and empty columns.
CREATE TABLE clinics (clinic_id INTEGER PRIMARY KEY, town VARCHAR, unit VARCHAR, beds INTEGER);
INSERT INTO clinics VALUES (1, 'Bristol', 'Cardiology', 40), (2, 'Cork', 'Oncology', 25), (3, 'Dundee', 'Cardiology', 18), (4, 'Galway', 'Maternity', 32);
CREATE TABLE treatments (code VARCHAR PRIMARY KEY, treatment VARCHAR, list_price DECIMAL(8, 2));
INSERT INTO treatments VALUES ('A', 'Checkup', 60), ('B', 'Scan', 240), ('C', 'Physio', 85), ('D', 'Surgery', 1900);
CREATE TABLE rates AS SELECT ccy, DATE '2024-01-01' + to_months(m::INT) AS month, CASE ccy WHEN 'GBP' THEN 1 ELSE 0.84 + m / 1000 END AS rate
FROM (VALUES ('GBP'), ('EUR')) c(ccy), range(28) t(m);

CREATE TABLE patients AS
SELECT i AS patient_id, ['Private', 'Public', 'Public', 'Employer'][i % 4 + 1] AS payer, DATE '2023-06-01' + (i * 3)::INT AS registered_on,
    18 + i * 7 % 70 AS age, NULL::DOUBLE AS bmi
FROM range(1, 301) t(i);
CREATE TABLE visits AS
SELECT i AS visit_id, 1 + i * i % 293 AS patient_id, [1, 1, 1, 2, 2, 3, 4][i % 7 + 1] AS clinic_id, ['A', 'A', 'B', 'C', 'A', 'C', 'D', 'B', 'A'][i % 9 + 1] AS code,
    TIMESTAMP '2024-01-01 09:00' + to_days(floor(834 * pow(i / 2000, 0.9))::INT) + to_hours(i % 8) AS seen_at,
    [22, 35, 14, 48][clinic_id] + i * 11 % 17 - i // 400 AS wait_minutes, i * 37 % 100 < [6, 14, 4, 9][clinic_id] AS no_show,
    [4.1, 3.4, 4.6, 3.0][clinic_id] + i % 3 / 10 AS satisfaction, NULL::INTEGER AS interpreter_minutes
FROM range(1, 2001) t(i);
CREATE TABLE bills AS
SELECT visit_id AS bill_id, visit_id, seen_at::DATE AS billed_on, CASE WHEN clinic_id IN (2, 4) THEN 'EUR' ELSE 'GBP' END AS ccy,
    (list_price + visit_id % 20)::DECIMAL(9, 2) AS total, NULL::DECIMAL(9, 2) AS written_off
FROM visits JOIN treatments USING (code) WHERE NOT no_show;
CREATE TABLE payments AS
SELECT bill_id, billed_on + n::INT AS paid_on, (total / (1 + bill_id % 2))::DECIMAL(9, 2) AS amount, ['card', 'bank'][n] AS method
FROM bills, range(1, 3) t(n) WHERE n <= 1 + bill_id % 2 AND bill_id % 10 <> 0 AND billed_on < '2026-04-13';
CREATE TABLE lab_results AS
SELECT visit_id, ['glucose', 'iron'][n] AS test, CASE WHEN n = 2 THEN 'umol/L' WHEN clinic_id = 2 THEN 'mg/dL' ELSE 'mmol/L' END AS unit,
    (4 + visit_id % 30 / 10) * CASE WHEN n = 2 THEN 4 WHEN clinic_id = 2 THEN 18 ELSE 1 END AS value
FROM visits, range(1, 3) t(n) WHERE visit_id % 5 = 0;
CREATE TABLE prescriptions AS
SELECT visit_id, ['Aspirin', 'Insulin', 'Statin'][n] AS drug, 10 * n + visit_id % 5 AS dose, ['mg', 'ml', 'mg'][n] AS dose_unit,
    1 + visit_id % 3 AS packs, (3.5 * n)::DECIMAL(6, 2) AS pack_cost_gbp
FROM visits, range(1, 4) t(n) WHERE visit_id % 4 = 0 AND n <= 1 + visit_id % 3;
