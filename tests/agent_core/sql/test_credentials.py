import random
import string

import pytest

from agent_core.common.errors import QueryFailed, Refused
from agent_core.sql.credentials import Credentials
from agent_core.sql.redact import redact_text
from agent_core.types.catalog import Catalog, Column, Source, Table
from agent_core.types.question import Caller
from tests.asking import ask, notes
from tests.doubles.bedrock import look_at, say
from tests.support import duck, folder, prompt

HASH = "$2b$12$madeUpmadeUpmadeUpmadeUp0123456789"
USERS = f"""
CREATE TABLE users (id INT, plan VARCHAR, password_hash VARCHAR, api_key VARCHAR, input_tokens INT);
INSERT INTO users VALUES (1, 'basic', 'madeUp1', 'madeUp2', 5), (2, 'pro', NULL, 'madeUp3', 7);
CREATE VIEW logins AS SELECT id, password_hash AS ph FROM users WHERE password_hash IS NOT NULL;
CREATE VIEW nested AS SELECT id, upper(ph) AS shouted FROM logins;
CREATE VIEW joined AS SELECT plan AS a FROM users UNION ALL SELECT api_key FROM users;
CREATE VIEW dumped AS SELECT id, to_json(u) AS whole FROM users u;
CREATE VIEW plans AS SELECT plan, password_hash IS NOT NULL AS signs_in FROM users;
CREATE VIEW renamed (a, b, c, d, e) AS SELECT * FROM users;
CREATE VIEW starred AS SELECT id, plan, plan AS x, plan AS y, 1 AS z FROM users UNION ALL SELECT * FROM users;
CREATE VIEW listed AS WITH c (k) AS (SELECT api_key FROM users) SELECT k FROM c;
CREATE VIEW shadowed AS SELECT users.k FROM (SELECT api_key AS k FROM users) users;
CREATE VIEW everything AS SELECT *, CASE WHEN password_hash IS NULL THEN 'sso' ELSE 'own' END AS login FROM users;
CREATE TABLE apps AS SELECT {{'user': 'a', 'password': 'madeUp6'}} AS cfg, 'Server=x;Password=madeUp7;' AS dsn;
CREATE TABLE settings AS FROM (VALUES ('smtp_password', 'madeUp8'), ('theme', 'dark')) t (name, value);
CREATE TABLE legacy (id INT, col7 VARCHAR, config VARCHAR, token VARCHAR);
INSERT INTO legacy VALUES (1, '{HASH}', '{{"host": "a", "clientSecret": "madeUp4"}}', 'madeUp5madeUp5madeUp5'), (2, 'x', '', 'BTC');
"""


@pytest.fixture
def url(tmp_path):
    return duck(tmp_path / "users.duckdb", USERS)


async def rows(app, sql, *roles):
    return (await app.gate.run(sql, Caller(roles=roles))).result.plain_rows()


@pytest.mark.parametrize(
    ("name", "kind", "masked"),
    [
        *(
            (f"t.{name}", "text", True)
            for name in ("password", "PasswordHash", "encrypted_password", "passwd", "pwd")
        ),
        *(
            (f"t.{name}", "text", True)
            for name in ("apiKey", "api_key_sha256", "client_secret", "refresh_token", "密码")
        ),
        *(
            (name, "text", True)
            for name in ("api_keys.key", "sessions.token", "users.salt", "t.recovery_codes")
        ),
        ("cards.cvv", "int", True),
        *(
            (f"t.{name}", "text", True)
            for name in ("password_hash_v2", "api_key_prod", "totp_seed", "password_hashed")
        ),
        *((f"t.{name}", "text", False) for name in ("base_token", "credential", "password_changed")),
        (f"t.secret_{'1' * 60}_id", "text", False),
        *(
            (f"t.{name}", "text", False)
            for name in ("password_changed_at", "api_key_id", "secretary", "token_type")
        ),
        *(
            (f"t.{name}", "text", False)
            for name in ("client_key", "keyword", "commit_hash", "has_password", "bypass")
        ),
        *(
            (name, "text", False)
            for name in ("trades.token", "dim_user.key", "settings.key", "stocks.security_code")
        ),
        ("calls.input_tokens", "", False),
        ("flights.otp", "double", False),
        ("notes.secret", "boolean", False),
    ],
)
def test_which_names_are_credentials(name, kind, masked):
    table_name, column = name.split(".")
    table = Table("db", "main", table_name, (Column(column, kind),))
    assert bool(Credentials(Catalog([Source("db", "duckdb", "main")], [table])).of(table)) == masked


@pytest.mark.parametrize("roles", [(), ("some",)])
async def test_no_way_of_reading_gives_a_credential(make_app, url, roles):
    app = make_app(db=url, access={"roles": {"some": {"rows": {"users": "id < 9"}, "open": "*"}}})
    for sql in (
        "SELECT api_key AS k FROM users",
        "SELECT u FROM users u",
        "SELECT cfg.* FROM apps",
        "SELECT cfg.password AS p, dsn FROM apps",
        "SELECT config ->> 'clientSecret' AS p, token AS t FROM legacy WHERE id = 1",
        *(f"SELECT * FROM {name}" for name in ("renamed", "starred", "listed", "shadowed", "settings")),
        "SELECT COLUMNS('.*') FROM users",
        "WITH c AS (SELECT * FROM users) SELECT to_json(c) FROM c",
        *(f"SELECT * FROM {name}" for name in ("users", "logins", "nested", "joined", "dumped", "legacy")),
    ):
        assert "madeup" not in str(await rows(app, sql, *roles)).lower(), sql
    assert await rows(app, "SELECT id FROM logins", *roles) == [[1]]
    assert await rows(app, "SELECT sum(input_tokens) FROM users", *roles) == [[12]]


async def test_what_is_no_credential_is_kept(make_app, url):
    app = make_app(db=url)
    assert await rows(app, "SELECT * FROM plans ORDER BY 1") == [["basic", True], ["pro", False]]
    assert await rows(app, "SELECT * FROM legacy ORDER BY 1") == [
        [1, "[credential]", '{"host": "a", "clientSecret": "[credential]"}', "[credential]"],
        [2, "x", "", "BTC"],
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM users WHERE password_hash IS NULL",
        "SELECT count(DISTINCT api_key) FROM users",
        "WITH c AS (SELECT api_key AS k FROM users) SELECT count(k) FROM c",
        "SELECT count(*) FROM users a JOIN users b USING (api_key)",
        "SELECT api_key, count(*) FROM users GROUP BY 1",
    ],
)
async def test_a_figure_that_a_mask_would_falsify_is_refused(make_app, url, sql):
    with pytest.raises(Refused, match="holds credentials"):
        await rows(make_app(db=url), sql)


async def test_an_error_keeps_its_text_but_no_credential(make_app, url):
    app = make_app(db=url)
    with pytest.raises(QueryFailed, match="nope"):
        await rows(app, "SELECT nope(plan) FROM users".replace("nope(plan)", "plan + nope"))
    with pytest.raises(QueryFailed, match=r"\[credential\]"):
        await rows(app, "SELECT CAST(col7 AS INT) FROM legacy")


async def test_the_asker_is_told_only_when_a_credential_was_selected(make_app, url, bedrock):
    app = make_app(db=url)
    bedrock.script(
        look_at("SELECT * FROM users"), say("Here."), look_at("SELECT count(*) FROM users"), say("Here.")
    )
    assert notes(await ask(app, "show users")) == ["Credentials are hidden in: password_hash, api_key."]
    assert notes(await ask(app, "how many users")) == []


async def test_a_rule_may_mention_a_credential_column(make_app, url, tmp_path):
    knowledge = folder(tmp_path, a_yaml="rules: [An API key is issued on the pro plan.]")
    assert "An API key is issued" in await prompt(
        await make_app(db=url, knowledge=knowledge).knowledge.view()
    )


async def test_the_team_lifts_a_mask_by_name(make_app, url):
    app = make_app(db=url, unmask=["users.api_key", "legacy.col7"])
    assert await rows(app, "SELECT api_key, password_hash FROM users WHERE id = 1") == [["madeUp2", None]]
    assert await rows(app, "SELECT api_key AS k, login FROM everything WHERE id = 2") == [["madeUp3", "sso"]]
    assert await rows(app, "SELECT col7 FROM legacy WHERE id = 1") == [[HASH]]


def test_doctor_lists_them(genbi, url):
    done = genbi("doctor", db=url, unmask=["users.api_key", "users.*"])
    assert (
        "masked: dumped.whole, everything.password_hash, listed.k, logins.ph, nested.shouted, " in done.stdout
    )
    assert "redacted: apps.dsn, legacy.col7, legacy.config, settings.value" in done.stdout
    assert "unmasked: everything.api_key, users.api_key" in done.stdout
    assert "`users.*` under `unmask` must name one column" in done.stdout
    assert done.returncode == 1


def test_ordinary_text_is_never_redacted():
    chance = random.Random(0)
    for _ in range(2000):
        words = [
            "".join(chance.choices(string.ascii_letters + string.digits, k=chance.randint(1, 12)))
            for _ in range(6)
        ]
        text = chance.choice([" ", "/", ", $", "://", '": "']).join(words)
        assert redact_text(text) == text
