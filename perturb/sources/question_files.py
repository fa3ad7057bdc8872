"""From the path that --questions names to its files, and the source that reads them."""

from itertools import product

from perturb.core.errors import InputError
from perturb.core.records import ImageRef
from perturb.core.registry import SOURCES
from perturb.sources import files
from perturb.sources.folders import InputFolder
from perturb.sources.formats import Format, find_document, recognise
from perturb.sources.source import QuestionSource


def is_gqa(path: str) -> bool:
    return not files.is_folder(path) and Format.GQA_QUESTIONS in map(recognise, files.documents(path))


def question_files(path: str) -> tuple[list[ImageRef], QuestionSource]:
    sources: list[QuestionSource] = [SOURCES[name] for name in SOURCES]
    by_format = {kind: source for source in reversed(sources) for kind in source.formats}
    if files.is_folder(path):
        folder = InputFolder(path)
        parts = [folder.ref(name) for name in folder.names if name.endswith((".parquet", ".parq", ".pq"))]
        if not parts:
            raise InputError(
                f"{path} is a folder without Parquet files. Give --questions the table's own path."
            )
        return parts, by_format[Format.PARQUET]
    refs = files.documents(path)
    for ref, source in product(refs[:1], sources):
        if source.recognises(files.read_document(ref, 4096)):
            return refs, source
    if len(refs) > 1 and all(recognise(ref) is Format.PARQUET for ref in refs):
        return refs, by_format[Format.PARQUET]
    ref, kind = find_document(path, "--questions", [kind for source in sources for kind in source.formats])
    return [ref], by_format[kind]
