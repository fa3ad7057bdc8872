"""The VQS masker: which of a photo's segments a question and its answer are about."""
