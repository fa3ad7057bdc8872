"""How much of a VisDial file the dialog planner understands, from its text alone."""

import sys
from collections import Counter

from perturb.core.records import ImageRef, Photo, Turn
from perturb.core.rejects import Refusal
from perturb.core.settings import Recipe
from perturb.language.dialog_claims import read_caption, read_round
from perturb.language.lexicon_files import load_lexicon
from perturb.language.readers.rules import RuleReader
from perturb.planning.dialog import DialogPlanner
from perturb.sources.visdial import read_dialogs


def main(path: str) -> None:
    lexicon, dialogs = load_lexicon(), read_dialogs(path)
    reader, planner = RuleReader(lexicon), DialogPlanner(Recipe(), lexicon)
    rounds = [question for dialog in dialogs for _, question in dialog.questions()]
    readings = {
        "captions": [read_caption(dialog.caption, reader) for dialog in dialogs],
        "rounds alone": [read_round(Turn(one.text, one.answer), reader, has_subject=True) for one in rounds],
        "rounds with all before them": [planner.statements(one, Photo("", ImageRef(""))) for one in rounds],
    }
    for name, read in readings.items():
        refused = Counter(str(one.reason) for one in read if isinstance(one, Refusal))
        print(f"{name}: {len(read) - refused.total()} of {len(read)} understood; {dict(refused)}")


if __name__ == "__main__":
    main(sys.argv[1])
