"""Each model's headline figures, for setting models side by side."""

from collections import Counter
from dataclasses import dataclass

from perturb.core.splits import Split
from perturb.metrics import headline, measures
from perturb.metrics.graded import Status, rows_having
from perturb.metrics.headline import ACCURACY, OVER_BLIND, Edits
from perturb.metrics.runs import GradedModel
from perturb.metrics.score import Score, headline_scores, rate

TITLES = {
    headline.FOLLOWS: "follows",
    headline.DISTRACTED: "distracted",
    ACCURACY: "accuracy",
    OVER_BLIND: "gain over blind",
}
SIGNED = (headline.DISTRACTED, OVER_BLIND)


@dataclass(frozen=True, slots=True)
class Standing:
    """`figures` has those of `TITLES` that could be measured. The counts are of rows.

    `unmoved_by` counts the edits that changed the answer, if the model's reply changed after none.
    """

    name: str
    figures: dict[str, Score]
    unmoved_by: int
    replied: int
    failed: int
    unparsed: int


def standing(model: GradedModel, edits: Edits) -> Standing:
    scores = headline_scores(model.name, headline.headlines(model.rows, edits))
    unmoved_by, statuses = headline.unmoved_by(model.rows), Counter(row.status for row in model.rows)
    originals, blind = (
        measures.by_question(rows_having(rows, "split", Split.ORIGINAL)) for rows in (model.rows, model.blind)
    )
    if given := headline.unedited(originals):
        where = model.name, Split.ORIGINAL, next(iter(given.values()))[0].origin
        scores += rate(*where, ACCURACY, measures.accuracy(given))
        scores += rate(*where, OVER_BLIND, measures.accuracy_gap(given, blind))
    return Standing(
        model.name,
        {one.metric: one for one in scores},
        unmoved_by,
        replied=statuses.total() - statuses[Status.MISSING] - statuses[Status.ERROR],
        failed=statuses[Status.ERROR],
        unparsed=statuses[Status.UNPARSED],
    )
