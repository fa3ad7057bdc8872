"""How often a model that no build uses sees the pasted or kept class, and how often one that is not there.

python benchmarks/independent_judge.py DATASET [--rows N]
"""

import io
import random
from collections import defaultdict
from pathlib import Path

import torch
import typer
from PIL import Image
from transformers import AutoProcessor, BlipForQuestionAnswering

from perturb import Dataset
from perturb.core.splits import GRE_SPLITS
from perturb.language.lexicon_files import load_lexicon
from perturb.language.probe_wording import is_there

JUDGE = "Salesforce/blip-vqa-base"


@torch.inference_mode()
def main(dataset: Path, rows: int = 300, seed: int = 0) -> None:
    """A scene swap counts only when every kept class is seen. Each picture is drawn at most once."""
    processor, model = AutoProcessor.from_pretrained(JUDGE), BlipForQuestionAnswering.from_pretrained(JUDGE)
    lexicon, rng = load_lexicon(), random.Random(seed)

    def sees(picture: Image.Image, name: str) -> bool:
        inputs = processor(picture, is_there(name, lexicon)[0], return_tensors="pt")
        reply = model.generate(**inputs, max_new_tokens=3)[0]
        return bool(processor.decode(reply, skip_special_tokens=True) == "yes")

    columns = ["split", "image", "image_sha256", "donor_class", "kept_classes"]
    table = Dataset.open(dataset).table(columns, GRE_SPLITS).to_pylist()
    pictures = list({row["image_sha256"]: row for row in table}.values())
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for row in rng.sample(pictures, min(rows, len(pictures))):
        picture = Image.open(io.BytesIO(row["image"]["bytes"]))
        wanted = [row["donor_class"]] if row["donor_class"] else row["kept_classes"]
        seen = all(sees(picture, name) for name in wanted)
        for group in ("all", row["split"]):
            outcomes[group].append(seen)
        # Without this, a judge that always said yes would pass every picture.
        others = [name for name in lexicon.detected if lexicon.related(name).isdisjoint(wanted)]
        outcomes["a random other class"].append(sees(picture, rng.choice(others)))
    for group, hits in outcomes.items():
        print(f"{group:22}{sum(hits):4} of {len(hits):4}  {sum(hits) / len(hits):.1%}")


if __name__ == "__main__":
    typer.run(main)
