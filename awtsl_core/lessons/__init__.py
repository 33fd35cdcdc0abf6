"""The Learn page's lessons, one file each. They run the product's own methods, on data made in memory."""

from typing import Any

from awtsl_core.lessons.admm import ADMM
from awtsl_core.lessons.codes import CODES
from awtsl_core.lessons.flattery import FLATTERY
from awtsl_core.lessons.gains import GAINS
from awtsl_core.lessons.guided import GUIDED
from awtsl_core.lessons.lesson import Lesson
from awtsl_core.lessons.normalizing import NORMALIZING
from awtsl_core.lessons.shift import SHIFT
from awtsl_core.lessons.weights import ALPHA, BETA, GAMMA

#: A short heading → its lesson, or its lesson's parts, in the order of a lecture.
COURSE: dict[str, tuple[Lesson[Any], ...]] = {
    "The shift": (SHIFT,),
    "Normalising": (NORMALIZING,),
    "AWTSL's steps": (ADMM,),
    "α, β, γ": (ALPHA, BETA, GAMMA),
    "When it gains": (GAINS,),
    "Labels guide": (GUIDED,),
    "TSNMF": (CODES,),
    "Flattery": (FLATTERY,),
}

LESSONS = {lesson.name: lesson for parts in COURSE.values() for lesson in parts}
