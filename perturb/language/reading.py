"""The reader that planners use: the recipe's own, behind the validator."""

from collections.abc import Callable
from functools import lru_cache, partial

from perturb.core.reader_spec import model_of, reader_name
from perturb.core.records import Photo, Reading
from perturb.core.registry import READERS
from perturb.core.rejects import Reason, Refusal
from perturb.language.claims import Claims, Reader
from perturb.language.lexicon import Lexicon
from perturb.language.record import Record
from perturb.language.record_claims import claims_of
from perturb.language.validation import validated

__all__ = ["PhotoReader", "reader_name"]

_REMEMBERED = 4096

_Read = Callable[[str, str], Claims | Refusal]


class PhotoReader:
    """A language model has read each photo's questions before the build. Any other reader reads here."""

    def __init__(self, recipe_reader: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._registered = (
            None if model_of(recipe_reader) else _Validated(READERS[recipe_reader](lexicon).read, lexicon)
        )

    def of(self, photo: Photo) -> Reader:
        if self._registered:
            return self._registered
        readings = {(one.question, one.answer): one for one in photo.readings}
        return _Validated(partial(self._stored, readings), self._lexicon)

    def _stored(self, readings: dict[tuple[str, str], Reading], text: str, answer: str) -> Claims | Refusal:
        if not (reading := readings.get((text, answer))):
            return Refusal(Reason.NOT_READ)
        if reading.record is None:
            return Refusal(Reason.BAD_READING, reading.problem)
        return claims_of(Record.model_validate_json(reading.record), text, answer, self._lexicon)


class _Validated:
    """It remembers, since a dialog's earlier rounds are read again for each later one."""

    def __init__(self, read: _Read, lexicon: Lexicon) -> None:
        self._read, self._lexicon = read, lexicon
        self._remembered = lru_cache(_REMEMBERED)(self._checked)

    def read(self, text: str, answer: str) -> Claims | Refusal:
        return self._remembered(text, answer)

    def _checked(self, text: str, answer: str) -> Claims | Refusal:
        claims = self._read(text, answer)
        return claims if isinstance(claims, Refusal) else validated(claims, text, answer, self._lexicon)
