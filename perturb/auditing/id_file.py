"""The file of `--ids`: one row id a line, or a table with an `id` column."""

from perturb.core.errors import InputError
from perturb.sources import files
from perturb.sources.formats import Format, recognise
from perturb.sources.rows import NoHeaderError, find_table, plain_heading

_FORM = "Give one row id a line, or a CSV file or workbook with an `id` column."


def read_ids(path: str) -> list[str]:
    ids: list[str] = []
    for ref in files.documents(path):
        if recognise(ref) in (Format.PARQUET, Format.BINARY):
            raise InputError(f"{files.describe(ref)} is not text. {_FORM}")
        try:
            table = find_table(ref, lambda cells: "id" in map(plain_heading, cells), _FORM)
        except NoHeaderError:
            if files.is_workbook(ref):
                raise
            lines = files.decode_text(files.read_document(ref)).splitlines()
            ids += (line.strip().strip('"') for line in lines if not line.lstrip().startswith("#"))
        else:
            column = next(heading for heading in table.header if plain_heading(heading) == "id")
            ids += (cells.get(column, "") for _, cells in table.records([column]))
    if not any(ids):
        raise InputError(f"{path} holds no ids. {_FORM}")
    return list(filter(None, ids))
