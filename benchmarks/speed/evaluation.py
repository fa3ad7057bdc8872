"""Evaluating SmolVLM, beside a plain transformers loop. lmms-eval 0.7.3 does not run this model unpatched."""

import io
import sys
from collections.abc import Iterator

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from benchmarks.speed.bench import Bench, Figure, Stopwatch
from benchmarks.speed.builds import built
from perturb.evaluation.evaluating import evaluate
from perturb.evaluation.prompts import render_prompt, resolve_prompt
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder
from perturb.store.predictions import Predictions
from perturb.vision.devices import resolve_device, resolve_dtype
from vqa_models.room import FIRST_TOKENS

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PHOTOS = 8
PRECISIONS = {"auto": (2, 0.98), "bfloat16": (4, 0.97)}  # The speed and the share of equal answers to reach.


def measure(bench: Bench) -> Iterator[Figure]:
    """All times include loading the model."""
    folder, watch = built(bench, "asked", min(bench.photos, 3 * PHOTOS)), Stopwatch()
    said = {}
    for precision in PRECISIONS:
        settings = {"device": bench.device, "precision": precision}
        with watch.timing(precision):
            evaluate(folder, f"hf:{MODEL}", name=precision, limit=PHOTOS, settings=settings, overwrite=True)
        stored = Predictions(Folder(folder), precision).table(["id", "raw"]).to_pylist()
        said[precision] = {row["id"]: row["raw"] for row in stored}
    columns = ["id", "question", "image", "image_sha256"]
    rows = [row for row in Dataset.open(folder).table(columns).to_pylist() if row["id"] in said["auto"]]
    with watch.timing("peer"):
        peer = list(_plain_loop(rows, resolve_device(bench.device), watch))
    print(
        f"The loop spent {watch['vision']:.0f} of {watch['peer']:.0f} s in the vision tower.", file=sys.stderr
    )
    pictures = len({row["image_sha256"] for row in rows})
    for precision, (least_speed, least_same) in PRECISIONS.items():
        speed = watch["peer"] / watch[precision]
        same = sum(said[precision][row["id"]] == answer for row, answer in zip(rows, peer, strict=True))
        yield Figure(
            f"SmolVLM, `precision={precision}`, on {len(rows)} rows with {pictures} pictures, beside a loop",
            f"{speed:.2f}x faster ({watch[precision] / len(rows):.2f} s a row); {same} answers the same",
            f"{least_speed}x, {least_same:.0%} the same",
            speed >= least_speed and same >= least_same * len(rows),
        )


@torch.inference_mode()
def _plain_loop(rows: list[dict], device: torch.device, watch: Stopwatch) -> Iterator[str]:
    processor = AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=resolve_dtype("auto", device)).to(device)
    tower = model.model.vision_model
    tower.forward = watch.timing("vision")(tower.forward)
    for row in rows:
        prompt = render_prompt(resolve_prompt("short"), row["question"], (), None, ())
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = processor.apply_chat_template([turn], add_generation_prompt=True)
        image = Image.open(io.BytesIO(row["image"]["bytes"])).convert("RGB")
        inputs = processor(text=text, images=[image], return_tensors="pt").to(device, model.dtype)
        tokens = model.generate(**inputs, max_new_tokens=FIRST_TOKENS, do_sample=False)
        yield processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()
