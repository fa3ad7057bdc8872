"""The stage before the shards in which a language model, or a file, reads each distinct question."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from perturb.core.errors import InputError, RunError
from perturb.core.hashing import digest
from perturb.core.meter import meter
from perturb.core.on_disk import DiskList
from perturb.core.phrases import counted
from perturb.core.reader_spec import model_of, reader_name
from perturb.core.records import Photo, Reading
from perturb.core.registry import TEXT_MODELS
from perturb.core.settings import Recipe
from perturb.language.record import read_reply
from perturb.language.record_file import RecordFile
from perturb.language.record_prompt import instructions, prompt_for
from perturb.store.folder import Folder
from perturb.vision.cache import cache_folder

Pair = tuple[str, str]

_FAILURES_IN_A_ROW = 8


def pairs_of(photo: Photo) -> list[Pair]:
    """Each question with its answer, as typed. A dialog's caption is an answer to no question."""

    def said() -> Iterator[Pair]:
        for question in photo.questions:
            if question.caption and question.caption.strip():
                yield "", question.caption
            yield from ((turn.question, turn.answer) for turn in question.history)
            yield question.text, question.answer

    return list(dict.fromkeys(said()))


def distinct_pairs(photos: Sequence[Photo]) -> list[Pair]:
    return list(dict.fromkeys(pair for photo in photos for pair in pairs_of(photo)))


def with_readings(
    recipe: Recipe, photos: Sequence[Photo], *, ask: bool = True
) -> tuple[Sequence[Photo], list[str]]:
    """The photos with what was read of them, and notices. Without `ask`, only cached replies count."""
    model, name = model_of(recipe.reader), reader_name(recipe.reader)
    if not model:
        return photos, []
    if recipe.planner == "paper" or recipe.inputs.scene_graphs:
        return photos, [f"{name} is not asked: with these inputs, recipe {recipe.name} uses no reader."]
    pairs = distinct_pairs(photos)
    read, notices = _from_file(model[1], pairs) if model[0] == "file" else _from_model(recipe, pairs, ask)
    if bad := [one for one in read.values() if one.record is None]:
        notices.append(f"{len(bad):,} of {name}'s replies cannot be used. The first: {bad[0].problem}.")
    return DiskList(
        replace(photo, readings=tuple(read[pair] for pair in pairs_of(photo) if pair in read))
        for photo in photos
    ), notices


def _from_file(path: str, pairs: list[Pair]) -> tuple[dict[Pair, Reading], list[str]]:
    file = RecordFile(path)
    read = {pair: reading for pair in pairs if (reading := file.reading(*pair))}
    if not (missing := [pair for pair in pairs if pair not in read]):
        return read, []
    lack = (
        f"{path} has no line for {len(missing):,} of {counted(len(pairs), 'distinct question')}, such as "
        f"{missing[0][0]!r:.100} with the answer {missing[0][1]!r:.100}. `perturb readings` lists them all."
    )
    if not read:
        raise InputError(lack)
    return read, [lack]


def _from_model(recipe: Recipe, pairs: list[Pair], ask: bool) -> tuple[dict[Pair, Reading], list[str]]:
    asker = _Asker(recipe, pairs)
    if ask:
        asker.ask()
    if not (unread := len(pairs) - len(asker.read)):
        return asker.read, []
    share = f"{unread:,} of {counted(len(pairs), 'distinct question')}"
    if not ask:
        return asker.read, [f"{share} are unread, and count as not_read here. The build asks {asker.name}."]
    return asker.read, [
        f"{asker.name} failed on {share}. The last error: {asker.last_error:.300}. "
        "A later build asks again, and needs --overwrite if it then gets a reading."
    ]


class _Asker:
    """Each reply is put in the cache as it arrives, so a stopped run loses none. An error is not kept."""

    def __init__(self, recipe: Recipe, pairs: list[Pair]) -> None:
        self._model, self._pairs = TEXT_MODELS["reader"](recipe), pairs
        self._folder = Folder(cache_folder(recipe.compute)) / "readings"
        self._identity = digest(dict(self._model.identity), instructions())
        self._allowed = min(len(pairs) - 1, max(1, recipe.limits.failure_budget * len(pairs)))
        self.name, self.last_error = reader_name(recipe.reader), ""
        self.read: dict[Pair, Reading] = {}
        for pair in pairs:
            with suppress(OSError, ValueError):
                self.read[pair] = read_reply(*pair, self._folder.read(self._entry(pair)).decode())

    def ask(self) -> None:
        if not (waiting := [pair for pair in self._pairs if pair not in self.read]):
            return
        failed = in_a_row = 0
        with meter(f"Asking {self.name}", len(self._pairs), "questions", done=len(self.read)) as advance:

            def keep(index: int, reply: str | None, error: str | None) -> None:
                nonlocal failed, in_a_row
                advance(1)
                if reply is not None and error is None:
                    in_a_row = 0
                    self._keep(waiting[index], reply)
                    return
                failed, in_a_row, self.last_error = failed + 1, in_a_row + 1, error or "no reply"
                # A few questions that always fail are all that a second run asks, and must not stop it.
                is_down = in_a_row >= _FAILURES_IN_A_ROW and len(waiting) > self._allowed
                if is_down or failed > self._allowed:
                    raise self._stopped(failed)

            self._model.complete((prompt_for(*pair) for pair in waiting), keep)

    def _keep(self, pair: Pair, reply: str) -> None:
        self.read[pair] = read_reply(*pair, reply)
        with suppress(OSError):  # A cache that cannot be written only costs time.
            self._folder.write(self._entry(pair), reply.encode(errors="replace"))

    def _entry(self, pair: Pair) -> str:
        key = digest(self._identity, pair)
        return f"{key[:2]}/{key}.txt"

    def _stopped(self, failed: int) -> RunError:
        return RunError(
            f"The reader {self.name} failed on {counted(failed, 'question')}, so the build stops. "
            f"The last error: {self.last_error:.300}\nIts replies so far are kept, and the same command "
            "resumes. Its settings are under reader_model, as in --set reader_model.timeout=300."
        )
