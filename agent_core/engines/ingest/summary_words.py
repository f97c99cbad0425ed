"""The words that label a row of totals or statistics, as DuckDB patterns.

A label only supports the arithmetic, and a row that is laid out as a total is found without one.
"""

_TOTAL = (
    r"(sub-?)?tota+l(s|es?|i|t|en)?|(zwischen|gesamt|end)?summe|(ins)?gesamt(ergebnis|betrag)?|sum+a?|somm[ae]|soma"
    r"|i alt|samtals|yhteensä|kokku|razem|ogółem|celkem|spolu|összesen|ukupno|skupaj|iš viso|kopā|toplam|jumlah"
    r"|tổng( cộng)?|σύνολο|итого?|всего|всього|разом|общо|укупно|المجموع|الإجمالي|סה.כ|कुल"
)
_UNSPACED_TOTAL = "[合总總総小][计計]|汇总|합계|소계|총계|รวม"
_AVERAGE = r"average|avg\.?|mean|durchschnitt|mittelwert|ø|moyenne|promedio|m[eé]dia|gemiddelde?|среднее|平均值?|평균"
_STATISTIC = (
    r"median|m(in|ax)(imum|\.)?|highest|lowest|count|anzahl|(std|standard)[ .]*dev\w*\.?|最[大小]值?|计数"
)
_REMARK = r"( ?\(.*\))? ?:?"

HAS_TOTAL = rf"(?i)(^|\PL)({_TOTAL})(\PL|$)|{_UNSPACED_TOTAL}"
IS_TOTAL = rf"(?i)(grand |sub |sous-|genel )?({_TOTAL}|{_UNSPACED_TOTAL})( g[eé]n[eé]ral| geral)?{_REMARK}"
HAS_AVERAGE = rf"(?i)(^|\PL)({_AVERAGE})(\PL|$)"
IS_AVERAGE = rf"(?i)(grand |overall |total )?({_AVERAGE}){_REMARK}"
IS_STATISTIC = rf"(?i)({_STATISTIC}){_REMARK}"
ANY = rf"{HAS_TOTAL}|(^|\PL)({_AVERAGE}|{_STATISTIC})(\PL|$)"
