"""Edit VQA photos so that the right answer is still known, and see whether a model follows the evidence."""

from typing import TYPE_CHECKING

from perturb.core.lazy import lazy_names

if TYPE_CHECKING:
    from perturb.auditing.auditing import audit
    from perturb.core.errors import InputError, RunError
    from perturb.core.recipes import load_recipe
    from perturb.core.settings import Recipe
    from perturb.core.splits import Split
    from perturb.evaluation.evaluating import evaluate
    from perturb.language.executor import execute_program
    from perturb.metrics.breakdown import list_flips, score_by
    from perturb.metrics.checking import check
    from perturb.metrics.grading import graded_table
    from perturb.metrics.score import Score, compare, score
    from perturb.pipeline.building import build
    from perturb.replies.reading import read_answer
    from perturb.reporting.document import report
    from perturb.running.running import run
    from perturb.store.dataset import Dataset
    from perturb.store.verify import verify
    from perturb.transfer.fetch.fetching import fetch
    from perturb.transfer.publishing import publish
    from perturb.transfer.pulling import pull

__all__ = [
    "Dataset",
    "InputError",
    "Recipe",
    "RunError",
    "Score",
    "Split",
    "audit",
    "build",
    "check",
    "compare",
    "evaluate",
    "execute_program",
    "fetch",
    "graded_table",
    "list_flips",
    "load_recipe",
    "publish",
    "pull",
    "read_answer",
    "report",
    "run",
    "score",
    "score_by",
    "verify",
]
__getattr__, __dir__ = lazy_names(__name__, __file__)
