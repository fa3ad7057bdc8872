"""Whose flags `--skip-flagged` follows, in words."""

from collections.abc import Sequence

from perturb.core.phrases import joined
from perturb.store.folder import Folder
from perturb.store.predictions import Run
from perturb.store.reviews import Review, ReviewerKind
from perturb.store.verdicts import Verdicts, judge_names, under_test


def whose_flags(dataset_folder: Folder, reviews: Sequence[Review]) -> list[str]:
    """Sentences that tell people's flags from models', and name a judge that is itself under test."""
    flaggers = {(one.reviewer_kind, one.reviewer) for one in reviews if one.invalid_reason}
    models = sorted(name for kind, name in flaggers if kind == ReviewerKind.MODEL)
    if not models:
        return ["People flagged them."] if flaggers else []
    whose = "Some flags are people's, and some" if len(flaggers) > len(models) else "The flags are"
    sentences = [f"{whose} model-labelled, by {joined(models, 'and')}."]
    for name in judge_names(dataset_folder):
        if name in models and (judge := Verdicts(dataset_folder, name).judge()):
            sentences += own_judge_warning(dataset_folder, name, judge)
    return sentences


def own_judge_warning(dataset_folder: Folder, name: str, judge: Run) -> list[str]:
    """Empty unless the judge is a model under test."""
    if not (tested := under_test(dataset_folder, name, judge)):
        return []
    return [
        f"The judge {name} is also under test here, as {joined(tested, 'and')}. It tends to flag the rows "
        "that it gets wrong, so --skip-flagged raises its scores. Prefer another judge."
    ]
