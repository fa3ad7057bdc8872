"""A Prefect server on loopback that ends, and removes its database, when its parent does.

Run as `python -m perturb_flows.temporary_server HOME`. It prints its URL, then `ready`.
"""

import asyncio
import os
import shutil
import socket
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path


def serve(home: Path) -> None:
    threading.Thread(target=_end_with_parent, args=(home,), daemon=True).start()
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/api", flush=True)

    # Migrating a new database is much of the start, so an empty migrated one is kept.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    template = cache / "vqa-perturb" / f"prefect-{version('prefect')}.db"
    database = home / "prefect.db"
    restored = _copy_database(template, database)
    os.environ["PREFECT_SERVER_DATABASE_MIGRATE_ON_START"] = str(not restored)

    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), log_level="critical"))

    async def run() -> None:
        serving = asyncio.create_task(server.serve([listener]))
        while not server.started and not serving.done():
            await asyncio.sleep(0.02)
        if server.started:
            if not restored:
                _copy_database(database, template)
            print("ready", flush=True)
        await serving

    asyncio.run(run())


def _copy_database(source: Path, target: Path) -> bool:
    """False when there is no sound database to copy, or nowhere to put it."""
    partial = target.with_suffix(f".{os.getpid()}.partial")
    try:
        if not source.stat().st_size:
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(partial)) as new:
            old.backup(new)
        partial.replace(target)
    except (OSError, sqlite3.Error):
        with suppress(OSError):
            partial.unlink()
        return False
    return True


def _end_with_parent(home: Path) -> None:
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
