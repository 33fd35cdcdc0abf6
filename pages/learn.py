"""Learn: six short live lessons, which need no data and no network."""

from pages.widgets import frame, lessons

frame.enter()

lessons.show(lessons.choose())
