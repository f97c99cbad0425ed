"""Files as the tools that people use really save them."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",name,n|0,Al,4|1,Bo,9", "column 1,name,n|0,Al,4|1,Bo,9"),
        ("n,note,note|1,a,b|5,c,d", "n,note,note 3|1,a,b|5,c,d"),
        (",2023,2024|North,10,12|South,25,31", "column 1,2023,2024|North,10,12|South,25,31"),
        (",Q1,,Q2,|area,n,sum,n,sum|N,1,2,3,4|S,5,7,9,9", "area,Q1 n,Q1 sum,Q2 n,Q2 sum|N,1,2,3,4|S,5,7,9,9"),
        ("Report:,Sales|Date:,2025-01-31||area,n|N,10|S,25", "area,n|N,10|S,25"),
        ("Report,Sales|By,Al||area,rep,n|N,Al,10|S,Bo,25", "area,rep,n|N,Al,10|S,Bo,25"),
        ("Name:,Age:|Al,10|Bo,25", "Name:,Age:|Al,10|Bo,25"),
        ("id,name|--,----|1,Al|2,Bo||(2 rows affected)", "id,name|1,Al|2,Bo"),
        ('n,price|"1,200",4.50|950,3.25', "n,price|1200,4.50|950,3.25"),
        ("Menge;Betrag|1.200;12,50|300;7,00", "Menge,Betrag|1200,12.50|300,7.00"),
        ('who,n|Al,"$1,200"|Bo,$950', "who,n|Al,1200|Bo,950"),
        ("who;a;b|Al;R$ 1.200,50;20,25 kr", "who,a,b|Al,1200.50,20.25"),
        ("who,n|Al,0.5|Bo,#DIV/0!|Cy,--", "who,n|Al,0.5|Bo,None|Cy,None"),
        ("a,b|01/02/2025,13/02/2025", "a,b|2025-02-01,2025-02-13"),
        ("id,day|1,2025-01-15|2,0000-00-00", "id,day|1,2025-01-15|2,None"),
        ("id,t|1,2025-01-15 3:04 PM", "id,t|1,2025-01-15 15:04:00"),
        ("id,t|1,2025/01/15 3:04:05 PM GMT+1", "id,t|1,2025-01-15 15:04:05"),
        ('id,t|1,"15/01/2025, 15:04"', "id,t|1,2025-01-15 15:04:00"),
        ("id,t|1,15/01/2025 15:04:01.5", "id,t|1,2025-01-15 15:04:01.500000"),
    ],
)
def test_an_export_is_read_as_it_was_meant(load_csv, text, expected):
    report, rows = load_csv(text.replace("|", "\n") + "\n")
    assert not report.problem
    assert "|".join(",".join(map(str, row)) for row in [report.headings, *rows]) == expected
