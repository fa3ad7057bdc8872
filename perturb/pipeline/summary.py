"""What a finished build tells its user."""

from collections.abc import Iterable, Mapping, Sequence

from perturb.core.meter import size_text
from perturb.core.records import Origin
from perturb.core.rejects import Reason
from perturb.core.splits import in_split_order, is_edit
from perturb.store.asked import meaning_of, questions_lost_in_build
from perturb.store.counts import NO_CLASS, Counts
from perturb.store.dataset import Dataset

CLASSES_SHOWN = 15


def build_summary(dataset: Dataset) -> str:
    counts = dataset.manifest.counts
    rows: list[list[str | int]] = [
        [split, *(counts.rows[split].get(origin, 0) for origin in Origin)] for split in dataset.splits
    ]
    size = sum(part.size for part in dataset.manifest.files)
    sections = [
        text_table(["split", *(f"{origin} rows" for origin in Origin)], rows),
        _yield_table(counts),
        _lost_table(dataset) if counts.questions else rejects_table(counts.rejects),
        f"{counts.coverage}\n{counts.total_rows:,} rows ({size_text(size)}) are in {dataset.folder}",
    ]
    return "\n\n".join(filter(None, sections))


def rejects_table(rejects: Mapping[str, int] | Mapping[Reason, int]) -> str:
    ranked = sorted(rejects.items(), key=lambda item: (-item[1], item[0]))
    return text_table(["reject reason", "count", ""], ([r, n, Reason(r).meaning] for r, n in ranked))


def _lost_table(dataset: Dataset) -> str:
    lost = questions_lost_in_build(dataset)
    return text_table(["why no edit", "questions", ""], ([r, n, meaning_of(r)] for r, n in lost))


def text_table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    """Columns of numbers are set to the right. A table without rows is empty."""
    body = list(rows)
    if not body:
        return ""
    lines = [header, *([f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [">" if isinstance(cell, int) else "<" for cell in body[0]]
    template = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return "\n".join(template.format(*line).rstrip() for line in lines)


def _yield_table(counts: Counts) -> str:
    yields = {name: cells for name, cells in counts.yields.items() if name != NO_CLASS}
    splits = in_split_order(split for cells in yields.values() for split in cells if is_edit(split))
    ranked = sorted(yields, key=lambda name: (-sum(cell.questions for cell in yields[name].values()), name))

    def share(name: str, split: str) -> str:
        cell = yields[name].get(split)
        return f"{cell.questions:,} of {cell.questions + cell.refused:,}" if cell else "-"

    rows = ([name, *(share(name, split) for split in splits)] for name in ranked[:CLASSES_SHOWN])
    table = text_table(["asked questions edited", *splits], rows)
    hidden = len(ranked) - CLASSES_SHOWN
    return f"{table}\n({hidden} more classes are in manifest.json)" if hidden > 0 else table
