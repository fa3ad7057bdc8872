"""Ranking VisDial's rounds, building VisDial-Q, and letting two dialog models talk."""

import json
import os
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from perturb.core.errors import InputError
from perturb.core.meter import meter
from perturb.core.records import ImageRef, Turn
from perturb.core.settings import Inputs
from perturb.evaluation.protocol import Request
from perturb.evaluation.settings import model_settings
from perturb.evaluation.specs import default_name, load_model
from perturb.metrics.score import Score
from perturb.sources import files, folders
from perturb.sources.photos import read_photos
from perturb.sources.visdial import FOLLOW_UP, Dialog, read_dialogs
from perturb.store.folder import Folder
from vqa_models import checkpoints
from vqa_models.dialog import benchmark
from vqa_models.dialog.candidates import visdial_json

if TYPE_CHECKING:
    from vqa_models.dialog.task import Answerer


def rank(
    questions: str,
    model: str,
    *,
    images: str | None = None,
    dense: str | None = None,
    against: str | None = None,
    blind: bool = False,
    limit: int | None = None,
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[Score]:
    """Score a model on a VisDial or VisDial-Q file; with `against`, another too, and their paired difference.

    `out` receives the first model's ranks in the challenge's format.
    """
    dialogs = read_dialogs(questions, dense)[:limit]
    rounds = [question for dialog in dialogs for _, question in benchmark.rounds_to_rank(dialog)]
    if not rounds:
        raise InputError(f"{questions} has no round with options. Give an official VisDial file.")
    if not (out or any(question.answer for question in rounds)):
        raise InputError(
            f"{questions} withholds its answers. Add --out, to write ranks for the challenge server."
        )
    specs = [model, *filter(None, [against])]
    sees = [
        _check_fit(spec, questions, rounds[0].structural_type == FOLLOW_UP) and not blind for spec in specs
    ]
    if any(sees) and not images:
        raise InputError(
            f"{specs[sees.index(True)]} reads photos. Give --images, or --blind to ask without them."
        )
    target = _target(out, [questions, dense]) if out else None
    names = [default_name(spec) for spec in specs]
    names = names if len(set(names)) == len(names) else specs
    ranks = []
    for spec, name, sighted in zip(specs, names, sees, strict=True):
        loaded = load_model(spec, model_settings(settings or {}))
        folder = folders.InputFolder(images) if images and sighted else None
        with meter(name, len(dialogs), "dialogs", quiet=True) as advance:
            ranks.append(benchmark.rank_rounds(loaded, dialogs, folder, advance))
    if target:
        _write(target, json.dumps(benchmark.submission(dialogs, ranks[0])).encode())
    scores = [
        one
        for name, own in zip(names, ranks, strict=True)
        for one in benchmark.rank_scores(name, dialogs, own)
    ]
    return scores + (benchmark.rank_differences(" - ".join(names), dialogs, *ranks) if against else [])


def build_visdial_q(
    questions: str,
    out: str | os.PathLike[str],
    *,
    glove: str | None = None,
    encoder: str | None = None,
    seed: int = 0,
    device: str = "auto",
) -> list[Dialog]:
    """Write the dialogs with 100 candidates for each follow-up question."""
    from perturb.vision.devices import resolve_device
    from vqa_models.dialog import embedders, follow_ups

    if glove and encoder:
        raise InputError("--glove and --encoder both say how to find similar rounds. Give one.")
    target, where = _target(out, [questions, glove]), resolve_device(device)
    encoder = encoder or embedders.DEFAULT_ENCODER
    embedder = embedders.Glove(glove) if glove else embedders.SentenceEncoder(encoder, where)
    dialogs = read_dialogs(questions)
    with meter("Candidates", len(follow_ups.followed_rounds(dialogs)), "rounds", quiet=True) as advance:
        dialogs = follow_ups.with_follow_ups(dialogs, embedder, seed, where, advance)
    _write(target, visdial_json(dialogs))
    return dialogs


def talk(
    image: str,
    *,
    questioner: str,
    answerer: str,
    questions: str,
    images: str,
    caption: str = "",
    opening: str = "",
    rounds: int = 10,
    limit: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> list[Turn]:
    """Options come from the dialogs in `questions` whose photos are most like `image`."""
    from vqa_models.dialog.talk import converse, nearest_photos

    picture = benchmark.shown(ImageRef(files.absolute(image)))
    shown = Request(id=image, question=opening, prompt=opening, caption=caption, **picture)
    asking = _dialog_model(questioner, "--questioner", "dialog-question", device)
    answering = _dialog_model(answerer, "--answerer", "dialog", device)
    if not (seeing := [one for one in (answering, asking) if one.config.vision.layout != "blind"]):
        raise InputError(
            "Neither model reads photos, so no nearest ones can be found. Train one with inputs=QIH."
        )
    photos = [
        one for one in read_photos(Inputs(questions=questions, images=images), limit).photos if one.questions
    ]
    if any(photo.questions[0].structural_type == FOLLOW_UP for photo in photos):
        raise InputError(
            f"{questions} is VisDial-Q. Give --questions the VisDial file that it was made from."
        )
    with meter("Features", len(photos), "pictures", quiet=True) as advance:
        nearest = nearest_photos(shown, photos, seeing[0].features, advance)
    return list(islice(converse(shown, asking, answering, nearest, seed), rounds))


def _check_fit(spec: str, questions: str, follow_ups: bool) -> bool:
    """Whether the model reads photos. Raises if it ranks answers and the file questions, or the reverse."""
    if spec.startswith("popular:"):
        return False
    card = checkpoints.read_card(Path(spec)) if checkpoints.is_checkpoint(spec) else None
    asks = card is not None and card.model == "dialog-question"
    if asks and not follow_ups:
        raise InputError(f"{spec} ranks questions. Make VisDial-Q from {questions} with `perturb visdial-q`.")
    if follow_ups and not (asks or spec.startswith("python:")):
        raise InputError(
            f"{questions} is VisDial-Q, and {spec} ranks answers. Give a dialog-question checkpoint."
        )
    return reads_photos(spec)


def reads_photos(spec: str) -> bool:
    if checkpoints.is_checkpoint(spec):
        return bool(checkpoints.read_card(Path(spec)).config["vision"]["layout"] != "blind")
    return not spec.startswith("popular:")


def _dialog_model(folder: str, flag: str, wanted: str, device: str) -> "Answerer":
    from vqa_models.dialog.task import Answerer

    found = checkpoints.read_card(Path(folder)).model
    if found != wanted or not isinstance(task := checkpoints.load_task(folder, device), Answerer):
        raise InputError(
            f"{folder} holds a {found} model. Give {flag} a folder from `perturb train {wanted}`."
        )
    return task


def _target(out: str | os.PathLike[str], inputs: Sequence[str | None]) -> Path:
    """Checked before the work that fills it."""
    path = Path(out).resolve()
    if path.is_dir() or any(path == Path(one).resolve() for one in inputs if one):
        raise InputError(f"{out} is a folder or an input. Give --out the name of a new file.")
    return path


def _write(path: Path, content: bytes) -> None:
    Folder(path.parent).write(path.name, content)
