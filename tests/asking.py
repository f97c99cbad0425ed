from datetime import date

from agent_core.types.question import Question

TODAY = date(2025, 4, 15)


async def ask(app, *questions, **options):
    """The answer to the last of a thread's questions."""
    options = {"today": TODAY, "thread": "thread" if len(questions) > 1 else None} | options
    return [await app.analyst.answer(Question(text, **options)) for text in questions][-1]


def result(answer):
    (part,) = answer.parts
    return part.result


def notes(answer):
    """Those of its parts, then its own."""
    return [note for part in answer.parts for note in part.notes] + answer.notes


def rows(answer):
    """As text, with numbers to two places, so that engines agree."""
    assert answer.status == "answered", answer.text

    def cell(value):
        try:
            return f"{float(value):.2f}".removesuffix(".00")
        except (TypeError, ValueError):
            return str(value)

    return "; ".join(" ".join(map(cell, row)) for row in result(answer).plain_rows())
