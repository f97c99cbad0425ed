# The questions of gallery.py. Any other keys are the scripted model's arguments to run_sql.
- question: monthly revenue in Germany in 2025
- question: revenue by month
- question: revenue by country last year
- question: revenue and orders by month this year
- question: monthly revenue by channel in 2025
- question: revenue by channel in 2025 as a pie
- question: revenue by country as a pie
- question: top 5 products by revenue as a pie
- question: average order value by country as a pie
- question: revenue by quarter and category in 2025 as stacked bars
- question: revenue by country and channel in 2025
- question: monthly revenue by country in 2025
- question: revenue by year
- question: daily orders this year
- question: weekly return rate in 2025
- question: revenue, orders and average order value by country in 2025
- question: Why do customers in Germany return orders?
- question: 2025年每月的销售额
- question: 各国家的销售额，用饼图
  title: 各国家的销售额
  sql: >
    SELECT CASE country WHEN 'USA' THEN '美国' WHEN 'Germany' THEN '德国' WHEN 'Japan' THEN '日本' ELSE '其他国家' END AS 国家,
    SUM(total) AS 销售额 FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1
- question: how well do we keep each month's new buyers?
  title: Buyers who came back, by months since their first order
  sql: >
    WITH firsts AS (SELECT customer_id, date_trunc('month', MIN(ordered_on)) AS cohort_month FROM orders GROUP BY 1)
    SELECT cohort_month, date_diff('month', cohort_month, ordered_on) AS months_since, COUNT(DISTINCT o.customer_id) AS buyers
    FROM orders o JOIN firsts f ON f.customer_id = o.customer_id
    WHERE cohort_month >= DATE '2026-01-01' AND date_diff('month', cohort_month, ordered_on) > 0 GROUP BY 1, 2 ORDER BY 1, 2
- question: rank our business customers in Japan by spend
  title: Business customers by spend
  sql: >
    SELECT c.name AS customer, SUM(total) AS spend FROM orders o JOIN customers c ON c.id = o.customer_id
    WHERE country = 'Japan' AND segment = 'Business' GROUP BY 1 ORDER BY 2 DESC
- question: when did Sweden place very large orders in 2025?
  title: Orders over $700 by month
  sql: >
    SELECT strftime(ordered_on, '%Y-%m') AS month, COUNT(*) AS orders FROM orders o JOIN customers c ON c.id = o.customer_id
    WHERE country = 'Sweden' AND total > 700 AND year(ordered_on) = 2025 GROUP BY 1 ORDER BY 1
- question: and how large were those very large Swedish orders on average?
  title: Average order over $700
  sql: >
    SELECT date_trunc('month', ordered_on) AS month, AVG(total) AS average_order_total FROM orders o JOIN customers c ON c.id = o.customer_id
    WHERE country = 'Sweden' AND total > 700 AND year(ordered_on) = 2025 GROUP BY 1 ORDER BY 1
- question: do dearer products sell less? Show a scatter plot
  title: Units sold against price
  sql: SELECT name AS product, price, SUM(quantity) AS units_sold FROM products p JOIN order_items i ON i.product_id = p.id GROUP BY 1, 2
- question: how did each category change from July to August?
  title: Change in revenue, July to August
  sql: >
    SELECT c.name AS category, SUM(CASE WHEN month(ordered_on) = 8 THEN amount ELSE -amount END) AS revenue_change
    FROM order_items i JOIN orders o ON o.id = i.order_id JOIN products p ON p.id = i.product_id JOIN categories c ON c.id = p.category_id
    WHERE ordered_on >= '2026-07-01' AND ordered_on < '2026-09-01' GROUP BY 1 ORDER BY 2 DESC
- question: month on month growth in 2025, as bars
  title: Growth in orders on the month before
  sql: >
    WITH monthly AS (SELECT date_trunc('month', ordered_on) AS month, COUNT(*) AS orders FROM orders GROUP BY 1),
    growth AS (SELECT month, 100.0 * (orders - LAG(orders) OVER (ORDER BY month)) / LAG(orders) OVER (ORDER BY month) AS growth_pct FROM monthly)
    SELECT * FROM growth WHERE year(month) = 2025 ORDER BY 1
- question: which days of the week are busiest?
  title: Orders by weekday
  sql: SELECT dayname(ordered_on) AS weekday, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC
- question: how big are our orders?
  title: Orders by size
  sql: SELECT floor(total / 100) * 100 AS size_from, COUNT(*) AS orders FROM orders WHERE total < 1000 GROUP BY 1 ORDER BY 1
- question: compare 2024 with 2025 for each channel
  title: Sales in 2024 and 2025
  sql: >
    SELECT channel, SUM(total) FILTER (WHERE year(ordered_on) = 2024) AS sales_2024, SUM(total) FILTER (WHERE year(ordered_on) = 2025) AS sales_2025
    FROM orders GROUP BY 1 ORDER BY 3 DESC
- question: what were our five best days?
  title: Five best days
  sql: SELECT ordered_on AS day, SUM(total) AS sales FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 5
- question: revenue, cost and margin by quarter since 2025
  title: Revenue, cost and margin
  sql: >
    SELECT year(ordered_on) AS year, quarter(ordered_on) AS quarter, SUM(amount) AS revenue, SUM(quantity * cost) AS cost,
    1 - SUM(quantity * cost) / SUM(amount) AS margin
    FROM order_items i JOIN orders o ON o.id = i.order_id JOIN products p ON p.id = i.product_id WHERE ordered_on >= '2025-01-01' GROUP BY 1, 2
- question: a heatmap of products by country
  title: Units sold by product and country
  sql: >
    SELECT p.name AS product, country, SUM(quantity) AS units FROM order_items i JOIN products p ON p.id = i.product_id
    JOIN orders o ON o.id = i.order_id JOIN customers c ON c.id = o.customer_id GROUP BY 1, 2
- question: why are orders returned, in the customers' own words?
  title: Returns by the reason given
  sql: >
    SELECT 'The customer told support: ' || reason || ' ($5_off_$10 *coupon* offered)' AS reason, COUNT(*) AS returns
    FROM returns GROUP BY 1 ORDER BY 2 DESC
- question: monthly orders by channel this year as stacked bars
- question: how long do returns take in each channel?
  title: Time until an order is returned
  sql: >
    SELECT channel, AVG(returned_on::TIMESTAMP - ordered_on::TIMESTAMP) AS time_to_return
    FROM returns r JOIN orders o ON o.id = r.order_id GROUP BY 1 ORDER BY 2 DESC
- question: orders by country as a line
- question: show each year's orders month by month
  title: Orders by month, each year
  sql: SELECT year(ordered_on) AS year, monthname(ordered_on) AS month, COUNT(*) AS orders FROM orders WHERE ordered_on >= '2024-01-01' GROUP BY 1, 2
- question: how did each segment do day by day last month?
  title: Daily sales by segment
  sql: >
    SELECT ordered_on AS day, segment, SUM(total) AS sales, COUNT(*) AS orders FROM orders o JOIN customers c ON c.id = o.customer_id
    WHERE ordered_on >= '2026-08-01' AND ordered_on < '2026-09-01' GROUP BY 1, 2
- question: monthly revenue by category this year
- question: weekly revenue in Q1 2026 as bars
- question: average order value by month and country in 2025
- question: which weekdays were busy in each month of 2025?
  title: Orders by weekday and month
  sql: SELECT dayname(ordered_on) AS weekday, date_trunc('month', ordered_on) AS month, COUNT(*) AS orders FROM orders WHERE year(ordered_on) = 2025 GROUP BY 1, 2
- question: rank the categories, with their shares
  title: Categories by revenue
  sql: >
    SELECT RANK() OVER (ORDER BY SUM(amount) DESC) AS place, c.name AS category, SUM(amount) AS revenue, SUM(amount) / SUM(SUM(amount)) OVER () AS share
    FROM order_items i JOIN products p ON p.id = i.product_id JOIN categories c ON c.id = p.category_id GROUP BY 2 ORDER BY 3 DESC
- question: 今年每月各品类的销售额
- question: revenue by product
