"""The Prefect flows and the command line."""

import os
from typing import TYPE_CHECKING

from perturb.core.lazy import lazy_names

# Prefect, Ray and the Hub client read these when they are imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from perturb.evaluation.evaluating import evaluate
    from perturb.exports.exporting import export
    from perturb_flows.building import build
    from perturb_flows.papers.reproducing import reproduce
    from perturb_flows.scheduling import schedule
    from perturb_flows.training import train
    from vqa_models.dialog.commands import build_visdial_q, rank, talk

__all__ = ["build", "build_visdial_q", "evaluate", "export", "rank", "reproduce", "schedule", "talk", "train"]
__getattr__, __dir__ = lazy_names(__name__, __file__)
