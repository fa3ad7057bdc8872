import json

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def put(tmp_path):
    """Writes text, bytes, JSON or an image (by default 40x20) under tmp_path, and returns its path."""

    def write(name, content=None, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            content = np.full((20, 40, 3), sum(name.encode()) % 256, np.uint8)
        if isinstance(content, np.ndarray):
            content = Image.fromarray(content)
        if isinstance(content, Image.Image):
            content.save(path, **options)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return str(path)

    return write


@pytest.fixture
def coco():
    """A dog and a crowd of cats in photo 42, and nothing in photo 73."""
    square = [[4, 2, 14, 2, 14, 8, 4, 8]]
    runs = {"size": [20, 40], "counts": [760, 40]}
    return {
        "licenses": [{"id": 4, "url": "https://example.org/by"}],
        "images": [
            {"id": 42, "file_name": "000000000042.jpg", "width": 40, "height": 20, "license": 4},
            {"id": 73, "file_name": "000000000073.jpg", "width": 40, "height": 20},
        ],
        "annotations": [
            {"id": 1, "image_id": 42, "category_id": 18, "bbox": [4, 2, 10, 6], "segmentation": square},
            {"id": 900100000042, "image_id": 42, "category_id": 3, "segmentation": runs, "iscrowd": 1},
        ],
        "categories": [{"id": 3, "name": "cat"}, {"id": 18, "name": "dog"}, {"id": 90, "name": "cup"}],
    }
