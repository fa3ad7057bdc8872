"""What a source is: a reader of one format of question file."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from perturb.core.records import ImageRef
from perturb.core.settings import Inputs
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format
from perturb.sources.questions import QuestionRecord
from perturb.sources.remarks import Remarks


class InputFiles:
    """The files that were found for each role, and the images folder once it is needed."""

    def __init__(self, inputs: Inputs, pictures: bool = True) -> None:
        self.inputs, self.pictures = inputs, pictures
        self.documents: dict[str, list[ImageRef]] = {}
        self.remarks = Remarks()

    @cached_property
    def images(self) -> InputFolder:
        """Without --images, photos lie beside the questions, or in the same archive."""
        if self.inputs.images:
            return InputFolder(self.inputs.images)
        table = self.documents["questions"][0]
        if table.member and (archive := InputFolder(table.path)).photos:
            return archive
        return InputFolder(posixpath.dirname(table.path))


@dataclass(frozen=True)
class QuestionSource:
    """Reads files of these `formats`, and any whose first 4,096 bytes it `recognises`."""

    read: Callable[[InputFiles, list[ImageRef]], Iterable[QuestionRecord]]
    formats: tuple[Format, ...] = ()
    recognises: Callable[[bytes], bool] = lambda head: False
