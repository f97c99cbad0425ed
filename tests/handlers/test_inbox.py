"""One contract, for SQLite and for Redis."""

import random
from collections import defaultdict

import pytest

from agent_core.store.sqlite import SQLiteStore
from handlers.contract import Message, Place
from handlers.features.backup import export_state

HERE = ["slack"]


def message(id, thread="t", person="ada", surface="slack"):
    return Message(
        id=str(id), place=Place(surface=surface, channel="C", thread=str(thread)), person=person, text="a b"
    )


@pytest.fixture
def inbox(make_app, state_url):
    return make_app(state=state_url, limits={"waiting_questions": 100}).inbox


async def test_a_message_is_taken_once_even_after_it_is_finished(inbox):
    sent = message(1)
    assert [await inbox.put(sent), await inbox.put(sent)] == ["queued", "repeated"]
    assert await inbox.take(["teams"], 60) is None
    lease = await inbox.take(HERE, 60)
    assert (lease.job, lease.attempt, await inbox.take(HERE, 60)) == (sent, 1, None)
    await inbox.finish(lease)
    assert (await inbox.put(sent), await inbox.size()) == ("repeated", 0)


async def test_a_lost_lease_changes_nothing(inbox):
    await inbox.put(message(1))
    await inbox.put(message(2))
    lost = await inbox.take(HERE, 0)
    taken_over = await inbox.take(HERE, 60)
    assert (taken_over.job.id, taken_over.attempt, await inbox.renew(lost, 60)) == ("1", 2, False)
    await inbox.finish(lost)
    await inbox.release(lost, 0, counts=True)
    assert (await inbox.size(), await inbox.take(HERE, 60)) == (2, None)


async def test_an_outage_is_not_counted_against_a_message(inbox):
    await inbox.put(message(1))
    await inbox.release(await inbox.take(HERE, 60), 0, counts=False)
    await inbox.release(await inbox.take(HERE, 60), 0, counts=True)
    assert (await inbox.take(HERE, 60)).attempt == 2


async def test_a_busy_person_does_not_starve_another(inbox):
    for number in range(100):
        await inbox.put(message(number, thread=number, person="busy" if number < 99 else "other"))
    assert await inbox.put(message("late")) == "full"
    assert "other" in [(await inbox.take(HERE, 60)).job.person for _ in range(30)]


async def test_those_who_are_skipped_wait(inbox):
    for person in ("busy", "other"):
        await inbox.put(message(person, thread=person, person=person))
    assert (await inbox.take(HERE, 60, skipping={"busy"})).job.person == "other"
    assert await inbox.take(HERE, 60, skipping={"busy"}) is None
    assert (await inbox.take(HERE, 60)).job.person == "busy"


async def test_threads_stay_in_order_whatever_workers_do(inbox):
    rng, sent, done, held = random.Random(0), defaultdict(list), defaultdict(list), []
    waiting = [message(number, thread=rng.randrange(6), person=rng.choice("abc")) for number in range(60)]
    while waiting or await inbox.size():
        if waiting and rng.random() < 0.4:
            sent[waiting[0].place.key].append(waiting[0].id)
            await inbox.put(waiting.pop(0))
        if lease := await inbox.take(HERE, rng.choice([0, 60])):
            held.append(lease)
        if held and await inbox.renew(lease := held.pop(rng.randrange(len(held))), 60):
            if rng.random() < 0.3:
                await inbox.release(lease, 0, counts=True)
            else:
                done[lease.job.place.key].append(lease.job.id)
                await inbox.finish(lease)
    assert done == sent


async def overwrite_first_entry(store, stored):
    if isinstance(store, SQLiteStore):
        sql = "UPDATE inbox SET message = CAST(? AS TEXT) WHERE number = 1"
        await store.transaction(lambda db: db.execute(sql, [stored]))
    else:
        await store.script(
            "redis.call('LSET', KEYS[1], 0, ARGV[1])", ["genbi:inbox:thread:slack:C:t"], [stored]
        )


@pytest.mark.parametrize("stored", [b'{"id": "cut sh', b'{"text": "100%41"}', b"\xff\xfe", b""])
async def test_an_unreadable_entry_is_kept_and_blocks_nothing(make_app, state_url, stored):
    app = make_app(state=state_url)
    for each in (message(1), message(2), message(3, thread="other")):
        await app.inbox.put(each)
    await overwrite_first_entry(app.store, stored)
    assert "unreadable_messages" in "".join([line async for line in export_state(app.store, app.inbox)])
    await app.store.remove("unreadable_messages")
    assert {(await app.inbox.take(HERE, 60)).job.id for _ in range(2)} == {"2", "3"}
    assert await app.inbox.size() == 2
    kept = await app.store.read("unreadable_messages")
    assert list(kept.values()) == [stored.decode(errors="backslashreplace")]


async def test_a_newer_versions_message_waits_and_holds_up_only_its_thread(make_app, state_url):
    app = make_app(state=state_url)
    for each in (message(1), message(2), message(3, thread="other")):
        await app.inbox.put(each)
    await overwrite_first_entry(app.store, message(1).model_copy(update={"format": 99}).dump().encode())
    assert (await app.inbox.take(HERE, 60)).job.id == "3"
    assert (await app.inbox.take(HERE, 60), await app.inbox.size()) == (None, 3)
