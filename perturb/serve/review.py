"""The review page and its requests. Nothing sent from here holds a row's label or split."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, Response
from pydantic import BaseModel, BeforeValidator, StringConstraints, field_validator, model_validator

from perturb.core.hashing import digest
from perturb.reporting.pages import render_page
from perturb.serve.study import Desk, Reviewer, Study
from perturb.sources.json_files import whole_characters
from perturb.store.dataset import Dataset
from perturb.store.lookup import locate, read_at
from perturb.store.reviews import INVALID_REASONS, Review, ReviewerKind

_SHOWN = ("question", "options", "caption", "history")
_NOT_FRAMED = {"Content-Security-Policy": "frame-ancestors 'none'"}

_WHOLE = BeforeValidator(lambda text: whole_characters(text, "It") if isinstance(text, str) else text)

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000), _WHOLE]


class Visit(BaseModel):
    reviewer: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), _WHOLE]
    reviewer_kind: ReviewerKind


class Verdict(Visit):
    task: str
    answer: Text | None = None
    invalid_reason: Text | None = None
    note: Text | None = None

    @field_validator("invalid_reason")
    @classmethod
    def _is_known(cls, reason: str | None) -> str | None:
        if reason and reason not in INVALID_REASONS:
            raise ValueError(f"choose from {', '.join(INVALID_REASONS)}")
        return reason

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.answer or self.invalid_reason):
            raise ValueError("give an answer or an invalid_reason")
        return self


def review_routes(dataset: Dataset, study: Study) -> APIRouter:
    routes = APIRouter(prefix="/review")
    desk = Desk(dataset, study)
    places = locate(dataset, desk.sample)
    # A row's id may spell out its split, so the browser knows it by another name.
    tasks = {id_: digest(dataset.manifest.content_digest, id_)[:24] for id_ in desk.sample}
    ids = {task: id_ for id_, task in tasks.items()}

    def row(task: str, *columns: str) -> dict[str, Any]:
        if task not in ids:
            raise HTTPException(404, "That row is not in this sample. Reload the page.")
        return next(read_at(dataset, [places[ids[task]]], columns))

    @routes.get("")
    def page() -> HTMLResponse:
        html = render_page("review", online=True, reasons=INVALID_REASONS, rows=len(desk.sample))
        return HTMLResponse(html, headers=_NOT_FRAMED)

    @routes.get("/pictures/{task}")
    def picture(task: str) -> Response:
        content = row(task, "image")["image"]["bytes"]
        return Response(content, media_type="image/png" if content.startswith(b"\x89PNG") else "image/jpeg")

    @routes.post("/next")
    def next_task(visit: Visit) -> dict[str, Any]:
        next_id, answered, left = desk.next_for(Reviewer(visit.reviewer, visit.reviewer_kind))
        task = {"task": tasks[next_id], **row(tasks[next_id], *_SHOWN)} if next_id else None
        return {"answered": answered, "left": left, "row": task}

    @routes.post("/answered")
    def answered(visit: Visit) -> list[dict[str, Any]]:
        reviews = desk.reviews_by(Reviewer(visit.reviewer, visit.reviewer_kind))
        found = read_at(dataset, [places[one.id] for one in reviews], ("id", *_SHOWN))
        shown = {one.pop("id"): one for one in found}
        return [
            {
                "row": {"task": tasks[one.id], **shown[one.id]},
                "verdict": {"answer": one.answer, "invalid_reason": one.invalid_reason, "note": one.note},
            }
            for one in reviews
        ]

    @routes.post("/answer")
    def answer(verdict: Verdict) -> dict[str, Any]:
        review = Review(
            **row(verdict.task, "id", "image_sha256"),
            reviewer=verdict.reviewer,
            reviewer_kind=verdict.reviewer_kind,
            answer=verdict.answer or None,
            invalid_reason=verdict.invalid_reason or None,
            note=verdict.note or None,
            created=datetime.now(UTC).isoformat(timespec="microseconds"),
        )
        try:
            desk.record(review)
        except OSError as error:
            raise HTTPException(507, f"The server cannot write the review ({error.strerror}).") from error
        return next_task(verdict)

    return routes
