"""A text-only chat model's tokenizer, in the shape of a vision-language model's processor."""

from typing import Any

from perturb.core.errors import InputError


class TextProcessor:
    def __init__(self, tokenizer: Any, location: str) -> None:
        if not tokenizer.chat_template:
            raise InputError(f"{location} has no chat template. Use its instruction-tuned version.")
        self.tokenizer, self.chat_template = tokenizer, tokenizer.chat_template

    def __call__(self, text: list[str], images: None, **options: Any) -> Any:
        from transformers import BatchFeature

        return BatchFeature(dict(self.tokenizer(text, return_token_type_ids=False, **options)))

    def apply_chat_template(self, messages: list[dict[str, Any]], **options: Any) -> Any:
        """Its template takes a message as one string, and not as a list of parts."""
        joined = [one | {"content": "".join(part["text"] for part in one["content"])} for one in messages]
        return self.tokenizer.apply_chat_template(joined, **options)
