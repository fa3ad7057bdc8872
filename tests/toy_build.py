"""A build without models: real inputs, flow, workers and store around a photo builder that paints squares.

`python -m tests.toy_build ARGS` is the `perturb` command with that builder. Files in the inputs' folder steer
it: `die-NAME` holds how many workers that photo kills, `hold-NAME` makes it wait, `fail-NAME` makes it raise.
"""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from perturb.core.errors import BadPhotoError, InputError
from perturb.core.hashing import digest, sha256
from perturb.core.rejects import Reason, Reject
from perturb.core.splits import Split
from perturb.pipeline import building, jobs
from perturb.pipeline.stages import Stages
from perturb.sources.images import read_bytes
from tests.datasets import make_row, png


def write_inputs(root, count, answer="dog"):
    """`count` photos with a question each, a bank of two files and a recipe, whose path is returned."""
    for folder in ("photos", "objects"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    lines = ["id,image,question,answer"]
    for n in range(count):
        (root / "photos" / f"p{n}.png").write_bytes(png((n, 0, 0)))
        lines.append(f"q{n},p{n}.png,What is this?,{answer}")
    (root / "questions.csv").write_text("\n".join(lines))
    for name in ("cat", "dog"):
        (root / "objects" / name).write_text(name)
    recipe = root / "toy.yaml"
    recipe.write_text(
        "inputs: {questions: questions.csv, images: photos, objects: objects}\n"
        "compute: {device: cpu, workers: 1, shard_photos: 2}\n"
    )
    return recipe


def work_done(root):
    """The photos built since the last call, as (name, worker's pid), and forget them."""
    log = root / "built.log"
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return [(name, int(pid)) for name, pid in map(str.split, lines)]


def describe_worker(report):
    report(7)
    return os.getpid(), os.environ["OMP_NUM_THREADS"]


def refuse(message, report):
    raise InputError(message)


class InlineRunner:
    workers = 1

    def run(self, call, on_progress):
        return call(on_progress)

    def close(self):
        jobs._builders.clear()


@dataclass
class ToyStages(Stages):
    revision: str = "1"

    def check(self, recipe, photos):
        pass

    def model_revisions(self, recipe, photos):
        return {"painter": self.revision}

    def download_models(self, recipe, photos):
        pass

    def bank_jobs(self, recipe, photos):
        return sorted(map(str, Path(recipe.inputs.objects[0]).iterdir()))

    def bank_job_name(self, job):
        return Path(job).name

    def run_bank_job(self, job, recipe):
        with Path(job).parents[1].joinpath("stocked.log").open("a") as log:
            log.write(f"{job}\n")
        return [Path(job).read_text()]

    def freeze_bank(self, stocked, folder, recipe):
        content = ",".join(stocked).encode()
        folder.write("bank", content)
        return sha256(content)

    def photo_builder(self, recipe, bank):
        donors = bank.read("bank").decode()
        return lambda photo: _build_photo(photo, recipe, donors)


def with_toys(build, *arguments):
    with mock.patch.object(building, "Stages", ToyStages):
        return build(*arguments)


def _build_photo(photo, recipe, donors):
    root, name = Path(recipe.inputs.questions).parent, Path(photo.image.path).stem
    with (root / "built.log").open("a") as log:
        log.write(f"{name} {os.getpid()}\n")
    _misbehave(root, name)
    result = SimpleNamespace(rows=[], rejects=[], seconds={"paint": 0.5})
    for question in photo.questions:
        try:
            image = read_bytes(photo.image)
            if not image.startswith(b"\x89PNG"):
                raise BadPhotoError(f"{photo.image.path} is not an image.")
        except BadPhotoError as error:
            result.rejects.append(Reject(question.id, photo.id, None, Reason.BAD_PHOTO, str(error)))
            continue
        refusal = Reject(question.id, photo.id, Split.EXTENSIBILITY, Reason.NO_DONOR, "", question.answer)
        result.rejects.append(refusal)
        if question.answer not in donors:
            continue
        key = digest(sha256(image), question.id, recipe.seed, donors)
        shared = {"source_id": question.id, "image_id": photo.id, "answer": question.answer}
        edit = {"split": Split.ROBUSTNESS, "image": png(f"#{key[:6]}"), "target_class": question.answer}
        result.rows += [make_row(id=f"o{key}", image=image, **shared), make_row(id=key, **edit, **shared)]
    return result


def _misbehave(root, name):
    lives = root / f"die-{name}"
    if lives.exists() and (left := int(lives.read_text())):
        lives.write_text(str(left - 1))
        os.kill(os.getpid(), signal.SIGKILL)
    while (root / f"hold-{name}").exists():
        time.sleep(0.02)
    if (root / f"fail-{name}").exists():
        raise ZeroDivisionError("on purpose")


if __name__ == "__main__":
    from perturb_flows import cli
    from tests import toy_build

    building.Stages = toy_build.ToyStages
    cli.main()
