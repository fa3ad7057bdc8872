"""From the path that --questions names to its files, and the source that reads them."""

import posixpath
import re
from itertools import product

from perturb.core.errors import InputError
from perturb.core.hub_address import hub_address
from perturb.core.records import ImageRef
from perturb.core.registry import SOURCES
from perturb.sources import files
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format, find_document, recognise
from perturb.sources.remarks import Remarks
from perturb.sources.saved_datasets import is_saved_dataset, table_parts
from perturb.sources.source import QuestionSource


def is_gqa(path: str) -> bool:
    if hub_address(path) or files.is_folder(path):
        return False
    return Format.GQA_QUESTIONS in map(recognise, _documents(path))


def question_files(
    path: str, *, with_photos: bool = True, remarks: Remarks | None = None
) -> tuple[list[ImageRef], QuestionSource]:
    """`with_photos` says that photos are wanted from the same place, which matters for a download."""
    remarks = remarks or Remarks()
    sources: list[QuestionSource] = [SOURCES[name] for name in SOURCES]
    by_format = {kind: source for source in reversed(sources) for kind in source.formats}
    if address := hub_address(path):
        from perturb.sources.hub import download_tables  # Its library is slow to import.

        refs = [ImageRef(table) for table in download_tables(address, with_photos=with_photos)]
        return refs, by_format[find_document(refs[0].path, "--questions", by_format)[1]]
    if files.is_folder(path):
        return table_parts(InputFolder(path), remarks), by_format[Format.PARQUET]
    refs = _documents(path)
    if len(refs) > 1 and is_saved_dataset(archive := InputFolder(path)):
        return table_parts(archive, remarks), by_format[Format.PARQUET]
    for ref, source in product(refs[:1], sources):
        if source.recognises(files.read_document(ref, 4096)):
            return refs, source
    if len(refs) > 1 and all(recognise(ref) is Format.PARQUET for ref in refs):
        return refs, by_format[Format.PARQUET]
    ref, kind = find_document(path, "--questions", by_format)
    return [ref], by_format[kind]


def _documents(path: str) -> list[ImageRef]:
    try:
        return files.documents(path)
    except InputError as error:
        # Neither a folder that is there nor a file's suffix: it may have been meant as OWNER/NAME.
        last = re.search(r"[\w.-]+/[\w-]+(?::[^:/]+)*$", path)
        is_missing = isinstance(error.__cause__, FileNotFoundError) and not files.is_url(path)
        if not (is_missing and last) or files.is_folder(posixpath.dirname(path)):
            raise
        raise InputError(f"{error} For a data set on the Hub, write hf://datasets/{last[0]}") from error
