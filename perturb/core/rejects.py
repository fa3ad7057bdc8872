"""Why a question got no row."""

from dataclasses import dataclass, replace
from enum import StrEnum

from perturb.core.records import Question


class Reason(StrEnum):
    """Each reason is stored by its value, and carries its stage and a sentence for reports."""

    stage: str
    meaning: str

    def __new__(cls, value: str, stage: str = "", meaning: str = "") -> "Reason":
        member = str.__new__(cls, value)
        member._value_ = value
        member.stage = stage
        member.meaning = meaning
        return member

    BAD_PHOTO = "bad_photo", "read", "The photo is missing, damaged, too large or unlike its annotations."
    NO_ANSWER = "no_answer", "read", "The input gives the question no answer."
    UNCLEAR_ANSWER = "unclear_answer", "read", "As it is written, the answer could mean more than one thing."
    SEVERAL_PHOTOS = "several_photos", "read", "The question is about more than one photo."
    LICENSE = "license", "read", "The photo's licence is not known to allow edited copies."
    NO_SCENE_GRAPH = "no_scene_graph", "read", "The photo's scene graph is missing or malformed."

    BAD_PROGRAM = "bad_program", "plan", "The question has no program, or one with an unknown operation."
    BOX_OUTSIDE = "box_outside", "plan", "The box of an object that the question needs is outside the photo."
    UNDECIDED = "undecided", "plan", "The program gives no answer on the scene graph."
    OPEN_ENDED = "open_ended", "plan", "Many things besides the stated answer would be right."
    ANNOTATORS_DISAGREE = "annotators_disagree", "plan", "The people who answered do not agree."
    UNKNOWN_WORD = "unknown_word", "plan", "The question or answer has a word that the lexicon lacks."
    UNKNOWN_FORM = "unknown_form", "plan", "The words are known, but not what the sentence asks."
    NOT_READ = "not_read", "plan", "The reader's model or file gave no reading of the question."
    BAD_READING = "bad_reading", "plan", "The reading is malformed, or at odds with the question's words."
    ASKS_ABOUT_SETTING = "asks_about_setting", "plan", "The answer depends on the place or the whole picture."
    ASKS_ABOUT_TEXT = "asks_about_text", "plan", "The answer is read from writing or a logo."
    ANSWER_NAMES_NO_CLASS = "answer_names_no_class", "plan", "The answer is not a class of object."
    NEEDS_OLD_LOOKS = "needs_old_looks", "plan", "The answer hangs on how the old object looks or acts."
    NO_NEW_LABEL = "no_new_label", "plan", "The label after this edit cannot be derived."
    CONTEXT_IN_DOUBT = "context_in_doubt", "plan", "The caption or an earlier round might not stay true."
    MENTION_NOT_FOUND = "mention_not_found", "plan", "Something that the question needs has no mask."
    OBJECTS_CONTRADICT = "objects_contradict", "plan", "The known objects do not give the stated answer."
    UNMARKED_INSTANCE = "unmarked_instance", "plan", "The photo may hold an instance that has no mask."
    TOO_SMALL = "too_small", "plan", "The object or the edit is too small to notice."
    TOO_LARGE = "too_large", "plan", "The edit would leave a hole too large to fill, or no scene to swap."
    OCCLUDED = "occluded", "plan", "The object is in pieces, or entangled with another."
    NO_OUTLINE = "no_outline", "plan", "The object was found, but could not be outlined whole."
    NOTHING_TO_REMOVE = "nothing_to_remove", "plan", "No unrelated object can be removed."
    NO_SUBJECT = "no_subject", "plan", "The photo has no object that is clear enough to probe."
    NO_DONOR = "no_donor", "plan", "No cut-out satisfies the question and fits the place."
    MIRROR_MISLEADS = (
        "mirror_misleads",
        "plan",
        "In a mirror the words are unclear, or the answer hard to read.",
    )
    NO_PLAIN_COLOUR = (
        "no_plain_colour",
        "plan",
        "No suitable object has one plain colour that can be changed.",
    )
    DISPUTED_ANSWER = "disputed_answer", "plan", "One person gave the answer, and others might not agree."
    NO_ROOM = "no_room", "plan", "There is no free ground, water, table or sky where the object would fit."
    NO_SCENE = "no_scene", "plan", "Every scene could bring a rival answer."
    NO_SCENES_GIVEN = "no_scenes_given", "plan", "No scenes were given, and no other photo has one to lend."

    BAD_FILL = "bad_fill", "render", "The fill is blank, or is the old object still."

    STILL_DETECTED = "still_detected", "check", "A class that should be gone is detected after the edit."
    NOT_VISIBLE = "not_visible", "check", "The pasted or kept object is hidden or not recognised."
    BAD_COLOUR = "bad_colour", "check", "The new colour is not unmistakable, or some of the old one is left."
    KEPT_DAMAGED = "kept_damaged", "check", "The edit touched something that had to be kept."
    UNBALANCED_PROBE = "unbalanced_probe", "check", "Too few rows give the probe another answer."


@dataclass(frozen=True, slots=True)
class Refusal:
    """A reason not to edit, before it is tied to a question and a split."""

    reason: Reason
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Reject:
    """`split` is None when the question is refused for every split. `question` is an asked one's text."""

    source_id: str
    image_id: str
    split: str | None
    reason: Reason
    detail: str = ""
    target_class: str | None = None
    question: str | None = None
    structural_type: str | None = None
    semantic_type: str | None = None
    user_columns: str | None = None

    def about(self, question: Question) -> "Reject":
        return replace(
            self,
            question=question.text,
            structural_type=question.structural_type,
            semantic_type=question.semantic_type,
            user_columns=question.user_columns,
        )
