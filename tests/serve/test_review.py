import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from perturb.core.errors import InputError
from perturb.serve.study import Desk, Reviewer, Study, draw_sample
from perturb.store.reviews import Review, read_reviews
from tests.colour_world import world_rows
from tests.datasets import write_dataset
from tests.serving import serving

FIRST = {"reviewer": "first", "reviewer_kind": "human"}


@pytest.fixture
def dataset(tmp_path):
    return write_dataset(tmp_path, world_rows(24))


@pytest.fixture
def client(dataset, tmp_path):
    with (
        serving(tmp_path, study=Study(12)) as url,
        httpx.Client(base_url=f"{url}/review", timeout=60) as client,
    ):
        yield client


def test_the_sample_is_seeded_even_and_asks_each_question_once(dataset):
    sample = draw_sample(dataset, Study(12))
    splits, questions = zip(*(id_.split("-") for id_ in sample), strict=True)
    assert set(Counter(splits).values()) == {2}
    assert splits[:6] != splits[6:]
    assert len(set(questions)) == 12
    assert sample == draw_sample(dataset, Study(1000))[:12] != draw_sample(dataset, Study(12, seed=1))
    assert len(draw_sample(dataset, Study(1000))) == 24
    with pytest.raises(InputError, match="no rows to review"):
        draw_sample(dataset, Study(splits=["control_inpaint"]))


def test_reviewers_share_the_rows_and_models_take_none_from_people(dataset):
    desk = Desk(dataset, Study(3, per_row=2))
    people = [Reviewer(name, "human") for name in "abc"]
    first, second, _ = desk.sample
    assert desk.next_for(Reviewer("m", "model")).next_id == first
    desk.record(Review(id=first, reviewer="m", reviewer_kind="model", answer="dog"))
    assert [desk.next_for(one).next_id for one in people * 2] == [first, first, second] * 2


def test_the_browser_learns_neither_label_nor_split(client):
    response = client.post("/next", json=FIRST)
    picture = client.get(f"/pictures/{response.json()['row']['task']}")
    assert picture.headers["content-type"] == "image/png"
    assert set(response.json()["row"]) == {"task", "question", "options", "caption", "history"}
    assert not any(word in response.text for word in ("dog", "cat", "original", "control", "ility", "robust"))


def test_an_answer_is_stored_at_once_and_survives_a_restart(client, dataset, tmp_path):
    task = client.post("/next", json=FIRST).json()["row"]["task"]
    client.post("/answer", json=FIRST | {"task": task, "answer": "slip"})
    state = client.post("/answer", json=FIRST | {"task": task, "answer": " 007 "}).json()
    assert [(one.answer, one.reviewer_kind) for one in read_reviews(dataset)] == [("007", "human")]
    with serving(tmp_path, study=Study(12)) as url:
        assert httpx.post(f"{url}/review/next", json=FIRST).json() == state
    assert (state["answered"], state["left"]) == (1, 11)


def test_several_reviewers_finish_the_sample_and_lose_nothing(client, dataset):
    def work(name):
        who = FIRST | {"reviewer": name}
        state = client.post("/next", json=who).json()
        while state["row"]:
            state = client.post("/answer", json=who | {"task": state["row"]["task"], "answer": name}).json()
        return state["answered"]

    with ThreadPoolExecutor(3) as pool:
        answered = sum(pool.map(work, "abc"))
    reviews = read_reviews(dataset)
    assert 12 <= len(reviews) == answered <= 14
    assert {one.id for one in reviews} == set(draw_sample(dataset, Study(12)))


def test_refused_writes_store_nothing(client, dataset):
    verdict = FIRST | {"task": client.post("/next", json=FIRST).json()["row"]["task"], "answer": "dog"}
    for headers in (
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/answer", json=verdict, headers=headers).status_code == 403
    for change in ({"answer": " "}, {"reviewer": ""}, {"reviewer_kind": None}, {"invalid_reason": "dull"}):
        assert client.post("/answer", json=verdict | change).status_code == 422
    assert client.post("/answer", json=verdict | {"task": "robustness-1"}).status_code == 404
    assert not read_reviews(dataset)


def test_a_failed_write_is_reported_and_the_row_stays(client, tmp_path):
    state = client.post("/next", json=FIRST).json()
    (tmp_path / "reviews").write_text("a file where the folder belongs")
    assert (
        client.post("/answer", json=FIRST | {"task": state["row"]["task"], "answer": "dog"}).status_code
        == 507
    )
    assert client.post("/next", json=FIRST).json() == state


def test_a_reviewer_gets_back_their_own_latest_answers_even_after_a_restart(client, tmp_path):
    first = client.post("/next", json=FIRST).json()["row"]
    second = client.post("/answer", json=FIRST | {"task": first["task"], "answer": "slip"}).json()["row"]
    flag = {"answer": None, "invalid_reason": "remnant", "note": "a paw"}
    mended = {"answer": "007", "invalid_reason": None, "note": None}
    client.post("/answer", json=FIRST | {"task": second["task"]} | flag)
    client.post("/answer", json=FIRST | {"task": first["task"]} | mended)
    expected = [{"row": first, "verdict": mended}, {"row": second, "verdict": flag}]
    assert client.post("/answered", json=FIRST).json() == expected
    for other in ({"reviewer": "second"}, {"reviewer_kind": "model"}):
        assert client.post("/answered", json=FIRST | other).json() == []
    with serving(tmp_path, study=Study(12)) as url:
        assert httpx.post(f"{url}/review/answered", json=FIRST).json() == expected
    with serving(tmp_path, study=Study(1)) as url:
        assert httpx.post(f"{url}/review/answered", json=FIRST).json() == expected[:1]


@pytest.mark.parametrize("field", ["answer", "note", "reviewer", "reviewer_kind"])
def test_half_an_emoji_is_refused_and_the_field_is_named(client, dataset, field):
    task = client.post("/next", json=FIRST).json()["row"]["task"]
    content = json.dumps(FIRST | {"task": task, "answer": "dog", field: "dog \ud83d"})
    response = client.post("/answer", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == 422 and response.json()["detail"][0]["loc"] == ["body", field]
    assert not read_reviews(dataset)
