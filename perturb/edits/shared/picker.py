"""Choosing donors and scenes for one photo."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from perturb.banks.bank import Bank, Cutout, Scene
from perturb.core.hashing import draw
from perturb.core.settings import Variants
from perturb.edits.shared.sites import Site
from perturb.imaging.boxes import box_area, stand_in, viewing_scale
from perturb.store.folder import Folder

_MIN_FIT = 0.45  # The donor's box as a share of the old object's.
_MAX_ENLARGEMENT = 3.0


@dataclass(frozen=True)
class Picker:
    """Draws from the bank for one photo. The same request always gets the same draw.

    Draws do not depend on the question, so that questions share pictures where they can.
    The `candidate_` methods offer what is not yet vetted, so that a plan ranks first and vets only the best.
    Without `fitted`, any donor will do, as in the GRE paper.
    """

    bank: Bank
    variants: Variants
    seed: int
    photo_id: str
    photo_sha256: str
    size_wh: tuple[int, int]
    greyscale: bool = False
    fitted: bool = True

    @property
    def classes(self) -> list[str]:
        return list(self.bank.by_class)

    def donors(self, site: Site, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        """As many as the recipe asks for, by the draw alone."""
        candidates = self.candidate_donors(site, name, colours)
        return list(islice(filter(self.bank.is_recognised, candidates), self.variants.donors))

    def new_donors(
        self, site: Site, names: frozenset[str] | None, colours: frozenset[str] = frozenset()
    ) -> list[Cutout]:
        """From several classes among `names`, or among all others for None."""
        others = set(self.classes if names is None else names) - {site.targets[0].name}
        found = filter(None, (self.donors(site, name, colours) for name in sorted(others, key=self.draw)))
        return [donor for donors in islice(found, self.variants.donor_classes) for donor in donors]

    def scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        return list(self.few(self.candidate_scenes(), rivals, quiet=quiet))

    def candidate_donors(
        self, site: Site | None, name: str, colours: frozenset[str] = frozenset()
    ) -> Iterator[Cutout]:
        """Those of a class that suit the photo, and fit the site's boxes if there is one yet."""
        usable = [
            donor
            for donor in self.bank.by_class.get(name, ())
            if not self._is_own(donor) and colours <= set(donor.colours) and self._suits(donor, site)
        ]
        return filter(None, map(self.bank.described, sorted(usable, key=lambda donor: self.draw(donor.id))))

    def candidate_scenes(self) -> Iterator[Scene]:
        lent = sorted(filter(self.is_lent, self.bank.scenes), key=lambda scene: self.draw(scene.id))
        return map(self.bank.with_scenery, lent)

    def few(self, candidates: Iterable[Scene], rivals: frozenset[str], *, quiet: bool) -> Iterator[Scene]:
        """The first that bring in no rival answer: as many as the recipe asks for, of as many categories."""
        taken: Counter[str | None] = Counter()
        per_category, categories = self.variants.scenes, self.variants.scene_classes
        if all(scene.category is None for scene in self.bank.scenes):
            per_category *= categories
        for one in candidates:
            if taken[one.category] < per_category and (one.category in taken or len(taken) < categories):
                scene = self.bank.surveyed(one)
                if not (quiet and scene.busy) and rivals.isdisjoint(scene.shows):
                    taken[scene.category] += 1
                    yield scene

    def is_lent(self, scene: Scene) -> bool:
        """Whether it comes from another photo than this one."""
        return scene.photo_sha256 != self.photo_sha256

    def draw(self, key: str) -> float:
        """A number in [0, 1) from the seed, the photo and `key`."""
        return draw(self.seed, self.photo_sha256, key)

    def _is_own(self, donor: Cutout) -> bool:
        """By content, and by id too: one data set's copy of a photo may be encoded anew."""
        return donor.photo_sha256 == self.photo_sha256 or donor.photo_id.partition(":")[2] == self.photo_id

    def _suits(self, donor: Cutout, site: Site | None) -> bool:
        if not self.fitted:
            return True
        for target in site.targets if site else ():
            box = stand_in(target.box_xyxy, donor.size_wh, self.size_wh)
            enlargement = (box[2] - box[0]) / donor.size_wh[0] * viewing_scale(self.size_wh)
            if box_area(box) < _MIN_FIT * box_area(target.box_xyxy) or enlargement > _MAX_ENLARGEMENT:
                return False
        return self.greyscale or not donor.greyscale


class UnlimitedPicker(Picker):
    """Has whatever is asked of it, for a dry run's upper bound."""

    def __init__(self, variants: Variants, *, has_scenes: bool = True) -> None:
        super().__init__(Bank(Folder("."), (), ()), variants, 0, "", "", (1, 1))
        self._scene_count = variants.scenes * variants.scene_classes if has_scenes else 0

    @property
    def classes(self) -> list[str]:
        return [f"class {index}" for index in range(self.variants.donor_classes)]

    def draw(self, key: str) -> float:
        return draw(key)

    def candidate_donors(
        self, site: Site | None, name: str, colours: frozenset[str] = frozenset()
    ) -> Iterator[Cutout]:
        count = max(self.variants.donors, len(site.targets)) if site else self.variants.insertions
        return (Cutout(f"{name}-{index}", name, (640, 640)) for index in range(count))

    def candidate_scenes(self) -> Iterator[Scene]:
        return (Scene(str(index), (1, 1)) for index in range(self._scene_count))
