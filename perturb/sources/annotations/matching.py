"""Which photo an annotation is about. A wrong match gives false labels, so a doubtful one is not made."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from perturb.sources.annotations.marks import Listed
from perturb.sources.folders import IMAGE_SUFFIXES

# Folders that say what kind of file they hold, and nothing of which photo it is.
_CONTAINERS = re.compile(
    r"\.*|(jpeg)?images?|imgs?|photos?|labels?|annotations?|anns?|xmls?|masks?|data|obj_\w+_data"
    r"|segmentation(class|object)\w*|class_masks"
)
_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation)?[\d_]*")
_UPLOAD_FOLDER = re.compile(r"^.*\bupload/(\d+/)?")
_UPLOAD_HASH = re.compile(r"[0-9a-f]{8}(?:-|__)")


class _Name(NamedTuple):
    stem: str
    suffix: str
    folders: tuple[str, ...]
    full_folders: tuple[str, ...]


def path_matcher(names: Iterable[str]) -> Callable[[str], str | None]:
    """Finds the one name that a path means, when either may have more folders in front than the other."""
    spellings = {unicodedata.normalize("NFC", name): name for name in names}
    by_base: dict[str, list[str]] = {}
    for name in spellings:
        by_base.setdefault(posixpath.basename(name), []).append(name)

    def match(path: str) -> str | None:
        path = unicodedata.normalize("NFC", path)
        if path in spellings:
            return spellings[path]
        namesakes = by_base.get(posixpath.basename(path), [])
        fitting = [name for name in namesakes if name.endswith(f"/{path}") or path.endswith(f"/{name}")]
        return spellings[fitting[0]] if len(fitting) == 1 else None

    return match


def match_names(listed: Mapping[str, Listed], asked: set[str], others: Set[str], root: str) -> dict[str, str]:
    """The key in `listed` of each photo that has one.

    Photos are paths in the folder `root`. The `others` are there too, and keep their own annotations.
    """
    paths = {one.names[0].replace("\\", "/"): key for key, one in listed.items() if not one.beside}
    keys = {path: key for path, key in paths.items() if path not in others}
    find_listed, find_photo = path_matcher(keys), path_matcher(asked)
    # Both ways, so that photos of one name in two folders never share a record.
    matches = {
        photo: keys[name] for photo in asked if (name := find_listed(photo)) and find_photo(name) == photo
    }
    taken = set(matches.values())
    left = {key: one for key, one in listed.items() if key not in taken}
    if not left:
        return matches
    photos = {photo: _parsed(photo, root) for photo in {*asked, *others} - matches.keys()}
    stems = {name.stem for name in photos.values()}
    left = {key: one for key, one in left.items() if not _names_two(one, stems)}
    for rank in range(max((len(one.names) for one in left.values()), default=0)):
        names = {
            key: _parsed(one.names[rank], "", one.beside)
            for key, one in left.items()
            if any(one.names[rank : rank + 1])
        }
        for spelling in (names, _without_hashes(names)):
            waiting = {key: name for key, name in spelling.items() if key in left}
            for photo, key in list(_pairs(waiting, photos)):
                matches[photo] = key
                del photos[photo], left[key]
    return matches


def match_ids(
    listed: Mapping[str, Listed], unmatched: Mapping[str, str], photo_ids: set[str]
) -> dict[str, str]:
    """For photos whose id in the questions is also a key, unless that record names another photo.

    `unmatched` has their file names by id. A photo in a Parquet file may have none.
    """
    matches = {}
    for photo_id, file_name in unmatched.items():
        if photo_id in listed:
            stem = _parsed(listed[photo_id].names[0], "").stem
            stated = digits[1] if (digits := re.search(r"0*(\d+)$", stem)) else None
            if stated == photo_id or not (file_name or stem.isdecimal() or stated in photo_ids):
                matches[photo_id] = photo_id
    return matches


def _names_two(one: Listed, stems: set[str]) -> bool:
    """Such as a file that is named after one photo, and names another inside."""
    return len(one.names) > 1 and len({_parsed(name, "").stem for name in one.names if name} & stems) > 1


def _parsed(path: str, root: str, beside: str = "") -> _Name:
    path = unicodedata.normalize("NFKC", path).replace("\\", "/").casefold()
    folder, base = posixpath.split(_UPLOAD_FOLDER.sub("", path))
    stem, suffix = posixpath.splitext(base) if base.endswith(IMAGE_SUFFIXES) else (base, "")
    # Label Studio tidies the name of an upload in this way.
    stem = re.sub(r"[^-\w.]", "", "_".join(stem.split()))
    return _Name(stem, suffix, _telling(folder), _telling(beside.casefold() or f"{root.casefold()}/{folder}"))


def _telling(folder: str) -> tuple[str, ...]:
    """The folders that tell photos apart, the innermost first."""
    return tuple(part for part in reversed(folder.split("/")) if not _CONTAINERS.fullmatch(part))


def _without_hashes(names: Mapping[str, _Name]) -> dict[str, _Name]:
    """Label Studio puts eight hex digits before an upload's name. Digits alone may be dates."""
    hashed = {key: name for key, name in names.items() if _UPLOAD_HASH.match(name.stem)}
    if all(name.stem[:8].isdecimal() for name in hashed.values()):
        return {}
    return {key: name._replace(stem=_UPLOAD_HASH.sub("", name.stem, count=1)) for key, name in hashed.items()}


def _pairs(records: Mapping[str, _Name], photos: Mapping[str, _Name]) -> Iterator[tuple[str, str]]:
    """Each photo and record that fit each other better than either fits any other."""
    by_stem: dict[str, list[str]] = defaultdict(list)
    for photo, name in photos.items():
        by_stem[name.stem].append(photo)
    of_photo: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    of_record: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for key, record in records.items():
        for photo in by_stem.get(record.stem, ()):
            if fit := _fit(record, photos[photo]):
                of_photo[photo][key] = of_record[key][photo] = fit
    for photo, fits in of_photo.items():
        if (best := _best(fits)) is not None and _best(of_record[best]) == photo:
            yield photo, best


def _fit(record: _Name, photo: _Name) -> tuple[int, ...] | None:
    if _shared(record.folders, photo.folders) < min(len(record.folders), len(photo.folders)):
        return None
    splits = {
        found[1] for name in (record, photo) if (found := _SPLIT.fullmatch("".join(name.full_folders[:1])))
    }
    if len(splits) > 1:
        return None
    closeness = _shared(record.full_folders, photo.full_folders)
    return closeness, record.folders == photo.folders, record.suffix == photo.suffix


def _shared(a: tuple[str, ...], b: tuple[str, ...]) -> int:
    return next(
        (count for count, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )


def _best(fits: Mapping[str, tuple[int, ...]]) -> str | None:
    top = max(fits.values())
    leaders = [name for name, fit in fits.items() if fit == top]
    return leaders[0] if len(leaders) == 1 else None
