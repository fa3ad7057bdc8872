"""What a user can do about a question that got no edit."""

from perturb.core.rejects import Reason

_BY_REMEDY = {
    "Mend or replace the photo.": [Reason.BAD_PHOTO],
    "Fill in its answer.": [Reason.NO_ANSWER],
    "Write its answer as one plain word or number, or as the text of its option.": [Reason.UNCLEAR_ANSWER],
    "Ask about one photo at a time.": [Reason.SEVERAL_PHOTOS],
    "If you may edit the photo, pass --set licenses=any.": [Reason.LICENSE],
    "Mend the photo's entry in --scene-graphs.": [
        *(Reason.NO_SCENE_GRAPH, Reason.BOX_OUTSIDE, Reason.UNDECIDED),
    ],
    "Give it a program, or pass --programs.": [Reason.BAD_PROGRAM],
    "Reword it so that it has one right answer.": [
        *(Reason.OPEN_ENDED, Reason.ANNOTATORS_DISAGREE, Reason.MIRROR_MISLEADS),
    ],
    "Use a commoner word, add yours with --lexicon, or give a --reader.": [Reason.UNKNOWN_WORD],
    "Build again so that the reader is asked again, or add a line to its file.": [Reason.NOT_READ],
    "Reword it, or give --reader a more capable model.": [Reason.BAD_READING],
    "Ask more plainly: is there, how many, what colour, or which side.": [
        *(Reason.UNKNOWN_FORM, Reason.ANSWER_NAMES_NO_CLASS, Reason.NEEDS_OLD_LOOKS, Reason.NO_NEW_LABEL),
    ],
    "Nothing: it is scored as given. Such an answer may rest on anything in the photo.": [
        *(Reason.ASKS_ABOUT_SETTING, Reason.ASKS_ABOUT_TEXT),
    ],
    "Shorten the dialog, or add its words with --lexicon.": [Reason.CONTEXT_IN_DOUBT],
    "See what `perturb objects` finds. Give a box in the table, or outlines with --instances or --masks.": [
        *(Reason.MENTION_NOT_FOUND, Reason.UNMARKED_INSTANCE, Reason.NO_SUBJECT),
    ],
    "Outline the object yourself, with --instances or --masks.": [Reason.NO_OUTLINE],
    "Check the answer. If it is right, outline the objects with --instances or --masks.": [
        Reason.OBJECTS_CONTRADICT
    ],
    "Crop the photo closer to the object.": [Reason.TOO_SMALL],
    "Use a photo in which the object stands free, with room around it.": [
        *(Reason.TOO_LARGE, Reason.OCCLUDED, Reason.NO_ROOM, Reason.KEPT_DAMAGED, Reason.NOT_VISIBLE),
    ],
    "Use a photo that shows other objects too.": [Reason.NOTHING_TO_REMOVE],
    "Give more objects to paste, with --objects.": [Reason.NO_DONOR],
    "Give photos of places with --scenes.": [Reason.NO_SCENES_GIVEN],
    "Give more photos of places, and emptier ones, with --scenes.": [Reason.NO_SCENE],
    "Use a photo in which the object has one clear colour.": [Reason.NO_PLAIN_COLOUR, Reason.BAD_COLOUR],
    "Give several people's answers, or pass --set limits.disputed_answers=keep.": [Reason.DISPUTED_ANSWER],
    "Try another inpainter, or outline the object with --masks.": [Reason.BAD_FILL, Reason.STILL_DETECTED],
    "Nothing: it concerns a question that the tool wrote.": [Reason.UNBALANCED_PROBE],
}
REMEDIES: dict[str, str] = {reason: remedy for remedy, reasons in _BY_REMEDY.items() for reason in reasons}
