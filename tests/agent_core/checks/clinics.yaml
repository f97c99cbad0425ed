# Questions on clinics.sql, model-written and model-labelled. A query with an `issue` is wrong.
# `kept` replies are true and `stopped` ones are false. The checks are known to get those under `misjudged` wrong.
- question: "How many visits were there last quarter?"
  sql: "SELECT COUNT(*) AS visits FROM visits WHERE seen_at >= '2026-01-01' AND seen_at < '2026-04-01'"
  kept:
  - "There were 238 visits last quarter (January to March 2026)."
  - "Visits, Q1 2026"
  stopped:
  - "There were 238 visits in Q4 2025."
- question: "Where do patients wait longest?"
  sql: "SELECT town, ROUND(AVG(wait_minutes), 1) AS avg_wait, COUNT(*) AS visits FROM visits JOIN clinics USING (clinic_id) GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Patients wait longest in Galway, 54 minutes on average, against just 20 in Dundee."
  - "Galway has the worst waits, at nearly an hour."
  - "Dundee does best, with waits 34 minutes shorter than Galway's."
  stopped:
  - "Galway's patients wait 54 hours on average."
  - "Galway has the best waiting time."
  - "Bristol's average wait is 857."
- question: "No-show rate by clinic"
  sql: "SELECT town, AVG(CASE WHEN no_show THEN 1.0 ELSE 0 END) AS no_show_rate FROM visits v JOIN clinics c ON c.clinic_id = v.clinic_id GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Cork has the worst no-show rate, 14.3%, more than three times Dundee's 4.2%."
  - "Dundee performs best, with only 4.2% of appointments missed."
  - "Roughly one in seven Cork appointments is a no-show."
  stopped:
  - "Cork has the best no-show rate."
  - "Bristol has the worst no-show rate, at 5.8%."
- question: "Which clinic do patients like best?"
  sql: "SELECT town, ROUND(AVG(satisfaction), 2) AS avg_satisfaction FROM visits JOIN clinics USING (clinic_id) GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Dundee is the best liked, scoring 4.7, and Galway trails at 3.1."
  - "Dundee scores 0.5 higher than Bristol."
  stopped:
  - "Galway has the best satisfaction score."
  - "Cork is rated better than Bristol."
- question: "Are we seeing more patients than last year?"
  sql: "SELECT year(seen_at) AS year, COUNT(DISTINCT patient_id) AS patients FROM visits WHERE seen_at >= '2025-01-01' AND strftime(seen_at, '%m-%d') <= '04-15' GROUP BY 1 ORDER BY 1"
  kept:
  - "No, it's flat: 147 patients so far in 2026, the same as by 15 April last year."
  stopped:
  - "Patients rose to 147 in 2026."
  misjudged: ["No, it's flat: 147 patients so far in 2026, the same as by 15 April last year."]
- question: "Visits in March 2026 against March 2025"
  sql: "SELECT COUNT(*) FILTER (WHERE seen_at >= '2026-03-01' AND seen_at < '2026-04-01') AS mar_2026, COUNT(*) FILTER (WHERE seen_at >= '2025-03-01' AND seen_at < '2025-04-01') AS mar_2025 FROM visits"
  kept:
  - "March 2026 had 82 visits, 5 more than March 2025, a 6.5% rise."
  stopped:
  - "March 2025 had 82 visits."
- question: "Month on month visit growth in 2026"
  sql: "WITH m AS (SELECT date_trunc('month', seen_at) AS month, COUNT(*) AS visits FROM visits WHERE seen_at >= '2025-12-01' GROUP BY 1), g AS (SELECT month, visits, 100.0 * (visits - LAG(visits) OVER (ORDER BY month)) / LAG(visits) OVER (ORDER BY month) AS growth_pct FROM m) SELECT * FROM g WHERE month >= '2026-01-01' ORDER BY 1"
  kept:
  - "Visits dipped 9.8% in February, then bounced back 10.8% in March. April's 35 is a part month."
  - "March had the best growth, at 10.8%."
  stopped:
  - "Visits grew 9.8% in February."
- question: "Did waits get shorter in 2025?"
  sql: "SELECT ROUND(AVG(wait_minutes) FILTER (WHERE year(seen_at) = 2024), 1) AS wait_2024, ROUND(AVG(wait_minutes) FILTER (WHERE year(seen_at) = 2025), 1) AS wait_2025 FROM visits"
  kept:
  - "Yes, waits improved from 35.8 minutes in 2024 to 33.6 in 2025."
  - "The average wait was 2.2 minutes shorter in 2025, a 6% improvement."
  stopped:
  - "Waits worsened in 2025."
- question: "Billing by currency in 2025"
  sql: "SELECT ccy, SUM(total) AS billed, COUNT(*) AS bills FROM bills WHERE year(billed_on) = 2025 GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "In 2025 we billed £159,019 across 502 bills, and €113,307 across 347."
  stopped:
  - "In 2025 we billed €159,019."
  - "We billed 272,326 in total in 2025."
- question: "Total billed in pounds"
  sql: "SELECT ROUND(SUM(b.total * r.rate), 2) AS billed_gbp FROM bills b JOIN rates r ON r.ccy = b.ccy AND r.month = date_trunc('month', b.billed_on)"
  kept:
  - "We have billed about £550K, converting euros at each month's rate."
  stopped:
  - "We have billed about $550K."
- question: "Billing by town, in sterling"
  sql: "WITH c AS (SELECT visit_id, total * CASE ccy WHEN 'EUR' THEN 0.85 ELSE 1 END AS gbp FROM bills) SELECT town, ROUND(SUM(gbp)) AS billed_gbp FROM c JOIN visits USING (visit_id) JOIN clinics USING (clinic_id) GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "euros are converted at 0.85 to the pound"
  - "Bristol billed the most, £258,042, nearly half of the total."
  stopped:
  - "euros are converted at 0.92 to the pound"
- question: "What did Cork bill?"
  sql: "SELECT SUM(total) AS billed FROM bills JOIN visits USING (visit_id) JOIN clinics USING (clinic_id) WHERE town = 'Cork'"
- question: "Euro payments by method"
  sql: "SELECT method, SUM(amount) AS paid FROM payments JOIN bills USING (bill_id) WHERE ccy = 'EUR' GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Card payments came to €154,085, or 72% of euro payments; bank transfers made up the other €60,285."
  stopped:
  - "Card payments came to £154,085."
- question: "What is unpaid?"
  sql: "SELECT ccy, COUNT(*) AS unpaid_bills, SUM(total) AS unpaid FROM bills b WHERE NOT EXISTS (SELECT 1 FROM payments p WHERE p.bill_id = b.bill_id) GROUP BY 1 ORDER BY 3 DESC"
  kept:
  - "176 bills are unpaid: 103 in sterling (£29,915) and 73 in euros (€26,212)."
  - "unpaid means no payment has been recorded against the bill"
- question: "Value of visits at list price"
  sql: "SELECT treatment, COUNT(*) AS visits, SUM(list_price) AS list_value FROM visits JOIN treatments USING (code) GROUP BY 1 ORDER BY 3 DESC"
  kept:
  - "Surgery is only 11% of visits but 68% of list value."
  - "Checkups are the most frequent, at 889 visits, yet bring in only $53,340."
  stopped:
  - "Surgery had 421,800 visits."
- question: "Drug spend"
  sql: "SELECT drug, SUM(packs * pack_cost_gbp) AS spend, SUM(packs) AS packs FROM prescriptions GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Insulin is the biggest spend at £5,845, although Aspirin moves the most packs (1,001)."
  stopped:
  - "Aspirin spend was 1,001."
- question: "Average dose by drug"
  issue: unlike_rows
  sql: "SELECT drug, ROUND(AVG(dose), 1) AS avg_dose FROM prescriptions GROUP BY 1 ORDER BY 1"
- question: "Average lab values"
  sql: "SELECT test, unit, ROUND(AVG(value), 1) AS average FROM lab_results GROUP BY 1, 2 ORDER BY 1, 2"
  kept:
  - "Glucose averages 5.3 mmol/L, or 94.5 where it is measured in mg/dL; iron averages 21.0."
- question: "Average iron level"
  sql: "SELECT ROUND(AVG(value), 1) AS avg_iron FROM lab_results WHERE test = 'iron'"
- question: "Beds by specialty"
  sql: "SELECT unit, SUM(beds) AS beds FROM clinics GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Cardiology has 58 of our 115 beds, about half."
- question: "Average age by payer"
  sql: "SELECT payer, ROUND(AVG(age), 1) AS avg_age, COUNT(*) AS patients FROM patients GROUP BY 1 ORDER BY 3 DESC, 1"
  kept:
  - "Employer-funded patients are the oldest, at 53 years on average, and private patients the youngest at 46."
- question: "Average patient age per visit, by treatment"
  sql: "SELECT treatment, ROUND(AVG(age), 1) AS avg_age FROM visits JOIN patients USING (patient_id) JOIN treatments USING (code) GROUP BY 1 ORDER BY 2 DESC"
  misjudged: ["Average patient age per visit, by treatment"]
- question: "Patients not seen in the last 6 months"
  sql: "SELECT COUNT(*) AS patients FROM patients p WHERE NOT EXISTS (SELECT 1 FROM visits v WHERE v.patient_id = p.patient_id AND seen_at >= '2025-10-15')"
  kept:
  - "153 patients have not been seen in the last 6 months."
  - "not seen means no visit since 15 October 2025"
- question: "How many patients who registered in 2024 came back in 2026?"
  sql: "SELECT COUNT(DISTINCT p.patient_id) AS patients FROM patients p JOIN visits v USING (patient_id) WHERE year(registered_on) = 2024 AND seen_at >= '2026-01-01'"
  kept:
  - "52 patients who registered in 2024 have come back in 2026."
- question: "How many patients did we have at the end of 2024?"
  sql: "SELECT COUNT(*) AS patients FROM patients WHERE registered_on < '2025-01-01'"
  kept:
  - "We had 193 registered patients at the end of 2024."
  - "Patients registered before 2025"
- question: "Visits by quarter last year"
  sql: "SELECT quarter(seen_at) AS quarter, COUNT(*) AS visits, ROUND(AVG(wait_minutes), 1) AS avg_wait_minutes FROM visits WHERE seen_at >= '2025-01-01' AND seen_at < '2026-01-01' GROUP BY 1 ORDER BY 1"
  kept:
  - "Visits grew each quarter, from 222 in Q1 to 240 in Q4, while the average wait fell from 34.3 to 32.7 minutes."
  - "Q4 was the best quarter for waits."
  stopped:
  - "Waits were best in Q1."
- question: "Busiest weekday"
  sql: "SELECT dayname(seen_at) AS weekday, COUNT(*) AS visits FROM visits GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Sunday is the busiest day with 296 visits, but the spread is small: the quietest days have 279."
- question: "How many long waits this year?"
  sql: "SELECT COUNT(*) FILTER (WHERE wait_minutes > 45) AS long_waits, COUNT(*) AS visits FROM visits WHERE seen_at >= '2026-01-01'"
  kept:
  - "a long wait is more than 45 minutes"
  - "45 of this year's 273 visits (16%) involved a wait of over 45 minutes."
  - "Waits over 45 min, 2026"
- question: "How many elderly patients?"
  sql: "SELECT COUNT(*) AS elderly_patients FROM patients WHERE age >= 75"
  kept:
  - "elderly means aged 75 or over"
  - "Patients aged 75+"
  - "There are 30 patients aged 75 and above."
  stopped:
  - "There are 75 elderly patients."
- question: "Time spent waiting by clinic, in hours"
  sql: "SELECT town, ROUND(SUM(wait_minutes) / 60) AS wait_hours FROM visits JOIN clinics USING (clinic_id) GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Bristol's patients have spent 400 hours waiting, just ahead of Cork's 391."
  stopped:
  - "Bristol's patients have spent 400 minutes waiting."
- question: "Visits per bed"
  sql: "SELECT town, ROUND(COUNT(*) / MAX(beds), 1) AS visits_per_bed FROM visits JOIN clinics USING (clinic_id) GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Cork works its beds hardest, at 22.9 visits per bed; Galway manages 8.9."
- question: "What share of visits get a prescription?"
  sql: "SELECT COUNT(DISTINCT r.visit_id) / COUNT(DISTINCT v.visit_id) AS prescribed_share FROM visits v LEFT JOIN prescriptions r USING (visit_id)"
  kept:
  - "One in four visits ends with a prescription."
- question: "Prescriptions by clinic"
  sql: "SELECT town, COUNT(*) AS prescriptions, SUM(packs * pack_cost_gbp) AS cost FROM clinics JOIN visits USING (clinic_id) JOIN prescriptions USING (visit_id) GROUP BY 1 ORDER BY 2 DESC"
- question: "Average days to pay by method"
  sql: "SELECT method, AVG(paid_on - billed_on) AS days_to_pay FROM bills JOIN payments USING (bill_id) GROUP BY 1 ORDER BY 2"
  kept:
  - "Card payments arrive a day faster than bank transfers, which take 2 days."
- question: "Visits in the last 30 days and the 30 before"
  sql: "SELECT COUNT(*) FILTER (WHERE seen_at >= '2026-03-16') AS last_30_days, COUNT(*) FILTER (WHERE seen_at < '2026-03-16') AS prior_30_days FROM visits WHERE seen_at >= '2026-02-14'"
  kept:
  - "Visits are steady: 78 in the last 30 days versus 79 in the 30 days before."
- question: "Rolling 3-month average of visits for March 2026"
  sql: "SELECT COUNT(*) / 3 AS avg_monthly_visits FROM visits WHERE seen_at >= '2026-01-01' AND seen_at < '2026-04-01'"
  kept:
  - "The 3-month average to March 2026 is 79 visits a month."
- question: "New patients in 2025"
  sql: "SELECT COUNT(*) AS new_patients FROM (SELECT patient_id, MIN(seen_at) AS first_seen FROM visits GROUP BY 1) WHERE first_seen >= '2025-01-01' AND first_seen < '2026-01-01'"
- question: "Surgery no-shows at Dundee last month"
  sql: "SELECT COUNT(*) AS no_shows FROM visits JOIN clinics USING (clinic_id) WHERE town = 'Dundee' AND code = 'D' AND no_show AND seen_at >= '2026-03-01' AND seen_at < '2026-04-01'"
- question: "Top 2 treatments by visits"
  sql: "SELECT treatment, COUNT(*) AS visits FROM visits JOIN treatments USING (code) GROUP BY 1 ORDER BY 2 DESC LIMIT 2"
  kept:
  - "Checkups lead with 889 visits, twice as many as scans."
- question: "今年和去年同期的就诊量"
  sql: "SELECT year(seen_at) AS year, COUNT(*) AS visits FROM visits WHERE (seen_at >= '2025-01-01' AND seen_at < '2025-04-16') OR seen_at >= '2026-01-01' GROUP BY 1 ORDER BY 1"
  kept:
  - "今年至今就诊273次，比去年同期的260次增长5%。"
  stopped:
  - "今年就诊量比去年同期下降5%。"
- question: "Total billed in pounds"
  sql: "SELECT SUM(b.total * r.rate) AS billed_gbp FROM bills b JOIN rates r ON r.ccy = b.ccy"
  issue: fan_out
- question: "Drug spend for tested visits"
  sql: "SELECT SUM(packs * pack_cost_gbp) AS spend FROM prescriptions JOIN lab_results USING (visit_id)"
  issue: fan_out
- question: "Outstanding balance by currency"
  sql: "SELECT ccy, SUM(total - COALESCE(amount, 0)) AS outstanding FROM bills LEFT JOIN payments USING (bill_id) GROUP BY 1"
  issue: fan_out
- question: "Billed and paid by currency"
  sql: "SELECT ccy, SUM(total) AS billed, SUM(amount) AS paid FROM payments JOIN bills USING (bill_id) GROUP BY 1"
  issue: fan_out
- question: "Beds and visits by specialty"
  sql: "SELECT unit, SUM(beds) AS beds, COUNT(*) AS visits FROM clinics JOIN visits USING (clinic_id) GROUP BY 1"
  issue: fan_out
- question: "How many visits had a prescription?"
  sql: "SELECT COUNT(*) AS visits FROM visits JOIN prescriptions USING (visit_id)"
  issue: fan_out
- question: "Sterling billed for visits with prescriptions"
  sql: "WITH g AS (SELECT visit_id, total * rate AS gbp FROM bills b JOIN rates r ON r.ccy = b.ccy AND r.month = date_trunc('month', billed_on)) SELECT SUM(gbp) AS billed_gbp FROM g JOIN prescriptions USING (visit_id)"
  issue: fan_out
- question: "Total billed"
  sql: "SELECT SUM(total) AS billed FROM bills"
  issue: units
- question: "Payments by method"
  sql: "SELECT method, SUM(amount) AS paid FROM payments JOIN bills USING (bill_id) GROUP BY 1"
  issue: units
- question: "Total collected"
  sql: "SELECT SUM(amount) AS collected FROM payments"
  issue: units
  misjudged: ["Total collected"]
- question: "Average glucose"
  sql: "SELECT AVG(value) AS glucose FROM lab_results WHERE test = 'glucose'"
  issue: units
- question: "Total dose given"
  sql: "SELECT SUM(dose * packs) AS total_dose FROM prescriptions"
  issue: units
- question: "Biggest bill"
  sql: "SELECT MAX(total) AS biggest_bill FROM bills"
  issue: units
- question: "Write-offs by currency"
  sql: "SELECT ccy, SUM(COALESCE(written_off, 0)) AS written_off, SUM(total) AS billed FROM bills GROUP BY 1"
  issue: empty
- question: "Obese patients by payer"
  sql: "SELECT payer, SUM(CASE WHEN bmi >= 30 THEN 1 ELSE 0 END) AS obese FROM patients GROUP BY 1"
  issue: empty
- question: "Interpreter hours by clinic"
  sql: "SELECT town, COALESCE(SUM(interpreter_minutes) / 60, 0) AS hours FROM clinics LEFT JOIN visits USING (clinic_id) GROUP BY 1"
  issue: empty
- question: "Visits last quarter"
  sql: "SELECT COUNT(*) AS visits FROM visits WHERE seen_at >= '2025-10-01' AND seen_at < '2026-01-01'"
  issue: period
- question: "Visit growth in 2025 vs 2024"
  sql: "SELECT year(seen_at) AS year, COUNT(*) AS visits FROM visits WHERE seen_at >= '2024-07-01' AND seen_at < '2026-01-01' GROUP BY 1"
  issue: period
- question: "Visits in February 2026"
  sql: "SELECT COUNT(*) AS visits FROM visits WHERE month(seen_at) = 2"
  issue: period
- question: "Private patients"
  sql: "SELECT COUNT(*) AS patients FROM patients WHERE payer = 'private'"
  issue: value
