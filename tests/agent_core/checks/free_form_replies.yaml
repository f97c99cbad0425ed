# Replies as a model words them, model-written and model-labelled. `kept` are true, and `stopped` are false.
- question: revenue by country last year
  sql: SELECT country, SUM(total) AS revenue, COUNT(*) AS orders FROM invoices WHERE day >= '2025-01-01' AND day < '2026-01-01' GROUP BY 1 ORDER BY 2 DESC
  columns: {country: text, revenue: money, orders: count}
  rows: [[United States, 1240500.5, 9100], [Canada, 612300, 5600], [France, 405000, 3500], [Brazil, 398200, 4100], [Germany, 310000, 2800], [India, 96400, 1300], [Chile, 41000, 700]]
  kept:
  - The United States was the largest market in 2025 with $1.24M in revenue, roughly twice Canada's $612K.
  - The United States brought in about 40% of last year's $3.1M, followed by Canada and France.
  - Canada came second at $612,300, while France and Brazil were nearly tied at around $400K each.
  - The top three countries together generated $2.26M, or nearly three quarters of all revenue.
  - Brazil had more orders than France (4,100 vs 3,500) but slightly less revenue.
  - Revenue is concentrated in the United States ($1,240,500.50 from 9,100 orders); Chile is the smallest of the seven markets at $41,000.
  - India and Chile each contributed under $100K.
  - "The US leads with $1.24M, more than Canada and France combined."
  - Canada accounts for about a fifth of revenue.
  - Across 7 countries, 2025 revenue came to $3,103,400.50 on 27,100 orders.
  - Germany ranks fifth, with $310,000, or 10% of the total.
  - The United States averaged about $136 per order, compared with $59 in Chile.
  - 2025年美国收入最高，约124万美元，占总收入的四成。
  stopped:
  - Canada was the largest market in 2025 with $612,300.
  - The United States brought in about 55% of last year's revenue.
  - France had more orders than Brazil.
  - The United States led in 2024 with $1.24M.
  - Mexico leads with $1,240,500.50.
  - Germany ranks third, with $310,000.
  - India earned $41,000 and Chile $96,400.
  - The United States made three times as much as Canada.
- question: how have signups changed this year?
  sql: SELECT date_trunc('month', created) AS month, COUNT(*) AS signups FROM users WHERE created >= '2025-10-01' GROUP BY 1 ORDER BY 1
  columns: {month: month, signups: count}
  rows: [[2025-10-01, 820], [2025-11-01, 910], [2025-12-01, 640], [2026-01-01, 1105], [2026-02-01, 1190], [2026-03-01, 1420], [2026-04-01, 610]]
  kept:
  - Signups climbed from 820 in October to a peak of 1,420 in March; April is at 610 so far.
  - After a dip to 640 in December, signups rose for three straight months.
  - March was the best month with 1,420 signups, up 19% from February.
  - Signups jumped 73% in January and have kept growing since, though April is only half over.
  - Q1 2026 brought 3,715 signups, 57% more than Q4 2025's 2,370.
  - Signups more than doubled between December and March.
  - There have been 6,695 signups since October 2025, averaging about 956 a month.
  - Last month saw 1,420 new signups, 230 more than the month before.
  - December was the only full month below 800.
  - So far in 2026 there have been 4,325 signups.
  - April's 610 covers only the first 15 days, so it isn't comparable yet.
  - 3月注册数最高，为1,420，较2月增长19.3%。
  - 注册量从12月的640回升至1月的1,105。
  stopped:
  - Signups fell 19% in March.
  - February was the best month with 1,190 signups.
  - Signups grew every month since October.
  - Signups reached 1,420 in March 2025.
  - Signups rose 35% in February.
  - 12月注册数较11月增长30%。
- question: what's our refund rate by plan?
  sql: SELECT plan, 100.0 * AVG(refunded) AS refund_pct, AVG(price) AS avg_price FROM subscriptions GROUP BY 1
  columns: {plan: text, refund_pct: percent, avg_price: number}
  rows: [[Basic, 8.42, 9.99], [Pro 2, 4.1, 29.5], [Enterprise, 1.25, 240]]
  kept:
  - Basic has the highest refund rate at 8.4%, about double Pro 2's 4.1%.
  - Refund rates range from 1.25% on Enterprise to 8.42% on Basic.
  - Basic's refund rate is 4.3 percentage points higher than Pro 2's.
  - "Refunds fall as the price goes up: 8.4% for Basic, 4.1% for Pro 2 and just 1.3% for Enterprise."
  - About 1 in 12 Basic subscriptions is refunded.
  - Enterprise, at an average price of $240, is refunded least often (1.25%).
  stopped:
  - Enterprise has the highest refund rate.
  - The three plans total $279.49.
  - Pro 2's refund rate is 8.4%.
  - The overall refund rate is 13.8%.
- question: who are our top 5 customers?
  sql: SELECT name AS customer, SUM(total) AS spent FROM invoices GROUP BY 1 ORDER BY 2 DESC LIMIT 5
  is_cut: true
  columns: {customer: text, spent: money}
  rows: [[Helena Holý, 49.62], [Richard Cunningham, 47.62], [Luis Rojas, 46.62], [Ladislav Kovács, 45.62], [Hugh O'Reilly, 45.62]]
  kept:
  - Helena Holý is your top customer at $49.62, just $2 ahead of Richard Cunningham.
  - The top 5 customers each spent between $45.62 and $49.62, led by Helena Holý.
  - Kovács and O'Reilly are tied at $45.62.
  - Together these five spent $235.10.
  - Your five biggest customers are Helena Holý ($49.62), Richard Cunningham ($47.62), Luis Rojas ($46.62), Ladislav Kovács and Hugh O'Reilly ($45.62 each).
  stopped:
  - We have 5 customers.
  - Helena Holý accounts for 21% of all revenue.
  - Luis Rojas spent the most.
- question: how many orders over $500 did we get in March?
  sql: SELECT COUNT(*) AS orders, SUM(amount) AS revenue FROM orders WHERE amount > 500 AND day >= '2026-03-01' AND day < '2026-04-01'
  columns: {orders: count, revenue: money}
  rows: [[42, 31877.4]]
  kept:
  - You had 42 orders over $500 in March 2026, worth $31,877.40 in total.
  - Between March 1 and March 31, 42 orders exceeded $500, averaging about $759 each.
  - Im März 2026 gab es 42 Bestellungen über 500 $ mit insgesamt 31.877,40 $.
  stopped:
  - You had 500 orders in March.
  - You had 42 orders over $500 in Q1.
  - Large orders rose 12% to 42 in March.
- question: tickets by team and priority
  sql: SELECT team, priority, COUNT(*) AS tickets FROM tickets WHERE status = 'open' GROUP BY 1, 2
  columns: {team: text, priority: text, tickets: count}
  rows: [[Billing, urgent, 14], [Billing, normal, 120], [Platform, urgent, 41], [Platform, normal, 88], [Mobile, urgent, 0], [Mobile, normal, 37]]
  kept:
  - There are 300 open tickets, 55 of them urgent.
  - Billing has the most open tickets (134), but Platform has the most urgent ones (41).
  - Platform holds 75% of the urgent tickets; Mobile has none.
  - Nearly a third of Platform's tickets are urgent, versus about 10% for Billing.
  - Mobile has the lightest load, with 37 tickets, all normal priority.
  - Billing and Platform carry similar backlogs (134 and 129), well above Mobile's 37.
  - Urgent tickets make up 18% of the backlog.
  - Platform 的紧急工单最多，共 41 个，约为 Billing 的 3 倍。
  stopped:
  - Billing has the most urgent tickets.
  - Platform has 120 normal tickets.
  - Urgent tickets make up 28% of the backlog.
  - Mobile has more tickets than Platform.
- question: compare this year's Q1 with last year's by channel
  sql: SELECT channel, SUM(amount) FILTER (day >= '2026-01-01' AND day < '2026-04-01') AS q1_2026, SUM(amount) FILTER (day >= '2025-01-01' AND day < '2025-04-01') AS q1_2025, 0 AS change_pct FROM orders GROUP BY 1
  columns: {channel: text, q1_2026: money, q1_2025: money, change_pct: percent}
  rows: [[Online, 540000, 450000, 20.0], [Retail, 304000, 320000, -5.0], [Wholesale, 156000, 130000, 20.0]]
  kept:
  - Online grew 20% to $540K, while Retail slipped 5% to $304K.
  - Q1 2026 sales reached $1.0M, up 11% from $900K in Q1 2025.
  - Retail was the only channel to decline (-5.0%).
  - Online and Wholesale both rose 20% year over year.
  - Online added $90,000 compared with Q1 2025, the biggest gain of any channel.
  - Two of the three channels grew.
  - Retail fell by $16,000, from $320,000 to $304,000.
  - Online remains the largest channel, at 54% of Q1 2026 sales.
  stopped:
  - Retail grew 5% to $304K.
  - Retail rose from $304,000 to $320,000.
  - Wholesale had $130,000 in Q1 2026.
  - All three channels grew.
- question: daily active users last week
  sql: SELECT day, COUNT(DISTINCT user_id) AS active_users FROM events WHERE day >= '2026-04-06' AND day < '2026-04-13' GROUP BY 1 ORDER BY 1
  columns: {day: day, active_users: number}
  rows: [[2026-04-06, 5210], [2026-04-07, 5480], [2026-04-08, 5935], [2026-04-09, 5720], [2026-04-10, 5105], [2026-04-11, 3020], [2026-04-12, 2870]]
  kept:
  - Daily active users peaked at 5,935 on Wednesday, April 8, and fell to 2,870 by Sunday.
  - Last week averaged about 4,760 active users a day.
  - Usage stayed above 5,000 on all five weekdays, then dropped to around 3,000 at the weekend.
  - Active users ranged from 2,870 (Apr 12) to 5,935 (Apr 8) during April 6–12.
  - Saturday saw a 41% drop from Friday.
  - The busiest day was 8 April, with 5,935 users, more than twice Sunday's 2,870.
  - 上周日活在4月8日达到峰值5,935，4月12日最低，为2,870。
  stopped:
  - There were 33,340 active users last week.
  - Daily active users peaked on Thursday at 5,935.
  - Active users rose 41% on April 11.
- question: which ratings do we get?
  sql: SELECT rating, COUNT(*) AS reviews FROM reviews GROUP BY 1 ORDER BY 1
  columns: {rating: id, reviews: count}
  rows: [[1, 40], [2, 25], [3, 85], [4, 310], [5, 540]]
  kept:
  - Most reviews are 5 stars (540 of 1,000, or 54%).
  - 4- and 5-star reviews together account for 85% of the total.
  - Only 40 reviews gave a rating of 1.
  - Rating 5 is the most common, with 540 reviews, followed by rating 4 with 310.
  stopped:
  - Rating 4 has 540 reviews.
  - 5-star reviews are 64% of the total.
- question: how long does delivery take?
  sql: SELECT carrier, AVG(days) AS avg_days, COUNT(*) AS shipments FROM shipments WHERE shipped_on >= CURRENT_DATE - INTERVAL 90 DAY GROUP BY 1
  columns: {carrier: text, avg_days: duration, shipments: count}
  rows: [[DHL, 2.14, 1830], [UPS, 3.4, 2210], [Royal Mail, 5.75, 460]]
  kept:
  - Over the last 90 days, DHL was the fastest carrier at 2.1 days on average, and Royal Mail the slowest at 5.8.
  - UPS handles the most shipments (2,210) and takes 3.4 days, about 1.3 days longer than DHL.
  - Delivery takes between 2 and 6 days depending on the carrier.
  - Royal Mail takes almost 6 days but carries only about 10% of shipments.
  - Based on 4,500 shipments, DHL is quickest (2.14 days).
  stopped:
  - UPS takes 2.1 days on average.
  - Over the last 30 days, DHL took 2.1 days.
  - DHL handles the most shipments.
- question: headcount and pay by department
  sql: SELECT department, COUNT(*) AS employees, AVG(salary) AS avg_salary FROM staff GROUP BY 1 ORDER BY 2 DESC
  columns: {department: text, employees: count, avg_salary: number}
  rows: [[Engineering, 124, 132400.5], [Sales, 86, 91250], [Customer Support, 45, 54800], [R&D, 30, 141900], [HR, 9, 72000], [Legal, 6, 155000]]
  kept:
  - Engineering is the biggest department with 124 of 300 employees (41%), and Legal pays the most, at $155,000 on average.
  - Average salaries run from $54,800 in Customer Support to $155,000 in Legal.
  - Engineering and Sales make up 70% of staff.
  - R&D pays about $9,500 more than Engineering on average, despite having only 30 people.
  - HR (9) and Legal (6) are the smallest teams.
  - Three departments average over $100K.
  - "Engineering: 124 people, average salary $132,401. Sales: 86 people, $91,250."
  - Sales has nearly twice as many employees as Customer Support.
  - The company has 300 employees in six departments; the largest, Engineering, has 124.
  - 工程部人数最多（124人），占全公司的41.3%。
  stopped:
  - Engineering pays the most, at $132,401 on average.
  - Total salary is $647,350.
  - Four departments average over $100K.
  - Sales has 124 employees.
- question: annual revenue
  sql: SELECT EXTRACT(YEAR FROM day) AS year, SUM(total) AS revenue, SUM(total - cost) AS profit FROM orders GROUP BY 1 ORDER BY 1
  columns: {year: period, revenue: money, profit: money}
  rows: [[2021, 1850000, -120000], [2022, 2400000, 96000], [2023, 3120000, 405600], [2024, 2980000, 298000], [2025, 3900000, 702000]]
  kept:
  - Revenue has more than doubled since 2021, reaching $3.9M in 2025.
  - 2024 was the only year revenue declined, slipping 4.5% to $2.98M.
  - The business went from a $120K loss in 2021 to a $702K profit in 2025.
  - 2025 was a record year, with revenue up 31% and an 18% profit margin.
  - Revenue grew 30% in both 2022 and 2023.
  - Over the five years, revenue totalled $14.25M and profit $1.38M.
  - Revenue rose from $1.85M in 2021 to $3.90M in 2025, an increase of 111%.
  - Last year's revenue of $3.9M was $920K above 2024.
  - Profit was highest in 2025 ($702,000) and lowest in 2021 (-$120,000).
  - 2025年收入为390万，同比增长30.9%；利润70.2万。
  - Revenue grew every year except 2024.
  stopped:
  - Revenue grew 4.5% in 2024.
  - Profit was $120K in 2021.
  - Revenue tripled since 2021.
  - Revenue was $3.9M in 2026.
  - Profit in 2023 was $3.12M.
- question: which products are low on stock?
  sql: SELECT name AS product, units_in_stock, reorder_level FROM products WHERE units_in_stock < reorder_level ORDER BY 2
  columns: {product: text, units_in_stock: count, reorder_level: number}
  rows: [[Gorgonzola Telino, 0, 20], [Sir Rodney's Scones, 3, 5], [Louisiana Hot Spiced Okra, 4, 20], [Longlife Tofu, 4, 5], [Rogede sild, 5, 15], [Scottish Longbreads, 6, 15], [Nord-Ost Matjeshering, 10, 15]]
  kept:
  - Seven products are below their reorder level, and Gorgonzola Telino is completely out of stock.
  - 7 products need reordering. The most urgent is Gorgonzola Telino, with 0 units against a reorder level of 20.
  - Sir Rodney's Scones has just 3 units left, 2 short of its reorder level.
  - Of the 7 low-stock products, 4 have fewer than 5 units.
  - One product has no stock at all, and the other six have 10 units or fewer.
  stopped:
  - Nine products are below their reorder level.
  - Longlife Tofu has 10 units left.
- question: what is the conversion rate this month?
  sql: SELECT COUNT(*) AS visits, SUM(bought) AS purchases, AVG(bought) AS conversion_rate FROM visits WHERE day >= '2026-04-01' AND day < '2026-05-01'
  columns: {visits: count, purchases: count, conversion_rate: fraction}
  rows: [[48210, 1543, 0.032006]]
  kept:
  - "So far in April, the conversion rate is 3.2%: 1,543 purchases from 48,210 visits."
  - About 3 in 100 visits end in a purchase this month.
  - Month to date (April 1–15), 1,543 of 48,210 visits converted, a rate of 3.20%.
  - 本月转化率为3.2%（48,210次访问中有1,543次购买）。
  - Le taux de conversion est de 3,2 % en avril, soit 1 543 achats.
  - The conversion rate is 3.2%, so 96.8% of visits don't buy.
  stopped:
  - The conversion rate is 32%.
  - The conversion rate rose to 3.2%.
  - Last month's conversion rate was 3.2%.
- question: how many customers are active?
  sql: SELECT COUNT(*) AS customers FROM visits WHERE day >= '2026-01-15'
  columns: {customers: count}
  rows: [[412]]
  kept: [active means seen in the last 90 days, Customers in the last 3 months, 活跃指最近90天内有访问]
  stopped: [active means seen in the last 60 days, Customers in the last 6 months]
- question: how is revenue lately?
  sql: SELECT SUM(total) AS revenue FROM orders WHERE day >= '2025-11-01'
  columns: {revenue: money}
  rows: [[9100]]
  kept: ["Revenue, last 6 months", lately means the last 5 full months and this one]
  stopped: ["Revenue, last 12 months"]
- question: evening revenue without tax
  sql: SELECT SUM(total) / 1.19 AS revenue FROM orders WHERE hour(at) >= 18 AND items > 3
  columns: {revenue: money}
  rows: [[9100]]
  kept: [net of 19% VAT, revenue is divided by 1.19, evening means 6pm or later, Orders of 4 or more items]
  stopped: [net of 21% VAT, Revenue rose 19%., Revenue was 18., Orders of 6 or more items]
- question: Top members by spend
  sql: SELECT m.name AS member, SUM(p.amount) AS spend FROM payments p JOIN members m ON m.id = p.member_id GROUP BY m.id, m.name ORDER BY 2 DESC
  columns: {member: text, spend: money}
  rows: [[Isla Khan, 2554.96], [Olga Jones, 2529.66], [Kemi Okafor, 2501.1], [Dan Smith, 2400.5], [Dan Smith, 2300]]
  kept:
  - Isla Khan has spent the most, 2,554.96, just ahead of Olga Jones and Kemi Okafor.
  - Isla Khan leads at 2,554.96, followed by Olga Jones at 2,529.66.
  stopped:
  - Dan Smith has spent the most of all members.
- question: What is the age distribution of current members?
  sql: SELECT CASE WHEN 2026 - birth_year < 30 THEN 'Under 30' WHEN 2026 - birth_year < 40 THEN '30-39' WHEN 2026 - birth_year < 60 THEN '40-59' ELSE '60+' END AS age_band, COUNT(*) AS members FROM members GROUP BY 1
  columns: {age_band: text, members: count}
  rows: [[Under 30, 243], [30-39, 130], [40-59, 156], [60+, 94]]
  kept:
  - Age is 2026 minus birth year.
  - Under-30s are the largest group, at 243 of 623 current members, and those 60 or over the smallest, at 94.
  - Under 30 is the largest band, with 243 members, and 60+ the smallest, with 94. Age is this year minus birth year.
  - There are 130 members aged 30 to 39.
  stopped:
  - Age is 2019 minus birth year.
  - Those 60 or over are the largest group, at 94.
  - There are 156 members aged 30 to 39.
  - In 2026 there were 623 members.
