"""A small school, in SQL that every engine takes, and model-labelled pairs of queries on it."""

import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from tests.servers.mysql import MariaDBServer
from tests.servers.postgres import PostgresServer

SCHOOL_SQL = """
CREATE TABLE departments (code VARCHAR(8) PRIMARY KEY, name VARCHAR(40) NOT NULL, budget DECIMAL(12, 2));
INSERT INTO departments VALUES ('MATH', 'Mathematics', 120000.50), ('HIST', 'History', 80000.00), ('BIO', 'Biology', 95000.25);

CREATE TABLE teachers (
    id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, department VARCHAR(8) NOT NULL, mentor_id INTEGER, salary INTEGER, hired DATE NOT NULL,
    FOREIGN KEY (department) REFERENCES departments (code), FOREIGN KEY (mentor_id) REFERENCES teachers (id)
);
INSERT INTO teachers VALUES (1, 'Noether', 'MATH', NULL, 71000, '2015-09-01');
INSERT INTO teachers VALUES (2, 'Gauss', 'MATH', 1, 64000, '2019-02-11'), (3, 'Tuchman', 'HIST', 1, 58000, '2021-08-16'), (4, 'Darwin', 'BIO', 1, 58000, '2023-01-09');

CREATE TABLE students (
    id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, email VARCHAR(60) NOT NULL UNIQUE, city VARCHAR(30), age INTEGER,
    active BOOLEAN NOT NULL, tutor_id INTEGER, FOREIGN KEY (tutor_id) REFERENCES teachers (id)
);
INSERT INTO students VALUES
    (1, 'Ana', 'ana@example.com', 'Lisbon', 19, TRUE, 1), (2, 'Ben', 'ben@example.com', 'Leeds', 22, TRUE, 2),
    (3, 'Chen', 'chen@example.org', 'Lisbon', 24, FALSE, 2), (4, 'Dara', 'dara@example.com', 'Cork', 22, TRUE, 3),
    (5, 'Eli', 'eli@example.org', 'Lisbon', 31, TRUE, 4), (6, 'Anders', 'anders@example.com', 'Leeds', 17, TRUE, 1);

CREATE TABLE courses (
    id INTEGER PRIMARY KEY, title VARCHAR(40) NOT NULL, teacher_id INTEGER NOT NULL, minutes INTEGER NOT NULL, fee DECIMAL(8, 2) NOT NULL,
    FOREIGN KEY (teacher_id) REFERENCES teachers (id)
);
INSERT INTO courses VALUES (10, 'Algebra', 1, 90, 120.00), (11, 'Number Theory', 2, 45, 99.99), (12, 'Medieval Europe', 3, 150, 75.50), (13, 'Evolution', 4, 100, 140.25);

CREATE TABLE enrolments (
    student_id INTEGER NOT NULL, course_id INTEGER NOT NULL, grade DOUBLE PRECISION, PRIMARY KEY (student_id, course_id),
    FOREIGN KEY (student_id) REFERENCES students (id), FOREIGN KEY (course_id) REFERENCES courses (id)
);
INSERT INTO enrolments VALUES (1, 10, 81.5), (1, 11, 67.25), (2, 10, 92.0), (3, 12, 55.0), (4, 12, 73.4), (4, 10, 48.0), (5, 13, 88.8), (6, 10, 71.0);

CREATE TABLE payments (
    id INTEGER PRIMARY KEY, student_id INTEGER NOT NULL, amount DECIMAL(8, 2) NOT NULL, status VARCHAR(12) NOT NULL, paid_at TIMESTAMP NOT NULL,
    FOREIGN KEY (student_id) REFERENCES students (id)
);
INSERT INTO payments VALUES
    (1, 1, 120.00, 'settled', '2024-09-02 10:15:00'), (2, 1, 99.99, 'settled', '2025-01-10 08:00:00'), (3, 2, 120.00, 'refunded', '2025-01-20 16:45:10'),
    (4, 3, 75.50, 'settled', '2025-02-03 09:30:00'), (5, 4, 195.50, 'settled', '2025-03-15 12:00:00'), (6, 5, 140.25, 'settled', '2025-03-18 18:20:00');

CREATE VIEW settled_payments AS SELECT id, student_id, amount FROM payments WHERE status = 'settled';
"""


class LabelledPair(NamedTuple):
    label: str
    """same; different; or lucky, which is different although the school's rows match."""
    engines: list[str]
    """Empty where every engine takes the SQL."""
    question: str
    gold: str
    candidate: str

    @property
    def verdict(self):
        return "same" if self.label == "same" else "different"


def pairs_for(engine):
    pairs = []
    for block in Path(__file__).with_name("pairs.txt").read_text("utf-8").strip().split("\n\n"):
        heading, gold, candidate = block.splitlines()
        words, _, question = heading.partition(": ")
        label, *engines = words.split()
        pairs.append(LabelledPair(label, engines, question, gold, candidate))
    return [pair for pair in pairs if engine in pair.engines or not pair.engines]


@contextmanager
def school_on(engine):
    """The school's URL, on a file or a server that lasts as long as the block."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        if engine == "postgres":
            with PostgresServer(folder) as server:
                server.run(SCHOOL_SQL)
                yield server.url("postgres")
        elif engine == "mariadb":
            with MariaDBServer(folder) as server:
                server.run(f"CREATE DATABASE school; USE school; {SCHOOL_SQL}")
                yield server.url("school")
        else:
            yield database_file(folder / f"school.{engine}", SCHOOL_SQL)


def database_file(path, script):
    """The URL of a new .sqlite or .duckdb file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    else:
        with duckdb.connect(path) as db:
            db.execute(script)
    return f"{path.suffix[1:]}:///{path}"
