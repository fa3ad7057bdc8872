"""Put the routes together, and listen."""

import os
import socket
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from perturb.core.errors import InputError
from perturb.serve.access import Access
from perturb.serve.downloads import download_routes
from perturb.serve.review import review_routes
from perturb.serve.study import Study
from perturb.store.dataset import Dataset
from perturb.store.folder import Folder


def create_app(
    dataset_dir: str | os.PathLike[str],
    *,
    token: str | None = None,
    private: bool = True,
    study: Study | None = None,
) -> FastAPI:
    """An ASGI application. Without a token, a `private` one answers only to loopback names."""
    if token is not None and not (token.isascii() and token.isprintable() and token.strip() == token != ""):
        raise InputError("The token must be printable ASCII, not empty and with no space at either end.")
    dataset = Dataset.open(dataset_dir)
    if not dataset.folder.is_local:
        raise InputError(f"{dataset.folder} is not on this machine. `perturb pull` it, and serve the copy.")
    app = FastAPI(openapi_url=None)
    app.add_middleware(Access, token=token, private=private)
    app.add_exception_handler(InputError, _unreadable)
    app.add_exception_handler(RequestValidationError, _malformed)
    if study:
        app.include_router(review_routes(dataset, study))
    app.include_router(download_routes(Folder(dataset_dir), reviewing=study is not None))
    return app


def _unreadable(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 503)


def _malformed(request: Request, error: Any) -> JSONResponse:
    """FastAPI's own answer quotes the input, and fails on half an emoji."""
    problems = [{key: one[key] for key in ("type", "loc", "msg")} for one in error.errors()]
    return JSONResponse({"detail": problems}, 422)


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Give another --port or --host."
        ) from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5))
