"""Models under test, behind one protocol."""

from vqa_models.protocol import Model, Reply, Request

__all__ = ["Model", "Reply", "Request"]
