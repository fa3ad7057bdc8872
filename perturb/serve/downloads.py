"""A dataset's files, each at its path in the dataset."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse

from perturb.reporting.pages import render_page
from perturb.store.card import CARD
from perturb.store.folder import Folder
from perturb.store.manifest import MANIFEST, Manifest, read_manifest

_RESULTS = re.compile(r"(predictions|reviews|report)(/\w[\w.+-]*)+")
_TYPES = {".parquet": "application/vnd.apache.parquet", ".md": "text/plain", ".tex": "text/plain"}


class Published:
    """What a dataset publishes at this moment: a build may add to it while it is being served."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.root = Path(folder.root).resolve()

    def manifest(self) -> Manifest:
        return self._contents()[0]

    def file(self, name: str) -> Path | None:
        if name not in self._contents()[1] and not _RESULTS.fullmatch(name):
            return None
        path = self.root / name
        try:
            # A link could lead out of the dataset, or into its private folder.
            return path if path.is_file() and path.resolve() == path else None
        except OSError:
            return None

    def _contents(self) -> tuple[Manifest, frozenset[str]]:
        try:
            stat = (self.root / MANIFEST).stat()
        except FileNotFoundError:
            raise HTTPException(503, "The dataset is being rebuilt. Try again later.") from None
        return _read(self.folder, (stat.st_ino, stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=4)
def _read(folder: Folder, version: tuple[int, ...]) -> tuple[Manifest, frozenset[str]]:
    manifest = read_manifest(folder)
    return manifest, frozenset([MANIFEST, CARD, *(part.path for part in manifest.files)])


def split_listing(manifest: Manifest, base_url: str) -> dict[str, dict[str, Any]]:
    return {
        str(split): {
            "rows": sum(part.rows for part in manifest.parts(split)),
            "size": sum(part.size for part in manifest.parts(split)),
            "urls": [base_url + part.path for part in manifest.parts(split)],
        }
        for split in manifest.splits
    }


def download_routes(published: Published, *, reviewing: bool) -> APIRouter:
    routes = APIRouter()

    @routes.api_route("/", methods=["GET", "HEAD"])
    def index(request: Request) -> HTMLResponse:
        manifest = published.manifest()
        page = render_page(
            "listing",
            manifest=manifest,
            splits=split_listing(manifest, ""),
            url=str(request.base_url),
            reviewing=reviewing,
            has_report=published.file("report/index.html") is not None,
        )
        return HTMLResponse(page)

    @routes.get("/splits.json")
    def splits(request: Request) -> dict[str, dict[str, Any]]:
        return split_listing(published.manifest(), str(request.base_url))

    @routes.api_route("/{name:path}", methods=["GET", "HEAD"])
    def file(name: str) -> FileResponse:
        if (path := published.file(name)) is None:
            raise HTTPException(404, "The dataset has no such file. manifest.json lists its files.")
        headers = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
        return FileResponse(path, media_type=_TYPES.get(path.suffix), headers=headers)

    return routes
