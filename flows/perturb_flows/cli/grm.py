"""`perturb ablate` and `perturb failures`."""

from typing import Annotated

from perturb_flows.cli.options import AsJson, BuiltDataset, Limit, Overwrite, argument, as_json_text, option

SceneGraphs = Annotated[str | None, option("FILE", "The dataset's scene graphs, if they have moved.")]


def ablate(
    dataset: BuiltDataset,
    model: Annotated[str, option("DIR", "A checkpoint of `perturb train grm`.")],
    without_teacher: Annotated[str | None, option("DIR", "One trained with teacher_forcing=false.")] = None,
    scene_graphs: SceneGraphs = None,
    limit: Limit = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Compare the Graph Reasoning Machine with its ablations, on a dataset built from GQA."""
    from perturb.metrics.tables import aligned
    from vqa_models.grm.ablating import ABLATION_COLUMNS
    from vqa_models.grm.ablating import ablate as run

    scores = run(
        dataset,
        model,
        without_teacher=without_teacher,
        scene_graphs=scene_graphs,
        limit=limit,
        overwrite=overwrite,
    )
    if as_json:
        print(as_json_text(scores))
        return
    rows = [["", *ABLATION_COLUMNS]]
    for title, own in scores.items():
        values = {(one.split, one.metric): f"{one.value:.1f}" for one in own if one.origin == "asked"}
        rows.append([title, *(values.get(key, "-") for key in ABLATION_COLUMNS.values())])
    print("\n".join(aligned(rows)))
    print("\nAP is grounding AP. The last three columns are of background_removal, with its flip rates.")
    print(f"Intervals and sizes: perturb score {dataset}")


def failures(
    dataset: BuiltDataset,
    name: Annotated[str, argument("NAME", "A run of the Graph Reasoning Machine.")],
    scene_graphs: SceneGraphs = None,
    as_json: AsJson = False,
) -> None:
    """Count the Graph Reasoning Machine's wrong answers by operator."""
    from perturb.metrics.tables import aligned
    from vqa_models.grm.failures import count_failures

    found = count_failures(dataset, name, scene_graphs)
    if as_json:
        print(as_json_text({"asked": found.asked, "last": found.last, "first_wrong": found.first_wrong}))
        return
    wrong = found.last.total()
    print(f"{name} is wrong on {wrong:,} of {found.asked.total():,} originals.")
    for title, counts in (("last operator", found.last), ("first wrong step", found.first_wrong)):
        rows = [[title, "wrong", "share", *["asked"] * (counts is found.last)]]
        for operator, count in counts.most_common():
            asked = [f"{found.asked[operator]:,}"] * (counts is found.last)
            rows.append([operator, f"{count:,}", f"{100 * count / wrong:.1f}%", *asked])
        if counts:
            print("\n" + "\n".join(aligned(rows)))
