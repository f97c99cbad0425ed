# Questions on freight.sql, model-written and model-labelled. A query with an `issue` is wrong.
# `kept` replies are true and `stopped` ones are false. The checks are known to get those under `misjudged` wrong.
- question: "How many shipments did we send in 2025?"
  sql: "SELECT COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2025-01-01' AND shipped_on < '2026-01-01'"
  kept:
  - "We sent 715 shipments in 2025."
  - "715 shipments went out last year, or roughly 60 a month."
  - "Shipments in 2025"
  stopped:
  - "We sent 715 pallets in 2025."
  - "We spent $715 on shipments in 2025."
  misjudged: ["We sent 715 pallets in 2025."]
- question: "Which carrier has the best late rate?"
  sql: "SELECT c.name AS carrier, AVG(s.is_late::INT) AS late_rate, COUNT(*) AS shipments FROM shipments s JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2"
  kept:
  - "Skyhaul has the best late rate at 5.1%, while Bluewater is the worst at 24.1%."
  - "Skyhaul is the most reliable: only 5.1% of its 272 shipments were late."
  - "Bluewater is late on nearly one in four shipments, almost five times Skyhaul's rate."
  - "Nordfrakt handles the most shipments (546) and still keeps its late rate to 8.2%."
  stopped:
  - "Vanguard has the best late rate at 10.3%."
  - "Bluewater has the best late rate at 24.1%."
  - "Skyhaul has the worst late rate."
  - "Skyhaul has the highest late rate."
- question: "Which carrier is fastest?"
  sql: "SELECT c.name AS carrier, ROUND(AVG(transit_hours), 1) AS avg_transit_hours FROM shipments s JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2"
  kept:
  - "Skyhaul is fastest, averaging 19 hours in transit; Bluewater is slowest at 217 hours, about 9 days."
  - "Skyhaul gets there in 19 hours on average, roughly half the time of Nordfrakt (37)."
  - "Skyhaul is 18 hours faster than Nordfrakt."
  stopped:
  - "Skyhaul is fastest, averaging 19 days in transit."
  - "Bluewater is the fastest carrier at 217 hours."
  - "Skyhaul is the slowest."
  - "Ironline is faster than Nordfrakt."
- question: "Shipments in 2025 vs 2026"
  sql: "SELECT year(shipped_on) AS year, COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2025-01-01' GROUP BY 1 ORDER BY 1"
  kept:
  - "There were 715 shipments in 2025 and 216 so far in 2026, which covers only January to mid-April."
  - "2026 is at 216 shipments to date, about 30% of the 715 for all of 2025."
- question: "Compare cost in Q1 2025 with Q1 2026"
  sql: "SELECT SUM(cost_usd) FILTER (WHERE shipped_on >= '2025-01-01' AND shipped_on < '2025-04-01') AS cost_q1_2025, SUM(cost_usd) FILTER (WHERE shipped_on >= '2026-01-01' AND shipped_on < '2026-04-01') AS cost_q1_2026 FROM shipments"
  kept:
  - "Cost rose 12% year on year, from $51,166 in Q1 2025 to $57,286 in Q1 2026."
  - "Q1 2026 cost $6,120 more than the same quarter a year earlier."
  stopped:
  - "Cost rose 12%, from €51,166 in Q1 2025 to €57,286 in Q1 2026."
- question: "How much did shipments grow in 2025?"
  sql: "WITH y AS (SELECT year(shipped_on) AS year, COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2024-01-01' AND shipped_on < '2026-01-01' GROUP BY 1) SELECT year, shipments, shipments / LAG(shipments) OVER (ORDER BY year) - 1 AS growth FROM y ORDER BY 1"
  kept:
  - "Shipments grew 25.7% in 2025, to 715 from 569."
  - "Volume was up by about a quarter in 2025: 146 more shipments than in 2024."
- question: "2025 vs 2026, year to date"
  sql: "SELECT year(shipped_on) AS year, SUM(cost_usd) AS cost FROM shipments WHERE year(shipped_on) IN (2025, 2026) AND dayofyear(shipped_on) <= 105 GROUP BY 1 ORDER BY 1"
  kept:
  - "Year to date, cost is $65,690 in 2026 against $59,575 over the same days of 2025, up 10.3%."
- question: "How do 2025 and 2026 compare so far?"
  sql: "SELECT SUM(CASE WHEN shipped_on BETWEEN '2025-01-01' AND '2025-04-15' THEN pallets END) AS pallets_2025, SUM(CASE WHEN shipped_on BETWEEN '2026-01-01' AND '2026-04-15' THEN pallets END) AS pallets_2026 FROM shipments"
  kept:
  - "So far in 2026 we have moved 1,080 pallets, 10.7% more than the 976 at this point in 2025."
- question: "What was cost growth last month?"
  sql: "SELECT SUM(CASE WHEN shipped_on >= '2026-03-01' THEN cost_usd END) AS this_month, SUM(CASE WHEN shipped_on < '2026-03-01' THEN cost_usd END) AS previous_month FROM shipments WHERE shipped_on >= '2026-02-01' AND shipped_on < '2026-04-01'"
  kept:
  - "Cost grew 9.0% in March, from $18,164 in February to $19,805."
  - "March came in at $19,805, up $1,641 on the month before."
  stopped:
  - "Cost fell 9.0% in March."
- question: "Was March 2026 busier than usual?"
  sql: "SELECT AVG(n) AS usual_shipments, MAX(CASE WHEN m = '2026-03-01' THEN n END) AS march_shipments FROM (SELECT date_trunc('month', shipped_on) AS m, COUNT(*) AS n FROM shipments WHERE shipped_on >= '2025-04-01' AND shipped_on < '2026-04-01' GROUP BY 1)"
  kept:
  - "Yes, slightly: March 2026 had 65 shipments against a 12-month average of 61."
  - "March was about 6% busier than usual, with 65 shipments."
- question: "Year over year change in cost for 2025"
  sql: "SELECT SUM(CASE WHEN y = 2025 THEN cost_usd END) / SUM(CASE WHEN y = 2024 THEN cost_usd END) - 1 AS cost_change FROM (SELECT year(shipped_on) AS y, cost_usd FROM shipments WHERE shipped_on < '2026-01-01')"
  kept:
  - "Cost was up 25.5% in 2025 compared with 2024."
- question: "Invoiced amount by currency"
  sql: "SELECT currency, SUM(amount) AS invoiced FROM invoices GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "We invoiced $207,489, €206,792 and £69,436."
  - "USD invoices total 207,489, EUR 206,792 and GBP 69,436; these can't be added without an exchange rate."
  stopped:
  - "We invoiced $483,717 in total."
  - "We invoiced £206,792."
- question: "How much did we invoice in euros?"
  sql: "SELECT SUM(amount) AS invoiced_eur FROM invoices WHERE currency = 'EUR'"
  kept:
  - "We invoiced €206,792 in euros."
  stopped:
  - "We invoiced $206,792."
- question: "Total invoiced in dollars"
  sql: "SELECT SUM(i.amount * f.to_usd) AS invoiced_usd FROM invoices i JOIN fx_rates f USING (currency)"
  kept:
  - "Converted at the stored rates, invoices total $525,227."
  stopped:
  - "Invoices total 525,227 euros."
- question: "Revenue by depot"
  sql: "SELECT d.city, SUM(amount_usd) AS revenue, COUNT(*) AS invoices FROM invoices i JOIN shipments s ON s.id = i.shipment_id JOIN depots d ON d.id = s.depot_id GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Newark brings in the most revenue, $207,489 from 642 invoices, or 40% of the total."
  - "Leeds and Lyon each issued 214 invoices, but Leeds earned about $14K more."
  - "Newark and Hamburg together account for more than two thirds of revenue."
  stopped:
  - "Newark had 207,489 invoices."
  - "Newark's revenue was $642."
  - "Hamburg earned 427 in revenue."
- question: "Local billing by depot"
  issue: unlike_rows
  sql: "SELECT d.city, SUM(amount) AS billed FROM invoices i JOIN shipments s ON s.id = i.shipment_id JOIN depots d ON d.id = s.depot_id GROUP BY 1 ORDER BY 1"
- question: "Total weight by goods"
  sql: "SELECT goods, ROUND(SUM(CASE WHEN weight_unit = 'lb' THEN weight * 0.4536 ELSE weight END)) AS weight_kg FROM parcels GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Weight is spread almost evenly: textiles lead with 18,734 kg, just ahead of tools and food."
  - "Each kind of goods weighs between 18.5 and 18.8 tonnes."
  stopped:
  - "Textiles lead with 18,734 lb."
  misjudged: ["Each kind of goods weighs between 18.5 and 18.8 tonnes."]
- question: "Average payment terms"
  sql: "SELECT ROUND(AVG(terms_days), 1) AS avg_terms_days FROM invoices"
  kept:
  - "Payment terms average 29 days."
  - "Customers get about a month to pay: 29 days on average."
  stopped:
  - "Payment terms average 29 weeks."
- question: "How many items did we ship?"
  sql: "SELECT SUM(quantity) AS items FROM parcels"
- question: "How long do claims take to settle?"
  sql: "SELECT reason, ROUND(AVG(days_to_settle), 1) AS avg_days_to_settle, COUNT(*) AS claims, SUM(payout_usd) AS payout FROM claims GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Claims take about 12 days to settle whatever the reason; damage claims are slowest at 12.7 days."
  - "Delay claims settle quickest (11.9 days) yet cost the most, $10,935 across 44 claims."
  stopped:
  - "Damage claims take 43 days to settle."
  - "Damage claims take 12.7 hours to settle."
- question: "Claims by carrier"
  sql: "SELECT c.name AS carrier, COUNT(*) AS claims, SUM(payout_usd) AS payout FROM claims k JOIN shipments s ON s.id = k.shipment_id JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Nordfrakt has the most claims (48), with $12,016 paid out."
  - "Vanguard has the best record, with just 12 claims."
  - "Ironline, Bluewater and Skyhaul are tied on 24 claims each."
  stopped:
  - "Nordfrakt paid out 48."
  - "Ironline has the best record, with 24 claims."
  misjudged: ["Nordfrakt paid out 48."]
- question: "Freight charges by mode"
  sql: "SELECT mode, SUM(pallets * price_per_pallet) AS charges FROM shipments s JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Road accounts for 46% of charges ($220,619); rail, sea and air are each close to $88K."
- question: "Monthly late rate this year"
  sql: "SELECT date_trunc('month', shipped_on) AS month, ROUND(100.0 * AVG(is_late::INT), 1) AS late_pct, COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2026-01-01' GROUP BY 1 ORDER BY 1"
  kept:
  - "The late rate improved to 10.8% in March from 13.6% in February, but April is running at 17.9% on only 28 shipments."
  - "March was the best month, with 10.8% of shipments late."
  - "Lateness worsened in April, to 17.9%."
  stopped:
  - "The late rate improved in April, to 17.9%."
  - "February was the best month, at 13.6%."
  - "The late rate worsened in March."
- question: "Has transit time improved?"
  sql: "SELECT year(shipped_on) AS year, ROUND(AVG(transit_hours), 1) AS avg_transit_hours FROM shipments GROUP BY 1 ORDER BY 1"
  kept:
  - "Yes: average transit time improved from 77.5 hours in 2024 to 73.8 in 2026."
  - "Transit time has come down each year, by 3.7 hours in all."
  - "Deliveries are about 5% faster than in 2024."
  stopped:
  - "Transit time got worse, from 77.5 hours in 2024 to 73.8 in 2026."
- question: "Rent by depot"
  sql: "SELECT city, rent_eur, capacity FROM depots ORDER BY 2 DESC"
  kept:
  - "Newark is the most expensive depot at €30,100, and also the largest, with a capacity of 1,200."
  stopped:
  - "Newark's rent is $30,100."
  - "Newark has a capacity of 30,100."
- question: "Top 3 carriers by cost last year"
  sql: "SELECT c.name AS carrier, SUM(cost_usd) AS cost, SUM(pallets) AS pallets FROM shipments s JOIN carriers c ON c.id = s.carrier_id WHERE year(shipped_on) = 2025 GROUP BY 1 ORDER BY 2 DESC LIMIT 3"
  kept:
  - "Nordfrakt was our biggest carrier in 2025 at $62,825 for 1,303 pallets, followed by Ironline ($48,815) and Skyhaul ($42,030)."
  - "Top 3 carriers by cost, 2025"
  stopped:
  - "Nordfrakt carried 62,825 pallets."
- question: "What share of shipments get lost?"
  sql: "SELECT COUNT(*) FILTER (WHERE status = 'lost') AS lost, COUNT(*) AS shipments, AVG((status = 'lost')::INT) AS lost_share FROM shipments"
  kept:
  - "4.3% of shipments get lost: 65 out of 1,500."
  - "About 1 in 23 shipments is lost."
  stopped:
  - "1,500 shipments were lost."
- question: "Shipments by status"
  sql: "SELECT status, COUNT(*) AS shipments FROM shipments GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Of 1,500 shipments, 88% were delivered, 110 were returned and 65 lost."
- question: "How many shipments had a claim?"
  sql: "SELECT COUNT(DISTINCT s.id) AS shipments FROM shipments s JOIN claims k ON k.shipment_id = s.id"
  kept:
  - "88 shipments had at least one claim."
  - "Shipments with 1 or more claims"
- question: "Cost of shipments scanned at the door"
  sql: "SELECT SUM(cost_usd) AS cost FROM shipments s JOIN scans n ON n.shipment_id = s.id WHERE n.kind = 'door'"
- question: "Parcels and claims by carrier"
  sql: "SELECT c.name AS carrier, SUM(p.n) AS parcels, SUM(k.n) AS claims FROM shipments s JOIN carriers c ON c.id = s.carrier_id LEFT JOIN (SELECT shipment_id, COUNT(*) AS n FROM parcels GROUP BY 1) p ON p.shipment_id = s.id LEFT JOIN (SELECT shipment_id, COUNT(*) AS n FROM claims GROUP BY 1) k ON k.shipment_id = s.id GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "Nordfrakt carried 1,092 parcels and drew 48 claims, double any other carrier."
  stopped:
  - "Nordfrakt drew 1,092 claims on 48 parcels."
- question: "Total cost with insurance"
  sql: "SELECT SUM(cost_usd + COALESCE(insurance_fee, 0)) AS total_cost FROM shipments"
- question: "Which shipments sent in December 2025 arrived in January 2026?"
  sql: "SELECT COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2025-12-01' AND shipped_on < '2026-01-01' AND delivered_on >= '2026-01-01' AND delivered_on < '2026-02-01'"
  kept:
  - "9 shipments left in December 2025 and arrived in January 2026."
- question: "Average delivery time by mode"
  sql: "SELECT mode, ROUND(AVG(delivered_on - shipped_on), 1) AS avg_days FROM shipments s JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2"
  kept:
  - "Air is quickest at 3 days; the other modes take 5.4 to 6 days."
  - "Rail takes twice as long as air."
  stopped:
  - "Air is quickest at 3 hours."
- question: "Cost by quarter in 2025"
  sql: "SELECT date_trunc('quarter', shipped_on) AS quarter, SUM(cost_usd) AS cost, SUM(pallets) AS pallets FROM shipments WHERE year(shipped_on) = 2025 GROUP BY 1 ORDER BY 1"
  kept:
  - "Cost climbed every quarter of 2025, from $51.2K in Q1 to $57.5K in Q4, for a total of $218K."
  - "Q4 was the worst quarter for cost, at $57,508."
  stopped:
  - "Pallets peaked in Q4 at 57,508."
- question: "How many carriers are active?"
  sql: "SELECT COUNT(DISTINCT carrier_id) AS active_carriers FROM shipments WHERE shipped_on >= DATE '2026-04-15' - INTERVAL 90 DAY"
  kept:
  - "active means shipped in the last 90 days"
  - "5 carriers are active, meaning that they carried a shipment in the past 90 days."
  - "Active carriers (90-day window)"
  - "active means at least 1 shipment since 15 January 2026"
  stopped:
  - "active means shipped in the last 30 days"
- question: "How many big shipments were there?"
  sql: "SELECT COUNT(*) AS big_shipments FROM shipments WHERE pallets >= 8 AND cost_usd > 300"
  kept:
  - "big means 8 or more pallets and a cost above $300"
  - "Big shipments (8+ pallets, $300+)"
  - "I took big to mean 8 pallets and up, costing upwards of 300 dollars."
  - "There were 166 big shipments."
  stopped:
  - "There were 300 big shipments."
- question: "Which depots shipped more in 2025 than in 2024?"
  sql: "SELECT city, COUNT(*) FILTER (WHERE year(shipped_on) = 2024) AS shipments_2024, COUNT(*) FILTER (WHERE year(shipped_on) = 2025) AS shipments_2025 FROM shipments s JOIN depots d ON d.id = s.depot_id GROUP BY 1 ORDER BY 3 DESC"
  kept:
  - "All four depots shipped more in 2025, with Newark adding the most (243 to 306)."
  - "Every depot grew by about a quarter."
  misjudged: ["All four depots shipped more in 2025, with Newark adding the most (243 to 306)."]
- question: "What share of all cost came in 2025?"
  sql: "SELECT SUM(cost_usd) FILTER (WHERE year(shipped_on) = 2025) / SUM(cost_usd) AS cost_share FROM shipments"
  kept:
  - "2025 accounts for 47.7% of all cost, just under half."
- question: "Cost per pallet by carrier"
  sql: "SELECT c.name AS carrier, ROUND(SUM(cost_usd) / SUM(pallets), 2) AS cost_per_pallet FROM shipments s JOIN carriers c ON c.id = s.carrier_id GROUP BY 1 ORDER BY 2"
  kept:
  - "Nordfrakt is the cheapest at $48.02 per pallet; Vanguard costs 76% more."
  - "Nordfrakt offers the best value, at $48 a pallet."
  stopped:
  - "Vanguard has the best cost per pallet, $84.64."
- question: "How many scans do shipments get on average?"
  sql: "SELECT COUNT(*) / COUNT(DISTINCT s.id) AS scans_per_shipment FROM shipments s JOIN scans n ON n.shipment_id = s.id"
  kept:
  - "Shipments get 3 scans on average."
- question: "Shipments this month vs last month"
  sql: "SELECT date_trunc('month', shipped_on) AS month, COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2026-03-01' AND day(shipped_on) <= 15 GROUP BY 1 ORDER BY 1"
  kept:
  - "Through the 15th, April has 28 shipments against 31 in March, down about 10%."
- question: "Growth in pallets in Q1 2026"
  sql: "SELECT SUM(pallets * (year(shipped_on) - 2025)) / SUM(pallets * (2026 - year(shipped_on))) - 1 AS growth FROM shipments WHERE quarter(shipped_on) = 1 AND year(shipped_on) >= 2025"
  kept:
  - "Pallets grew 11.7% in Q1 2026 compared with Q1 2025."
  misjudged: ["Pallets grew 11.7% in Q1 2026 compared with Q1 2025."]
- question: "2025年各承运商的运费"
  sql: "SELECT c.name AS carrier, SUM(cost_usd) AS cost FROM shipments s JOIN carriers c ON c.id = s.carrier_id WHERE year(shipped_on) = 2025 GROUP BY 1 ORDER BY 2 DESC"
  kept:
  - "2025年Nordfrakt的运费最高，为62,825美元，Vanguard最低。"
  stopped:
  - "2025年Nordfrakt的运费最高，为62,825欧元。"
- question: "Total charges"
  sql: "SELECT SUM(s.pallets * s.price_per_pallet) AS charges FROM shipments s JOIN scans n ON n.shipment_id = s.id"
  issue: fan_out
- question: "Value of parcels"
  sql: "SELECT SUM(p.quantity * s.price_per_pallet) AS value FROM shipments s JOIN parcels p ON p.shipment_id = s.id JOIN scans n ON n.shipment_id = s.id"
  issue: fan_out
- question: "Dollars invoiced by goods scanned"
  sql: "SELECT SUM(i.amount * f.to_usd) AS invoiced_usd FROM invoices i JOIN fx_rates f USING (currency) JOIN parcels p ON p.shipment_id = i.shipment_id"
  issue: fan_out
- question: "Cost net of claims"
  sql: "SELECT SUM(s.cost_usd - k.payout_usd) AS net_cost FROM shipments s JOIN claims k ON k.shipment_id = s.id"
  issue: fan_out
- question: "Cost with claims"
  sql: "SELECT SUM(s.cost_usd + COALESCE(k.payout_usd, 0)) AS cost FROM shipments s LEFT JOIN claims k ON k.shipment_id = s.id"
  issue: fan_out
- question: "Depot rent by mode"
  sql: "SELECT SUM(rent_eur * 12) AS yearly_rent FROM depots d JOIN shipments s ON s.depot_id = d.id"
  issue: fan_out
- question: "Parcels and claims"
  sql: "SELECT COUNT(p.id) AS parcels, COUNT(k.id) AS claims FROM shipments s JOIN parcels p ON p.shipment_id = s.id JOIN claims k ON k.shipment_id = s.id"
  issue: fan_out
- question: "How much did we invoice?"
  sql: "SELECT SUM(amount) AS invoiced FROM invoices"
  issue: units
- question: "Average invoice by year"
  sql: "SELECT year(issued_on) AS year, AVG(amount) AS average_invoice FROM invoices GROUP BY 1"
  issue: units
- question: "Billing by carrier"
  sql: "WITH b AS (SELECT s.carrier_id, i.amount FROM invoices i JOIN shipments s ON s.id = i.shipment_id) SELECT carrier_id, SUM(amount) AS billed FROM b GROUP BY 1"
  issue: units
- question: "Total weight by goods"
  sql: "SELECT goods, SUM(weight * quantity) AS weight FROM parcels GROUP BY 1"
  issue: units
- question: "Total weight"
  sql: "SELECT SUM(weight) AS weight FROM parcels"
  issue: units
- question: "Margin by depot"
  sql: "SELECT SUM(cost_usd) + MAX(rent_eur) AS total_cost FROM shipments s JOIN depots d ON d.id = s.depot_id WHERE d.id = 1"
  issue: units
- question: "Insurance paid by carrier"
  sql: "SELECT carrier_id, COALESCE(SUM(insurance_fee), 0) AS insurance FROM shipments GROUP BY 1"
  issue: empty
- question: "Emissions and shipments"
  sql: "SELECT COUNT(*) AS shipments, SUM(COALESCE(co2_kg, 0)) AS co2_kg FROM shipments"
  issue: empty
- question: "Net invoiced"
  sql: "SELECT currency, SUM(amount - discount) AS net FROM invoices GROUP BY 1"
  issue: empty
- question: "Discounted invoices by currency"
  sql: "SELECT currency, COUNT(*) FILTER (WHERE discount > 0) AS discounted FROM invoices GROUP BY 1"
  issue: empty
- question: "Shipments in 2025"
  sql: "SELECT COUNT(*) AS shipments FROM shipments WHERE shipped_on >= '2025-01-01'"
  issue: period
- question: "Shipments in 2024 vs 2025"
  sql: "SELECT year(shipped_on) AS year, COUNT(*) FROM shipments WHERE shipped_on >= '2025-01-01' GROUP BY 1"
  issue: period
- question: "Scans in March 2026"
  sql: "SELECT COUNT(*) AS scans FROM scans WHERE scanned_at BETWEEN '2026-03-01' AND '2026-03-31'"
  issue: period
- question: "Cost by month in 2025"
  sql: "SELECT month(shipped_on) AS month, SUM(cost_usd) AS cost FROM shipments GROUP BY 1"
  issue: period
- question: "Lost shipments"
  sql: "SELECT COUNT(*) AS lost FROM shipments WHERE status = 'Lost'"
  issue: value
