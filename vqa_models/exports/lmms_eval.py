"""An lmms-eval task: a Parquet file, its YAML, and the functions that the YAML names."""

import inspect
import json
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from perturb.metrics import answers
from perturb.metrics.labels import Label
from perturb.store.schema import ROW_SCHEMA
from vqa_models.exports import lmms_hooks
from vqa_models.exports.job import Job, Row
from vqa_models.settings import ModelSettings

_HOOKS = "hooks"
_SCHEMA = pa.schema(
    [
        *map(ROW_SCHEMA.field, ("id", "split", "image", "question", "options", "answer")),
        *((name, pa.string()) for name in ("subset", "prompt", "target")),
        ("accepted", pa.list_(pa.string())),
        ("credits", pa.list_(pa.float64())),
    ],
    metadata={"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})},
)


def write_lmms_eval(job: Job) -> tuple[str, str]:
    data_file = f"rows-{job.mark}.parquet"
    scored: dict[str, None] = {}
    with pq.ParquetWriter(job.folder / data_file, _SCHEMA) as writer:
        for rows in job.batches():
            docs = [_doc(row) for row in rows]
            scored |= dict.fromkeys(doc["subset"] for doc in docs if doc["accepted"])
            writer.write_table(pa.Table.from_pylist(docs, _SCHEMA))
    task = {
        "task": job.name,
        "dataset_path": "parquet",
        "dataset_kwargs": {"data_files": {"test": data_file}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_target": "target",
        "generation_kwargs": {
            "max_new_tokens": ModelSettings().max_new_tokens,
            "temperature": 0,
            "do_sample": False,
        },
        "metric_list": [{"metric": name, "aggregation": "mean", "higher_is_better": True} for name in scored],
        "metadata": {"version": job.mark},
    }
    hooks = (
        f"{key}: !function {_HOOKS}.{key}\n" for key in ("doc_to_visual", "doc_to_text", "process_results")
    )
    (job.folder / "task.yaml").write_text(yaml.safe_dump(task, sort_keys=False) + "".join(hooks), "utf-8")
    (job.folder / f"{_HOOKS}.py").write_text(_standalone_hooks(), "utf-8")
    command = (
        f"lmms-eval --model MODEL --include_path {shlex.quote(str(job.out))} --tasks {job.name} "
        "--log_samples --output_path logs"
    )
    return command, "logs"


def _doc(row: Row) -> Row:
    credits: dict[str, float] = {}
    if label := Label.of(row):
        credits = {text: label.credit(text) for text in (label.answer, *label.answers)}
        if label.credit("none"):
            credits["none"] = label.credit("none")
    # Logged samples keep no column of the row, but always its target, so the id travels there.
    target = json.dumps({"id": row["id"], "answer": row["answer"]}, ensure_ascii=False)
    return row | {"target": target, "accepted": list(credits), "credits": list(credits.values())}


def _standalone_hooks() -> str:
    """The answer parser takes the place of its import, so the task runs where this package is absent."""
    lines = inspect.getsource(lmms_hooks).splitlines(keepends=True)
    parser = inspect.getsource(answers)
    return "".join(parser if line.startswith(f"from {answers.__name__} import") else line for line in lines)
