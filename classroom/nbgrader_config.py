"""nbgrader for the lessons. Copy this file into the course's folder; docs/teaching.md has the steps."""

from traitlets.config import Config

c: Config = get_config()  # noqa: F821 (nbgrader provides it)

c.CourseDirectory.course_id = "adrepl"
c.ClearSolutions.code_stub = {"adrepl": "todo()"}
# An endless loop in a scratch cell then costs its own time, and not the cells after it.
c.Execute.timeout = 60
c.Execute.interrupt_on_timeout = True
