"""A stand-in for the Hub: the calls that `huggingface_hub` makes to publish one dataset over Git LFS."""

import base64
import hashlib
import json
import re
from contextlib import contextmanager

from tests.transfer.mirror import FileHandler, running_mirror

TOKEN = "hf_for_the_stand_in"
REPO = "lab/splits"


class HubHandler(FileHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if "/resolve/" in path:
            return super().do_GET()
        if path.endswith("/refs"):
            tags = [
                {"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": c} for tag, c in hub.tags.items()
            ]
            return self.reply({"branches": [], "converts": [], "tags": tags})
        if "/tree/" in path:
            return self.reply([{"type": "file", "path": name, "size": 1, "oid": "0"} for name in hub.tree])
        if found := re.fullmatch(rf"/api/datasets/{REPO}(?:/revision/(.+))?", path):
            return self.reply({"id": REPO, "sha": hub.tags.get(found[1], found[1]) or hub.commits[-1]})
        return self.reply({"error": "Not found"}, 404)

    def do_PUT(self):
        content = self.body()
        self.server.objects[hashlib.sha256(content).hexdigest()] = content
        self.reply({})

    def do_POST(self):
        hub, body = self.server, self.body()
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if "/commit/" in self.path:
            return self.commit(map(json.loads, body.splitlines()))
        sent = json.loads(body)
        if self.path == "/api/repos/create":
            hub.created = hub.created or sent
            return self.reply({"url": f"{hub.url}/datasets/{REPO}"})
        if "/preupload/" in self.path:
            modes = {f["path"]: "lfs" if f["path"].endswith(".parquet") else "regular" for f in sent["files"]}
            return self.reply(
                {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]}
            )
        if self.path.endswith("/objects/batch"):
            upload = {"actions": {"upload": {"href": f"{hub.url}/upload"}}}
            return self.reply(
                {"objects": [o if o["oid"] in hub.objects else o | upload for o in sent["objects"]]}
            )
        if "/tag/" in self.path:
            hub.tags[sent["tag"]] = self.path.rpartition("/")[2]
        return self.reply({}, 200 if "/tag/" in self.path or self.path == "/api/validate-yaml" else 404)

    def commit(self, lines):
        hub = self.server
        for key, value in ((line["key"], line["value"]) for line in lines):
            if key == "file":
                hub.tree[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                hub.tree[value["path"]] = hub.objects[value["oid"]]
            elif key == "deletedFile":
                del hub.tree[value["path"]]
        hub.commits.append(commit := f"{len(hub.commits) + 1:040x}")
        hub.files |= {
            f"datasets/{REPO}/resolve/{commit}/{name}": content for name, content in hub.tree.items()
        }
        self.reply({"commitUrl": f"{hub.url}/datasets/{REPO}/commit/{commit}", "commitOid": commit})

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def reply(self, value, status=200):
        content = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def running_hub():
    with running_mirror(HubHandler) as hub:
        hub.tree, hub.objects, hub.tags, hub.commits, hub.created = {".gitattributes": b""}, {}, {}, [], None
        yield hub
