"""Learn: short live lessons, which need no data and no network."""

from pages.widgets.common import frame
from pages.widgets.learn import lessons

frame.enter()

lessons.show(lessons.choose())
