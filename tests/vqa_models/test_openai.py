import base64
import io
import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from perturb.errors import InputError
from perturb.metrics.score import score
from perturb_flows.evaluating import evaluate
from tests.colour_world import oracle, world_rows
from tests.datasets import write_dataset
from vqa_models import Request
from vqa_models.settings import ModelSettings
from vqa_models.specs import load_model

KEY = "test-key-123"
QUESTION = Request(id="a", question="What?", prompt="What?")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        self.server.on_request()
        status, headers, text = self.server.script.pop(0) if self.server.script else (200, {}, complete(body))
        self.send_response(status)
        for header in {**headers, "Content-Length": str(len(text))}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def complete(body):
    url = body["messages"][0]["content"][0].get("image_url", {}).get("url")
    image = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) if url else None
    return json.dumps({"choices": [{"message": {"content": oracle(image, "")}}]})


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.script, server.waits, server.on_request = [], [], [], lambda: None
        server.spec = f"openai:org/model@http://127.0.0.1:{server.server_port}/v1/"
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("vqa_models.openai.sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_server_sees_the_pictures_and_the_key_is_never_stored(server, tmp_path):
    write_dataset(tmp_path, world_rows(2))
    server.script = [(400, {}, f"bad request with {KEY}")]
    done = evaluate(tmp_path, server.spec)
    assert (done.name, done.answered, done.errors) == ("model", 11, 1)
    assert done.last_error.endswith("400: bad request with [key]")
    assert {one.value for one in score(tmp_path) if one.metric == "accuracy"} == {100}
    assert {seen[:2] for seen in server.seen} == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_retries_honour_retry_after(server):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    server.script = [(429, {"Retry-After": "7"}, ""), (503, {"Retry-After": later}, ""), (500, {}, "")]
    assert load_model(server.spec).answer([QUESTION])[0].text == "dog"
    assert server.waits == [7, pytest.approx(270, abs=30), pytest.approx(1, abs=1)]


def test_retries_end_and_a_strange_body_is_an_error(server):
    server.script = [(503, {}, "down")] * 2 + [(200, {}, "<html>")]
    replies = load_model(server.spec, ModelSettings(retries=1, concurrency=1)).answer([QUESTION] * 2)
    assert replies[0].error.endswith("503: down")
    assert replies[1].error == "not a chat completion: <html>"


def test_concurrency_is_reached_and_not_passed(server):
    counts = []
    together = threading.Barrier(3, action=lambda: counts.append(len(server.seen)), timeout=30)
    server.on_request = together.wait
    load_model(server.spec, ModelSettings(concurrency=3)).answer([QUESTION] * 9)
    assert counts == [3, 6, 9]


@pytest.mark.parametrize(("status", "said"), [(401, "OPENAI_API_KEY"), (404, "model's name")])
def test_a_wrong_key_or_name_stops_at_once(server, status, said):
    server.script = [(status, {}, "no")]
    with pytest.raises(InputError, match=said):
        load_model(server.spec).answer([QUESTION])
    assert len(server.seen) == 1


def test_a_spec_needs_a_url_without_a_login(server):
    for spec in ("openai:model", server.spec.replace("http://", "http://me:secret@")):
        with pytest.raises(InputError, match="URL") as raised:
            load_model(spec)
        assert "secret" not in str(raised.value)
