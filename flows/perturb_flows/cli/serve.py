"""`perturb serve`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer


def serve(
    dataset: Annotated[str, typer.Argument(metavar="DIR", help="A built dataset.")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="PERTURB_TOKEN", help="Ask every request for this secret.")
    ] = None,
) -> None:
    """List and serve a dataset's splits over HTTP."""
    from perturb.serve.access import is_loopback
    from perturb.serve.server import create_app, listen, server_for, url_of

    app = create_app(dataset, token=token, private=is_loopback(host))
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        if not token and not is_loopback(host):
            print("warning: anyone who can reach this machine can use it. Set --token.", file=sys.stderr)
        print(f"Serving {dataset}. Ctrl-C stops it.", file=sys.stderr)
        print(url_of(listener), flush=True)
        server_for(app).run([listener])
