import base64
import io
import json

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from perturb.reporting.explanations import explanation
from perturb.reporting.thumbnails import outline

KEYS = st.sampled_from(["steps", "operation", "boxes", "scores", "result"])
ANY_JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner),
)


def test_attention_is_scaled_to_its_peak_and_skips_what_cannot_be_drawn():
    pairs = [([0, 0, 2, 2], 0.1), ([2, 2, 4, 4], 0.4), ([0, 0, 0, 0], 0.5), ([0, 0, 1, 1], float("nan"))]
    attention = [{"box_xyxy": box, "weight": weight} for box, weight in pairs]
    found = explanation({"attention": attention, "trace": None})
    assert found == {"attention": [[2, 2, 4, 4, 1], [0, 0, 2, 2, 0.25]]}


def test_steps_may_be_wrapped_and_may_lack_scores():
    trace = json.dumps({"steps": [{"operation": "exist", "boxes": [[0, 0, 2, 2]], "result": False}]})
    steps = explanation({"attention": None, "trace": trace})["steps"]
    assert steps == [{"operation": "exist", "result": "False", "boxes": [[0, 0, 2, 2, 1]]}]


@given(ANY_JSON | st.lists(st.fixed_dictionaries({"operation": ANY_JSON, "boxes": ANY_JSON})))
def test_any_trace_gives_strict_json(trace):
    found = explanation({"attention": None, "trace": json.dumps(trace)})
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_the_outline_runs_along_the_edge_of_the_mask():
    mask = Image.new("1", (60, 40))
    mask.paste(1, (20, 10, 50, 30))
    mask.save(stream := io.BytesIO(), "PNG")
    drawn = Image.open(io.BytesIO(base64.b64decode(outline(stream.getvalue()).split(",")[1]))).convert("RGBA")
    assert [drawn.getpixel((x, 20))[3] for x in (5, 19, 35, 50)] == [0, 255, 0, 255]
