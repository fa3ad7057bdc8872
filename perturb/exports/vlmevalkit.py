"""A VLMEvalKit table."""

import base64
import csv
import json
import shlex

from perturb.core.plain_text import for_spreadsheet
from perturb.exports.job import Job, image_suffix
from perturb.replies.words import ABSTAINED

_COLUMNS = ("index", "id", "category", "question", "answer", "image_path", "image")


def write_vlmevalkit(job: Job) -> tuple[str, str]:
    # VLMEvalKit prompts an unknown table as multiple choice unless its name says `openended`.
    name = f"{job.name}_openended_{job.mark}"
    first_index: dict[str, int] = {}
    with (job.folder / f"{name}.tsv").open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream, delimiter="\t")
        table.writerow(_COLUMNS)
        for index, row in enumerate(job.rows()):
            # A picture is stored once, and later rows give the index of the row that has it.
            first = first_index.setdefault(row["image_sha256"], index)
            image = base64.b64encode(row["image"]["bytes"]).decode() if first == index else first
            # Always a list, since pandas reads a bare None as NaN and 007 as 7.
            answers = json.dumps(row["answers"] or [row["answer"] or ABSTAINED], ensure_ascii=False)
            path = row["image_sha256"][:24] + image_suffix(row)
            # VLMEvalKit copies these into a workbook.
            texts = (for_spreadsheet(row[column] or "") for column in ("id", "subset", "prompt"))
            table.writerow([index, *texts, answers, path, image])
    command = (
        f"LMUData={shlex.quote(str(job.out.absolute()))} PRED_FORMAT=tsv "
        f"python run.py --data {name} --model MODEL --mode infer --work-dir outputs/{name}"
        "  # Give MODEL use_custom_prompt=False if it takes that, or it adds an instruction of its own."
    )
    # The table lies in a folder below this one, which is named after the time of the run.
    return command, f"outputs/{name}/MODEL"
