"""Choosing donors and scenes for one photo."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from perturb.banks.bank import Bank, Cutout, Scene
from perturb.core.hashing import draw
from perturb.core.settings import Variants
from perturb.edits.shared.sites import Site
from perturb.imaging.boxes import box_area, stand_in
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

    def donors(self, site: Site, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        usable = [
            donor
            for donor in self.bank.by_class.get(name, ())
            if not self._is_own(donor) and colours <= set(donor.colours) and self._suits(donor, site)
        ]
        return sorted(usable, key=lambda donor: self.draw(donor.id))[: self.variants.donors]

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

    def new_donors(
        self, site: Site, names: frozenset[str] | None, colours: frozenset[str] = frozenset()
    ) -> list[Cutout]:
        """From several classes among `names`, or among all others for None."""
        others = set(self.bank.by_class if names is None else names) - {site.targets[0].name}
        found = filter(None, (self.donors(site, name, colours) for name in sorted(others, key=self.draw)))
        return [donor for donors in islice(found, self.variants.donor_classes) for donor in donors]

    def scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        by_category: dict[str, list[Scene]] = defaultdict(list)
        for scene in self.bank.scenes:
            clashes = (quiet and scene.busy) or not rivals.isdisjoint(scene.shows)
            if not clashes and self.is_lent(scene):
                by_category[scene.category or ""].append(scene)
        per_category, categories = self.variants.scenes, self.variants.scene_classes
        if set(by_category) == {""}:
            per_category *= categories
        return [
            scene
            for category in sorted(by_category, key=self.draw)[:categories]
            for scene in sorted(by_category[category], key=lambda s: self.draw(s.id))[:per_category]
        ]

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
            # Viewers see a large photo scaled down, so enlargement is judged at 640 px.
            enlargement = (box[2] - box[0]) / donor.size_wh[0] * min(1.0, 640 / max(self.size_wh))
            if box_area(box) < _MIN_FIT * box_area(target.box_xyxy) or enlargement > _MAX_ENLARGEMENT:
                return False
        return self.greyscale or not donor.greyscale


class UnlimitedPicker(Picker):
    """Has whatever is asked of it, for a dry run's upper bound."""

    def __init__(self, variants: Variants, *, has_scenes: bool = True) -> None:
        super().__init__(Bank(Folder("."), (), ()), variants, 0, "", "", (1, 1))
        self._scene_count = variants.scenes * variants.scene_classes if has_scenes else 0

    def draw(self, key: str) -> float:
        return draw(key)

    def donors(self, site: Site, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        return [Cutout(f"{name}-{index}", name, (1, 1)) for index in range(self.variants.donors)]

    def any_size(self, name: str, colours: frozenset[str] = frozenset()) -> list[Cutout]:
        return [Cutout(f"{name}-{index}", name, (640, 640)) for index in range(self.variants.insertions)]

    def new_donors(
        self, site: Site, names: frozenset[str] | None, colours: frozenset[str] = frozenset()
    ) -> list[Cutout]:
        count = self.variants.donor_classes
        chosen = [f"class {index}" for index in range(count)] if names is None else sorted(names)[:count]
        return [donor for name in chosen for donor in self.donors(site, name)]

    def scenes(self, rivals: frozenset[str] = frozenset(), *, quiet: bool = False) -> list[Scene]:
        return [Scene(str(index), (1, 1)) for index in range(self._scene_count)]
