"""`perturb report`."""

from typing import Annotated

import typer

from perturb_flows.cli.options import SkipFlagged


def report(
    dataset: Annotated[
        str, typer.Argument(metavar="DIR", help="A built dataset, with or without predictions.")
    ],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Where to write. Default: DIR/report.")
    ] = None,
    skip_flagged: SkipFlagged = False,
) -> None:
    """Write one page that shows where each model fails, and its tables as CSV, Markdown and LaTeX."""
    from perturb.reporting.document import report as write

    print(write(dataset, out, skip_flagged=skip_flagged))
