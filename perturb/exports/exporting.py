"""Choose the rows, and put an export in place whole."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from perturb.core.errors import InputError, needing_space
from perturb.core.meter import Meter, no_meter
from perturb.evaluation.choosing import choose_rows
from perturb.evaluation.prompts import resolve_prompt
from perturb.exports.job import Job
from perturb.exports.lmms_eval import write_lmms_eval
from perturb.exports.vlmevalkit import write_vlmevalkit
from perturb.exports.vqa_json import write_vqa
from perturb.store.dataset import Dataset
from perturb.store.reviews import flagged_ids
from perturb.transfer.download import local_folder

# A writer returns how to get answers, and where they will then be.
_WRITERS: dict[str, Callable[[Job], tuple[str, str]]] = {
    "lmms-eval": write_lmms_eval,
    "vlmevalkit": write_vlmevalkit,
    "vqa": write_vqa,
}
_LISTING = ".exported"


@dataclass(frozen=True, slots=True)
class Exported:
    """`flagged` counts the chosen rows that reviewers flagged. `steps` say how to get answers, and back."""

    folder: Path
    rows: int
    flagged: int
    steps: tuple[str, ...]


def export(
    dataset_dir: str | os.PathLike[str],
    format: str,
    out: str | os.PathLike[str],
    *,
    splits: Sequence[str] | None = None,
    origin: str | None = None,
    limit: int | None = None,
    prompt: str = "short",
    name: str = "perturb",
    skip_flagged: bool = False,
    overwrite: bool = False,
    meter: Meter = no_meter,
) -> Exported:
    """Rows are chosen, and prompts written, as `evaluate` does."""
    if format not in _WRITERS:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(_WRITERS)}.")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise InputError(f"--name {name!r} cannot name a task. Use a letter, then letters, digits and _.")
    dataset, folder = Dataset.open(dataset_dir), local_folder(os.fspath(out))
    template, earlier = resolve_prompt(prompt), _earlier_export(folder, overwrite)
    ids = choose_rows(dataset, limit, splits, origin)
    flagged = flagged_ids(dataset) & ids.keys()
    if skip_flagged and not (ids := {id_: picture for id_, picture in ids.items() if id_ not in flagged}):
        raise InputError(f"Reviewers flagged all {len(flagged):,} of these rows. Choose others.")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        needing_space(f"exporting to {folder}"),
        tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch,
        meter("Exporting", len(ids), "rows") as advance,
    ):
        job = Job(dataset, ids, splits or dataset.splits, template, name, Path(scratch), folder, advance)
        command, answers = _WRITERS[format](job)
        _put_in_place(job.folder, folder, earlier)
    back = ["perturb", "evaluate", os.fspath(dataset_dir), "--model", f"file:{answers}", "--name", "MODEL"]
    back += ["--prompt", prompt] * (prompt != "short")
    return Exported(folder, len(ids), len(flagged), (command, shlex.join(back)))


def _earlier_export(folder: Path, overwrite: bool) -> list[Path]:
    """What an export wrote there. Logs and results that were put beside it are not among it."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    there = [path for path in folder.glob("*") if not path.name.startswith(".")]
    if not there:
        return []
    if not (folder / _LISTING).exists():
        raise InputError(
            f"{folder} holds other files, such as {min(there).name}. Give --out an empty folder."
        )
    if not overwrite:
        raise InputError(f"{folder} holds an export. Pass --overwrite to replace it, or give another --out.")
    listed = (folder / _LISTING).read_text("utf-8").splitlines()
    return [path for path in there if path.name in listed]


def _put_in_place(scratch: Path, folder: Path, earlier: list[Path]) -> None:
    written = sorted(scratch.iterdir())
    for path in written:
        if (folder / path.name).exists() and folder / path.name not in earlier:
            raise InputError(f"{folder / path.name} is no export's, and is in the way. Move it.")
    for path in earlier:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    (folder / _LISTING).write_text("".join(f"{path.name}\n" for path in written), "utf-8")
    for path in written:
        path.rename(folder / path.name)
