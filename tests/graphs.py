"""GQA's programs and scene graphs, written briefly."""


def program(text):
    """`select: cup > query: color`. A step follows the one before, unless it ends in `@0,2`."""
    steps = []
    for position, step in enumerate(text.split(" > ")):
        step, _, inputs = step.partition(" @")
        operation, _, argument = step.partition(": ")
        previous = [] if operation == "select" else [position - 1]
        dependencies = [int(n) for n in inputs.split(",")] if inputs else previous
        steps.append({"operation": operation, "dependencies": dependencies, "argument": argument})
    return steps


def thing(name, x, y, w, h, *attributes, **edges):
    """`on="2"` is an edge to object 2."""
    relations = [{"name": edge.replace("_", " "), "object": other} for edge, other in edges.items()]
    box = {"x": x, "y": y, "w": w, "h": h}
    return {"name": name, **box, "attributes": list(attributes), "relations": relations}


def graph(*things, **setting):
    """Objects are numbered from 0."""
    return {"width": 200, "height": 200, "objects": {str(n): t for n, t in enumerate(things)}, **setting}


def record(text, answer, image_id="1", **fields):
    types = {"structural": "query", "semantic": "attr"}
    cells = {"imageId": image_id, "question": f"{text}?", "answer": answer, "types": types}
    return {**cells, "semantic": program(text), **fields}
