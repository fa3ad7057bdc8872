"""The stage in which a model reads, against a loopback server."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import perturb
from perturb.core.errors import InputError, RunError
from perturb.core.hashing import digest
from perturb.core.records import Expect, ImageRef, Origin, Photo, Question, Turn
from perturb.core.rejects import Reason
from perturb.language.record_prompt import instructions, prompt_for
from perturb.pipeline import building
from perturb.pipeline.dry_run import dry_run_text
from perturb.pipeline.fingerprints import fingerprint
from perturb.pipeline.readings import pairs_of, with_readings
from perturb_flows.cli import app
from tests import toys
from tests.chat_servers import chat_server, completion
from tests.drawn_photos import write_drawn_inputs
from tests.records import asked_in, record, thing
from tests.toy_build import InlineRunner, ToyStages, work_done, write_inputs

RECORDS = {
    ("What is this?", "dog"): record("identity", thing("dog")),
    ("Is there a dog?", "yes"): record("existence", thing("dog")),
    ("¿Hay un perro?", "sí"): record("existence", thing("perro", "dog")),
}


def reads(question):
    return json.dumps(RECORDS.get(asked_in(question), {"ask": "other"}))


def prompt_in(body):
    (message,) = body["messages"]
    (part,) = message["content"]
    return part["text"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERTURB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def server():
    with chat_server(lambda body: completion({"content": reads(prompt_in(body))})) as running:
        yield running


def photos(count):
    asked = (Question(str(n), f"Is this dog {n}?", "yes", ("yes",)) for n in range(count))
    return tuple(Photo(one.id, ImageRef("absent.png"), (one, replace(one, id="again"))) for one in asked)


def recipe(reader, **more):
    return perturb.load_recipe("all", {"reader": reader, "reader_model.retries": 0, **more})


def test_each_distinct_question_is_sent_once_and_nothing_else_is(server):
    read, notices = with_readings(recipe(server.spec), photos(20) * 2)
    assert not notices and all(len(photo.readings) == 1 for photo in read)
    bodies = [body for *_, body in server.seen]
    assert sorted(map(prompt_in, bodies)) == sorted(prompt_for(f"Is this dog {n}?", "yes") for n in range(20))
    assert {body["max_tokens"] for body in bodies} == {2048}
    assert with_readings(recipe(server.spec), photos(21))[0][:20] == read[:20]
    assert len(server.seen) == 21


def test_another_model_or_prompt_is_asked_anew(server, monkeypatch):
    with_readings(recipe(server.spec), photos(1))
    with_readings(recipe(server.spec.replace("org/model", "other")), photos(1))
    monkeypatch.setattr("perturb.pipeline.readings.instructions", lambda: "Another prompt.")
    with_readings(recipe(server.spec), photos(1))
    assert len(server.seen) == 3


def test_a_server_that_fails_throughout_stops_the_build_and_its_replies_so_far_are_kept(server):
    working, server.respond = server.respond, lambda body: (500, {}, "down")
    server.script += [completion({"content": '{"ask": "other"}'})] * 3
    one_by_one = recipe(server.spec, **{"reader_model.concurrency": 1})
    with pytest.raises(RunError, match=r"(?s)openai:org/model failed on 8 questions.*down.*resumes"):
        with_readings(one_by_one, photos(200))
    server.seen.clear()
    server.respond = working
    assert all(photo.readings for photo in with_readings(one_by_one, photos(12))[0])
    assert len(server.seen) == 9


def test_an_error_is_not_cached_and_a_bad_reply_is(server):
    server.script += [(500, {}, "down"), completion({"content": "Woof."})]
    read, notices = with_readings(recipe(server.spec), photos(5))
    assert sum(len(photo.readings) for photo in read) == 4
    assert "failed on 1 of 5" in notices[0] and "the reply holds no record" in notices[1]
    assert len(with_readings(recipe(server.spec), photos(5))[1]) == 1 and len(server.seen) == 6


def test_the_default_reader_loads_no_model_and_leaves_fingerprints_as_released(monkeypatch):
    monkeypatch.setattr("perturb.pipeline.readings.TEXT_MODELS", None)
    assert with_readings(perturb.load_recipe("all"), photos(2)) == (photos(2), [])
    released = ["Photo", "p", ["ImageRef", "x", None, None, None, 0], [], None, None, [], None]
    assert digest(Photo("p", ImageRef("x"))) == digest(released)


def test_readings_are_in_a_photo_s_fingerprint():
    (read,), _ = with_readings(recipe(f"python:{__name__}:reads"), photos(1))
    assert read.readings[0].record == "{}"
    assert fingerprint(read) != fingerprint(photos(1)[0])


def test_a_dialog_s_caption_and_rounds_are_read_as_typed():
    last = Question(
        "2", "is it big", "nope", ("nope",), caption="A dog.", history=(Turn("any cats ?", "no"),)
    )
    photo = Photo("p", ImageRef("x"), (last, replace(last, caption=" ")))
    assert pairs_of(photo) == [("", "A dog."), ("any cats ?", "no"), ("is it big", "nope")]


def test_a_build_keeps_the_key_out_of_the_dataset_and_resumes_wherever_the_server_is(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr(building, "Stages", ToyStages)
    monkeypatch.setattr(building, "process_runner", lambda _: InlineRunner())
    monkeypatch.setenv("READER_KEY", "SECRET-1")
    toy, out = write_inputs(tmp_path / "in", 3), tmp_path / "out"
    settings = {"reader": f"{server.spec}?key=SECRET-2", "reader_model.api_key_env": "READER_KEY"}
    assert perturb.build(toy, out, settings).manifest.recipe["reader"] == server.spec
    assert [one[:2] for one in server.seen] == [("/v1/chat/completions?key=SECRET-2", "Bearer SECRET-1")]
    assert not any(b"SECRET" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert len(work_done(tmp_path / "in")) == 3
    with chat_server(server.respond) as moved:
        perturb.build(toy, out, {"reader": moved.spec})
    assert work_done(tmp_path / "in") == []
    with pytest.raises(InputError, match="reader was 'openai:org/model' and is 'rules'"):
        perturb.build(toy, out)


def test_a_dry_run_asks_nothing_and_counts_what_is_unread(server, tmp_path):
    settings = {"reader": server.spec, "planner": "claims"}
    drawn = perturb.load_recipe(write_drawn_inputs(tmp_path, 4), settings)
    assert "2 of 2 distinct questions are unread" in dry_run_text(drawn) and not server.seen
    with_readings(drawn, (toys.photo(tmp_path, "p", [], [("What animal is this?", "dog")]),))
    assert "1 of 2 distinct questions are unread" in dry_run_text(drawn) and len(server.seen) == 1
    assert "is not asked" in dry_run_text(drawn.model_copy(update={"planner": "paper"}))


def test_rows_follow_the_model_s_reading_and_name_their_reader(server, tmp_path, monkeypatch):
    world = toys.ToyWorld(tmp_path, monkeypatch)
    objects = [("dog", (40, 90, 140, 180)), ("bottle", (240, 30, 290, 80))]
    subject = toys.photo(tmp_path, "subject", objects, [("Is there a dog?", "yes"), ("¿Hay un perro?", "sí")])
    builder = world.builder("photos", reader=server.spec)
    assert Reason.NOT_READ in {one.reason for one in builder(subject).rejects}
    rows = builder(with_readings(builder.recipe, (subject,))[0][0]).rows
    assert {(row.origin, row.read_by) for row in rows} == {
        (Origin.ASKED, "openai:org/model"),
        (Origin.PROBE, None),
    }
    english, spanish = ([row for row in rows if row.source_id == one.id] for one in subject.questions)
    assert "no" in {row.answer for row in english}
    assert {row.expect for row in spanish} == {Expect.SAME}
    assert {"background_removal", "robustness"} <= {row.split for row in spanish}


@pytest.mark.parametrize(("name", "read_by"), [("gre", "rules"), ("gre-paper", None)])
def test_other_rows_name_their_reader(tmp_path, monkeypatch, name, read_by):
    subject = toys.photo(tmp_path, "p", [("dog", (40, 90, 140, 180))], [("What animal is this?", "dog")])
    rows = toys.ToyWorld(tmp_path, monkeypatch).build(name, subject, probes=False).rows
    assert {row.read_by for row in rows} == {read_by}


def test_the_listed_questions_make_a_file_that_a_build_reads(tmp_path, monkeypatch):
    drawn = write_drawn_inputs(tmp_path, 4)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert command("readings", "--prompt") == instructions() + "\n"
    lines = command("readings", "--questions", "questions.csv").splitlines()
    assert [json.loads(line)["answer"] for line in lines] == ["dog", "cat"]
    dry_run = ("build", str(drawn), "--dry-run", "--set", "planner=claims", "--reader", "file:r.jsonl")
    with pytest.raises(InputError, match=r"r\.jsonl"):
        command(*dry_run)
    (tmp_path / "r.jsonl").write_text("")
    with pytest.raises(InputError, match="no line for 2 of 2"):
        command(*dry_run)
    line = json.loads(lines[0]) | record("identity", thing("dog"), kind="animal")
    (tmp_path / "r.jsonl").write_text(json.dumps(line))
    said = command(*dry_run)
    assert "no line for 1 of 2" in said and "extensibility" in said and "not_read" in said


def test_a_mistyped_reader_is_refused_with_the_forms_that_it_can_take():
    with pytest.raises(InputError, match=r"Choose from: rules, .*openai:MODEL@URL"):
        recipe("gpt-4o")
    with pytest.raises(InputError, match="lacks a name or a URL"):
        with_readings(recipe("openai:gpt-4o"), photos(1))
