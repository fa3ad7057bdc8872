"""GQA's balanced questions, with their scene graphs and photos."""

from perturb.transfer.fetch.choice import Choice
from perturb.transfer.fetch.coco import Inputs
from perturb.transfer.fetch.cuts import official_layout, pairs, write_cut
from perturb.transfer.fetch.session import Session


def fetch_gqa(session: Session, choice: Choice) -> Inputs:
    folder = session.out / "gqa"
    [questions] = session.documents("gqa-questions", folder, f"{choice.split}_balanced_questions.json")
    [graphs] = session.documents("gqa-scene-graphs", folder, f"{choice.split}_sceneGraphs.json")
    with official_layout(questions):
        asked = dict.fromkeys(str(question["imageId"]) for _, question in pairs(questions))
    with official_layout(graphs):
        labels = {
            photo: {thing["name"] for thing in graph["objects"].values()} for photo, graph in pairs(graphs)
        }
    chosen = choice.among((photo for photo in asked if photo in labels), labels)
    names = session.members(session.table.file("gqa-photos"), folder / "images", [f"{p}.jpg" for p in chosen])
    present = {name.removesuffix(".jpg") for name in names}
    if len(present) < len(asked):
        kept = {key: question for key, question in pairs(questions) if str(question["imageId"]) in present}
        questions = write_cut(questions, choice.name, kept)
        graphs = write_cut(graphs, choice.name, {p: graph for p, graph in pairs(graphs) if p in present})
    return {"questions": questions, "scene_graphs": graphs, "images": folder / "images"}, len(present)
