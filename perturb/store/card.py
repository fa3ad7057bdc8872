"""README.md: the dataset card, whose header tells `datasets` which files to load."""

import yaml

from perturb.core.plain_text import for_markdown
from perturb.core.rejects import Reason
from perturb.store.manifest import Manifest

CARD = "README.md"

_INTRODUCTION = """\
Photos edited by vqa-perturb so that the right answer to each question is still known.
`source_id` joins an edited row to its `original` row and to its controls. `manifest.json` holds the recipe,
the hashes of the inputs and of every file, and the model revisions.

```python
import datasets

rows = datasets.load_dataset("path/to/this/folder", split="{split}")
```

The pictures derive from other people's photos. The `license` column gives their licences where the input
stated them, and some may forbid sharing an edited copy."""


def card_text(manifest: Manifest) -> str:
    header = {"task_categories": ["visual-question-answering"], "configs": _configs(manifest)}
    counts = manifest.counts
    lines = [
        "---",
        yaml.safe_dump(header, sort_keys=False).strip(),
        "---",
        "",
        f"# {for_markdown(manifest.recipe.get('name', 'Perturbed VQA'))}",
        "",
        _INTRODUCTION.format(split=manifest.splits[-1]),
        "",
        counts.coverage,
        "",
        "| split | asked rows | probe rows |",
        "|---|--:|--:|",
    ]
    for split in manifest.splits:
        origins = counts.rows[split]
        lines.append(f"| `{split}` | {origins.get('asked', 0):,} | {origins.get('probe', 0):,} |")
    if counts.rejects:
        lines += ["", "| reject reason | count | meaning |", "|---|--:|---|"]
        for reason, n in sorted(counts.rejects.items(), key=lambda item: -item[1]):
            lines.append(f"| `{reason}` | {n:,} | {Reason(reason).meaning} |")
    return "\n".join(lines) + "\n"


def _configs(manifest: Manifest) -> list[dict[str, object]]:
    # `datasets` caches on the folder's name and this header, so the header must change with the rows.
    description = f"content {manifest.content_digest}"
    choices = {"default": manifest.splits, **{str(split): (split,) for split in manifest.splits}}
    return [
        {
            "config_name": name,
            "description": description,
            "data_files": [
                {"split": str(split), "path": [part.path for part in manifest.parts(split)]}
                for split in splits
            ],
        }
        for name, splits in choices.items()
    ]
