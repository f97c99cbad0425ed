import random

import pytest


def lines(text):
    return text.replace("|", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "total_rows"),
    [
        ("city,n|TOTAL,12|Oslo,5|Rome,7", [2]),
        ("city,n|Oslo,5|Total,5", [3]),
        ("name,n|Al,1|Bo,2|,3", [4]),
        ("Report||city,n|Oslo,5||Rome,7|合计,12", [7]),
        ("team,who,n|A,Al,4|A,Bo,6|A Total,,10|B,Cy,3|B Total,,3|Grand Total,,13", [4, 6, 7]),
        ("team,who,n|Kaikki,,21|A,,10|A,Al,4|A,Bo,6|B,,11|B,Cy,3|B,Di,8", [2, 3, 6]),
        ("team,who,n|Total,,21|A,Al,4|A,Bo,6|Razem A,,10|B,Cy,3|B,Di,8|Razem B,,11", [2, 5, 8]),
        ("team,who,n|A,Al,4|,Bo,6|Toplam,,10|B,Cy,3|,Di,8|Toplam,,11", [4, 7]),
        ("city,n|Oslo,412.10|Rome,77.35|Kyiv,903.00|Yhteensä,1392.45", [5]),
        ("city,n|Oslo,41|Rome,77|Etelä,118|Kyiv,93|Riga,12|Itä,105|Kaikki,223", [4, 7, 8]),
        ("city,n|Kaikki,223|Oslo,41|Rome,77|Etelä,118|Kyiv,93|Riga,12|Itä,105", [2, 5, 8]),
        ("day,n|2025-01-01,41|2025-01-02,77|Celkem,118", [4]),
        ("id,price,n|1,2.50,4|2,3.50,5|3,1.25,8|Összesen,,17", [5]),
        ("city;n|Oslo;1.200,50 €|Rome;800,25 €|Summe;2.000,75 €", [4]),
        ("city,share|Oslo,33.3%|Rome,33.3%|Kyiv,33.3%|Total,100.0%", [5]),
        ("city,n,rate|Oslo,40,5%|Rome,70,9%|Total,110,7%", [4]),
        ("city,n|Oslo,40|Total,115|Rome,70|Kyiv,5", [3]),
        ("city,year,n|Oslo,2024,4|Oslo,2025,5|Rome,2024,7|Rome,2025,9|Total,2024,11|Total,2025,14", [6, 7]),
        ("who,city,n|Total Comfort,Oslo,50|Al,Rome,30|Total,,80", [4]),
        ("who,city,n|Al,Oslo,-50|Bo,Rome,20|Cy,Rome,0|Total,,-30", [5]),
        ("name,n|Al,71|Bo,84|Cy,90|Average,81.67", [5]),
        ("name,team,n|Al,x,71|Bo,y,84|Cy,x,90|Average,,81.7|Total,,245|Max,,90|Count,,3", [5, 6, 7, 8]),
        ("team,who,n|A,Al,4|A,Bo,7|A Average,,5.5|B,Cy,3|B,Di,9|B Average,,6", [4, 7]),
        ("Ort;n|Oslo;4|Rom;9|Summe;13|Mittelwert;6,5", [4, 5]),
        ("city,n|Oslo,412.10|Rome,77.35|Kyiv,903.00|Total,1392", [5]),
        ("city,n|Oslo,412.10|Rome,77.35|Kyiv,903.00|Total,1400", [5]),
        ("city,a,b,c|Oslo,4,5,6|Rome,7,8,9|Total,,,15", [4]),
        ("day,who,n|2025-01-01,Al,4|2025-01-02,Bo,7|Total,,9000", [4]),
        (
            "item,price,n|Tea,1.50,3.00|Mug,9.25,9.25|Pot,4.00,8.00|,Subtotal,20.25|,Tax,2.40|,Total,22.65",
            [5, 6, 7],
        ),
        (
            "sex,year,n|M,2023,4|F,2023,5|Total,2023,9|M,2024,6|F,2024,7|Total,2024,13|M,2025,1|F,2025,1|Total,2025,3",
            [4, 7, 10],
        ),
        ("city,n|Oslo,4|Rome,9|Total,13|Source: the census", [4, 5]),
        ("who,stage,n|Al,won,10|Bo,lost,25||Pipeline|Exported by:,Al|Confidential", [5, 6, 7]),
        ("id,who,n|1,Al,4|2,Bo,9|-----|(2 rows)", [4, 5]),
        ("day,text,out,left|2025-01-01,Rent,5,15|2025-01-02,Tea,3,12|Closing balance,,,12", [4]),
        ("who,city,n|Al,Oslo,1|Bo,Rome,5|Cy,,", []),
        ("who,city,n|Al,Oslo,1|Bo,Rome,5||Cy,,9", []),
        ("who,n|Al,5|Bo,7|Max,7", []),
        ("rating,n|Good,10|Average,20|Poor,30", []),
        ("who,n|Shell,20|Total,20|BP,45", []),
        ("who,n|Al,20|Total Gym,20|Bo,45|Total Care,45|Cy,9", []),
        ("who,day,n|Al,2025-01-01,10|Bo,2025-01-02,20|Cy,,30", []),
        ("who,city,n|Al,Oslo,120|Bo,Rome,345|Cy,,465", []),
        (
            "day,what,n|2025-01-01,Tea,412.10|2025-01-02,Mug,77.35|2025-01-03,Pot,903.00|2025-01-03,Paid,1392.45",
            [],
        ),
        ("who,n|Al,10|Bo,20|Cy,30", []),
        ("who,n|Al,10|Bo,20|Cy,30|Di,60", []),
        ("who,n|Al,10.50|Bo,20.25|Cy,30.75", []),
        ("who,n|Al,5|Bo,5|Cy,5|Di,5", []),
        ("who,n|Al,1|Bo,1|Cy,2|Di,4|Ed,8", []),
        ("who,n|Al,70|Bo,20|Total Comfort,500", []),
        ("who,n|Shell,70|Total,20|BP,40", []),
        ("id,who,n|1,Al,10|2,Bo,20|3,Total Comfort,30", []),
        ("id,who,n|1,Al,10|2,Bo,20|3,,30", []),
        ("who,city,n|Al,Oslo,70|Total Comfort,,20|Bo,Rome,40", []),
        ("day,n|2025-01-01,412.10|2025-01-02,77.35|2025-01-03,903.00|2025-01-04,1392.45", []),
        ("who,note,n|Al,,10|Bo,late,20|Cy,,30|Di,,7|Ed,new,9|Flo,new,1", []),
        ("city,n|Oslo,412.10|Rome,77.35|Rome,903.00|Oslo,1392.45", []),
    ],
)
def test_totals_are_left_out_and_data_stays(load_csv, text, total_rows):
    report, _ = load_csv(lines(text))
    assert (report.problem, report.summary_rows) == ("", total_rows)


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [
        ("invoice,customer,amount|1001,Al,10|1002,Bo,25|1003,Cy,47|CN-1004,,-20", []),
        ("invoice,customer,amount|1001,Al,10|1002,Bo,25|1003,Cy,47|Adjustment,,-20", [5]),
        ("department,manager,budget|IT,Al,120|HR,Bo,310|Sales,Cy,275|Media,,990", [5]),
        ("department,budget|IT,100|HR,300|Sales,200|Media,200", [5]),
        ("rating,reviews|Poor,10|Good,30|Great,20|Average,20", [5]),
        ("name,score|Al,10|Bo,30|Max,30|Min,10", [4, 5]),
        ("title,owner,level|Fix login,Al,high|Bug: no export,Al,low|Bug: crash,,high|Re: refund,,", [5]),
        ("channel,members,topic,owner|#general,10,a,Al|#sales,25,b,Bo|#new,,,Cy", [4]),
    ],
)
def test_a_record_that_only_looks_like_a_summary_or_a_note_stays(load_csv, text, doubtful):
    report, rows = load_csv(lines(text))
    assert (len(rows), report.doubtful_rows) == (text.count("|"), doubtful)


def test_a_sum_alone_never_removes_a_row(load_csv):
    report, rows = load_csv(lines("name,n|Al,120|Bo,340|Cy,95|Di,555"))
    assert (len(rows), report.doubtful_rows) == (4, [5])
    report, _ = load_csv(lines("part,price|Frame,412.10|Wheels,77.35|Motor,903.00|Bike,1392.45"))
    assert "row 5 is the sum of other rows, and may be a total or data" in report.problem


def generated_report(chance, with_totals):
    """Returns the text of a grouped report in a made-up language, and the number of its ordinary rows."""
    has_items, on_top = chance.random() < 0.6, chance.random() < 0.3
    has_subtotals = with_totals and chance.random() < 0.6
    has_grand_total = with_totals and (not has_subtotals or chance.random() < 0.5)
    has_items = has_items or not has_subtotals  # a lone total that looks like any row is refused

    def row(group, item, amounts):
        labels = f"{group},{item}" if has_items else f"{group} {item}"
        return f"{labels},{sum(amounts) / 100:.2f}"

    rows, amounts = [], []
    for group in "ABCD"[: chance.randint(2, 4)]:
        own = [chance.randint(100, 90000) for _ in range(chance.randint(2, 5))]
        block = [row(group, item, [amount]) for item, amount in zip("vwxyz", own, strict=False)]
        if has_subtotals:
            block.insert(0 if on_top else len(block), row(f"Zork {group}", "", own))
        rows, amounts = rows + block, amounts + own
    if has_grand_total:
        rows.insert(chance.choice([0, len(rows)]), row("Zork", "", amounts))
    return lines("|".join(["group,item,n" if has_items else "item,n", *rows])), len(amounts)


@pytest.mark.parametrize("with_totals", [True, False])
def test_generated_reports_keep_exactly_their_ordinary_rows(load_csv, with_totals):
    chance = random.Random(1)
    for _ in range(12):
        text, count = generated_report(chance, with_totals)
        report, rows = load_csv(text)
        assert rows and len(rows) == count and "Zork" not in str(rows), (text, report)


def test_a_record_that_happens_to_be_a_sum_is_never_lost(load_csv):
    chance = random.Random(2)
    for _ in range(25):
        amounts = [chance.randint(1, chance.choice([9, 99, 9999])) for _ in range(chance.randint(2, 6))]
        amounts.insert(chance.choice([0, len(amounts)]), sum(amounts))
        rows = [
            f"{name},{chance.choice(['Oslo', 'Rome'])},{n}"
            for name, n in zip("ABCDEFG", amounts, strict=False)
        ]
        report, _ = load_csv(lines("|".join(["who,city,n", *rows])))
        assert not report.summary_rows, rows
