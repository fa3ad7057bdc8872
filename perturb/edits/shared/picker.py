"""Choosing donors and scenes for one photo."""

from collections import defaultdict
from collections.abc import Sequence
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
        return self.all_donors(site, name, colours)[: self.variants.donors]

    def new_donors(
        self, site: Site, names: frozenset[str] | None, colours: frozenset[str] = frozenset()
    ) -> list[Cutout]:
        """From several classes among `names`, or among all others for None."""
        others = set(self.classes if names is None else names) - {site.targets[0].name}
        found = filter(None, (self.donors(site, name, colours) for name in sorted(others, key=self.draw)))
        return [donor for donors in islice(found, self.variants.donor_classes) for donor in donors]

    def scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        return self.few(self.all_scenes(rivals, quiet=quiet))

    def all_donors(self, site: Site, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        """Every donor of a class that fits the site's boxes."""
        usable = [
            donor
            for donor in self.bank.by_class.get(name, ())
            if not self._is_own(donor) and colours <= set(donor.colours) and self._suits(donor, site)
        ]
        return sorted(usable, key=lambda donor: self.draw(donor.id))

    def any_size(self, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        """Every donor of a class that suits the photo, for a place that is yet to be found."""
        usable = [
            donor
            for donor in self.bank.by_class.get(name, ())
            if not self._is_own(donor) and colours <= set(donor.colours)
        ]
        return sorted(
            (one for one in usable if self.greyscale or not one.greyscale), key=lambda one: self.draw(one.id)
        )

    def all_scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        """Every scene that brings in no rival answer."""
        usable = (
            one for one in self.bank.scenes if not (quiet and one.busy) and rivals.isdisjoint(one.shows)
        )
        return sorted(filter(self.is_lent, usable), key=lambda scene: self.draw(scene.id))

    def few(self, scenes: Sequence[Scene]) -> list[Scene]:
        """As many of the first scenes as the recipe asks for, from as many categories."""
        by_category: dict[str | None, list[Scene]] = defaultdict(list)
        for scene in scenes:
            by_category[scene.category].append(scene)
        per_category, categories = self.variants.scenes, self.variants.scene_classes
        if set(by_category) == {None}:
            per_category *= categories
        chosen = {scene for own in islice(by_category.values(), categories) for scene in own[:per_category]}
        return [scene for scene in scenes if scene in chosen]

    def is_lent(self, scene: Scene) -> bool:
        """Whether it comes from another photo than this one."""
        return scene.photo_sha256 != self.photo_sha256

    def draw(self, key: str) -> float:
        """A number in [0, 1) from the seed, the photo and `key`."""
        return draw(self.seed, self.photo_sha256, key)

    def _is_own(self, donor: Cutout) -> bool:
        """By content, and by id too: one data set's copy of a photo may be encoded anew."""
        return donor.photo_sha256 == self.photo_sha256 or donor.photo_id.partition(":")[2] == self.photo_id

    def _suits(self, donor: Cutout, site: Site) -> bool:
        if not self.fitted:
            return True
        for target in site.targets:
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

    def all_donors(self, site: Site, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        count = max(self.variants.donors, len(site.targets))
        return [Cutout(f"{name}-{index}", name, (640, 640)) for index in range(count)]

    def any_size(self, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        return [Cutout(f"{name}-{index}", name, (640, 640)) for index in range(self.variants.insertions)]

    def all_scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        return [Scene(str(index), (1, 1)) for index in range(self._scene_count)]
