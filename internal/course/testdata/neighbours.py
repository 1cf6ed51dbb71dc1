"""Takes a lesson through nbgrader, as docs/teaching.md does, and every lesson through jupytext's MyST."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jupytext
from nbgrader.api import Gradebook

course, config = Path(sys.argv[1]), sys.argv[2]
LESSON = "04-branches-and-the-tape.ipynb"


def code(notebook):
    return [(c.source, c.metadata.get("nbgrader"), c.metadata.get("tags")) for c in notebook.cells if c.cell_type == "code"]


for path in course.glob("*.ipynb"):
    notebook = jupytext.read(path)
    assert code(jupytext.reads(jupytext.writes(notebook, "md:myst"), "md:myst")) == code(notebook), path

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)

    def put(place, text):
        (folder / place / "tape").mkdir(parents=True)
        (folder / place / "tape" / LESSON).write_text(text)

    def nbgrader(*args):
        subprocess.run([sys.executable, "-m", "nbgrader", *args], cwd=folder, check=True)

    shutil.copy(config, folder)
    solution = (course / "solutions" / LESSON).read_text()
    put("source", solution)
    nbgrader("generate_assignment", "tape")
    released = (folder / "release" / "tape" / LESSON).read_text()
    assert released.count("todo()") == 3 and "BEGIN SOLUTION" not in released

    students = {
        "right": solution,
        "slip": solution.replace("u_bar += c * p_bar", "u_bar = c * p_bar"),
        "blank": released,
    }
    for student, text in students.items():
        put(f"submitted/{student}", text)
    nbgrader("autograde", "tape")
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as book:
        print("nbgrader gave {:g}, {:g} and {:g}".format(*(book.find_submission("tape", s).score for s in students)))
