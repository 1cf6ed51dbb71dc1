"""Runs every notebook of a folder through Jupyter, and compares the outputs with those that it was shipped with."""

import copy
import json
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError


def shown(cell):
    """The outputs, with prints joined."""
    outputs = []
    for out in copy.deepcopy(cell.outputs):
        if out.output_type == "stream" and outputs and outputs[-1].get("name") == out.name:
            outputs[-1].text += out.text
        else:
            outputs.append(out)
    return outputs


paths = sorted(Path(sys.argv[1]).rglob("*.ipynb"))
for path in paths:
    nbformat.validate(json.loads(path.read_bytes()))
    shipped = nbformat.read(path, as_version=4)
    live = copy.deepcopy(shipped)
    try:
        NotebookClient(live, timeout=300).execute()
        stopped_at = None
    except CellExecutionError as error:
        assert "not written yet" in str(error), f"{path}: {error}"
        stopped_at = max((c for c in live.cells if c.get("execution_count")), key=lambda c: c.execution_count).id
    assert stopped_at == (None if path.parent.name == "solutions" else "check-1"), f"{path} stopped at {stopped_at}"
    for before, after in zip(shipped.cells, live.cells):
        if before.get("execution_count"):
            assert shown(before) == shown(after), f"{path}, cell {before.id}:\n{shown(before)!s:.2000}\n{shown(after)!s:.2000}"
print(f"executed {len(paths)} notebooks")
