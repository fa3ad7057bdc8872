"""`perturb models`."""

import json
from dataclasses import asdict

from perturb_flows.cli.options import AsJson


def models(as_json: AsJson = False) -> None:
    """List the models and back ends, their weights, and what each was verified on."""
    from vqa_models.catalogue import CATALOGUE

    if as_json:
        listed = [{"use": use, **asdict(one)} for use, entries in CATALOGUE.items() for one in entries]
        print(json.dumps(listed, indent=2))
        return
    for use, entries in CATALOGUE.items():
        print(use)
        for one in entries:
            print(f"  {one.name:28}weights: {one.weights}\n  {'':28}verified on: {one.verified_on}")
        print()
    print("All on a CPU, and trained models at their `small` preset. docs/figures.md has the results.")
