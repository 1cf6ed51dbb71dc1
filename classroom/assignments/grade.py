#!/usr/bin/env python3
"""Runs a student's pass on programs of rising difficulty, and compares its derivatives with adrepl's.

The command reads a file of IR from standard input, and writes one to standard output:

    grade.py forward python3 forward.py
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ASSIGNMENTS = {
    "forward": ["straight", "control", "calls"],
    "reverse": ["straight", "gradients"],
    "tape": ["straight", "gradients", "control"],
}
# A pass must do the differentiating itself, and its output may print nothing.
FORBIDDEN = {"grad", "jvp", "vjp", "jet", "links", "host"}
# Reverse mode makes code a few times longer. A sweep for each input would make it far longer.
GROWTH = 12
TOLERANCE = 1e-9  # which finite differences do not reach
MOST_OUTPUT = 16 << 20


class Program(NamedTuple):
    name: str
    source: str
    points: list[str]
    saves: bool


class Failure(Exception):
    """What is wrong with the answer for one program."""


def read_programs(group: str) -> Iterator[Program]:
    for paragraph in (HERE / "programs" / f"{group}.ad").read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        name, *lines = paragraph.splitlines()
        source = "\n".join(line for line in lines if not line.startswith("//"))
        points = [line.removeprefix("// at ") for line in lines if line.startswith("// at ")]
        yield Program(name.removeprefix("// "), source, points, "// saves" in lines)


def operations(x: object) -> list[str]:
    """The "op" of each instruction in a file, however malformed."""
    if isinstance(x, list):
        return [op for item in x for op in operations(item)]
    if isinstance(x, dict):
        return ([str(x["op"])] if "op" in x else []) + operations(list(x.values()))
    return []


def execute(what: str, command: list[str], given: bytes, seconds: float, folder: Path | None = None) -> bytes:
    """The output of a command. It goes to files, so that neither a flood nor a stray child can hold the grader up."""
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(HERE)]))  # for irkit
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, cwd=folder, env={**os.environ, "PYTHONPATH": path}, start_new_session=True
        )
        try:
            process.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            raise Failure(f"{what} took more than {seconds:g} seconds") from None
        finally:
            if process.poll() is None:
                stop(process)
        if process.returncode != 0:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 1500))
            raise Failure(f"{what} failed:\n{errors.read().decode(errors='replace').rstrip()}")
        output.seek(0)
        return output.read(MOST_OUTPUT)


def stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)  # with what it has started
    process.wait()


def numbers(line: str) -> list[float]:
    return [float(word) for word in re.findall(r"-?(?:\d[\d.]*(?:e-?\d+)?|inf|NaN)", line)]


class Grader(NamedTuple):
    assignment: str
    command: list[str]
    adrepl: str
    seconds: float
    folder: Path

    def evaluate(self, what: str, lines: list[str]) -> list[str]:
        command = [self.adrepl, "run", "-", "--max-memory", "256MiB"]
        return execute(what, command, "\n".join(lines).encode(), self.seconds, self.folder).decode().splitlines()

    def check(self, program: Program) -> None:
        """Leaves input.json, and the answer as output.json, in the folder."""
        calls = [self.arguments(point) for point in program.points]
        operator = "jvp" if self.assignment == "forward" else "value_and_grad"
        wanted = self.evaluate("adrepl", [program.source, ":ir f --to input.json", *(f"{operator}(f)({args})" for args in calls)])
        given = (self.folder / "input.json").read_bytes()
        answer = execute("your command", self.command, given, self.seconds)
        (self.folder / "output.json").write_bytes(answer)
        self.check_method(program, operations(json.loads(given)), answer)

        got = self.evaluate("your derivative", [":import output.json as yours", *(f"yours({args})" for args in calls)])
        for args, mine, right in zip(calls, got + ["nothing"] * len(calls), wanted[-len(calls) :]):
            pairs = zip(numbers(mine), numbers(right))
            if len(numbers(mine)) != len(numbers(right)) or not all(math.isclose(x, y, rel_tol=TOLERANCE, abs_tol=1e-12) for x, y in pairs):
                raise Failure(f"yours({args}) is {mine}\nbut {operator}(f)({args}) is {right}")

    def arguments(self, point: str) -> str:
        """For forward mode, each float gets a tangent of its own."""
        count = point.count(".") if self.assignment == "forward" else 0
        return ", ".join([point, *(str(0.75 - 1.25 * k) for k in range(count))])

    def check_method(self, program: Program, before: list[str], answer: bytes) -> None:
        try:
            after = operations(json.loads(answer))
        except (ValueError, RecursionError) as error:
            raise Failure(f"your command's output is not JSON: {error}\nprint anything else to standard error") from None
        if left := sorted(FORBIDDEN.intersection(after)):
            raise Failure(f"your output has the instruction {left[0]}: write the derivative with ordinary instructions")
        if self.assignment != "forward" and len(after) > GROWTH * (len(before) + 2):
            raise Failure(f"your output has {len(after)} instructions for the program's {len(before)}: one reverse sweep needs far fewer")
        if self.assignment == "tape" and program.saves and "push" not in after:
            raise Failure("your output pushes nothing, though the reverse sweep needs values from each trip")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--timeout", type=float, default=20, help="seconds for each step (default: 20)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to put the files of the smallest program that fails")
    parser.add_argument("--fail-fast", action="store_true", help="stop at the first program that fails")
    parser.add_argument("assignment", choices=ASSIGNMENTS)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the student's pass")
    options = parser.parse_args()
    adrepl = shutil.which("adrepl") or parser.error("adrepl is not on PATH")
    if not options.command or not shutil.which(options.command[0]):
        parser.error("give a command that can be run, such as python3 forward.py")

    programs = [program for group in ASSIGNMENTS[options.assignment] for program in read_programs(group)]
    failures: list[tuple[Program, Failure, Path]] = []
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for program in programs:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            try:
                Grader(options.assignment, options.command, str(Path(adrepl).resolve()), options.timeout, folder).check(program)
                print("pass ", program.name, flush=True)
                passed += 1
            except Failure as failure:
                print("FAIL ", program.name, flush=True)
                failures.append((program, failure, folder))
                if options.fail_fast:
                    break
        if failures:
            program, why, folder = min(failures, key=lambda failure: len(failure[0].source))
            print(f"\nThe smallest program that fails is \"{program.name}\":\n\n{program.source}\n\n{why}")
            if options.keep:
                (folder / "program.ad").write_text(program.source + "\n", encoding="utf-8")
                options.keep.mkdir(parents=True, exist_ok=True)
                for path in folder.iterdir():
                    shutil.copy(path, options.keep)
    print(f"\n{passed} of {len(programs)} passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
