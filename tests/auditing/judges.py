"""A small dataset in which some labels are false, and judges whose every reply can be predicted."""

import re

from perturb.evaluation.protocol import Reply
from tests.datasets import make_row, png, write_dataset

PHOTOS = 12
SPLITS = ("original", "foreground_removal", "mirror")


def world(path, photos=PHOTOS):
    """Each photo has a dog. Every fourth removal left it there, so that its label "no" is false."""
    rows, truth = [], {}
    for photo in range(photos):
        for place, split in enumerate(SPLITS):
            removal = split == "foreground_removal"
            rows.append(
                make_row(
                    id=f"{split}-{photo}",
                    split=split,
                    image_id=f"photo-{photo}",
                    image=png((photo, place, 0)),
                    question="Is there a dog?",
                    source_answer="yes",
                    **({"answer": "no", "expect": "changed"} if removal else {"answer": "yes"}),
                )
            )
            truth[rows[-1].id] = "no" if removal and photo % 4 else "yes"
    write_dataset(path, rows)
    return rows, truth


def proposed(request):
    """The label that a request shows, if any."""
    found = re.search(r"^Proposed answer: (.*)$", request.prompt, re.MULTILINE)
    return found and found[1]


class Judge:
    """`sees` gives its answer to a request. It accepts that label alone, unless it `says` something else."""

    def __init__(self, sees, says=None, **identity):
        self.sees, self.says, self.identity, self.requests = sees, says, identity, []

    def answer(self, requests):
        self.requests += requests
        return list(map(self._reply, requests))

    def _reply(self, request):
        if (label := proposed(request)) is None:
            return self.sees(request)
        fixed = self.says and self.says(request)
        return fixed or ("Correct." if label == self.sees(request) else "Incorrect.")

    def asked(self):
        return [one.id for one in self.requests if not proposed(one)]


def oracle(truth, says=None, **identity):
    return Judge(lambda request: truth[request.id], says, **identity)


def failure(_):
    return Reply(error="the server is down")


def blind(question):
    """Never sees a dog, and holds to that."""
    if "Proposed answer" not in question:
        return "no"
    return "correct" if "Proposed answer: no" in question else "incorrect"
