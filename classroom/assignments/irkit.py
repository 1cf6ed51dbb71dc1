"""The IR as Python values, and a little help in building it. docs/ir-format.md defines the format."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypedDict, Union

# The name of a value, or a constant with its type, such as {"f64": 2.0}.
Operand = Union[str, dict[str, float]]


class Value(TypedDict):
    name: str
    type: str


class Attributes(TypedDict, total=False):
    blocks: list[Block]  # of if, for and loop
    callee: str  # of call
    reverse: bool  # of for: the counter runs down
    role: str  # "tangent" or "adjoint", for the views


class Instr(Attributes):
    op: str
    args: list[Operand]
    results: list[Value]


# These two are written as calls because yield is a keyword of Python.
Block = TypedDict("Block", {"params": list[Value], "instrs": list[Instr], "yield": list[Operand]})
Function = TypedDict("Function", {"name": str, "params": list[Value], "instrs": list[Instr], "yield": list[Operand]})

_taken: set[str] = set()


def fresh(name: str, type: str = "f64") -> Value:
    """A value with a name like this one, that nothing in the file has yet."""
    unique, n = name, 1
    while unique in _taken:
        unique, n = f"{name}.{n}", n + 1
    _taken.add(unique)
    return {"name": unique, "type": type}


def f64(x: float) -> Operand:
    return {"f64": x}


def names(values: Sequence[Value]) -> list[Operand]:
    return [value["name"] for value in values]


def floats(values: Sequence[Value]) -> list[Value]:
    """The values that have a derivative."""
    return [value for value in values if value["type"] == "f64"]


def walk(block: Block) -> Iterator[Instr]:
    """The instructions of a block or a function, and of all blocks within."""
    for instr in block["instrs"]:
        yield instr
        for inner in instr.get("blocks", []):
            yield from walk(inner)


def defined_in(block: Block) -> list[Value]:
    """The parameters and results of a block or a function, and of all blocks within."""
    values = list(block["params"])
    for instr in block["instrs"]:
        values += instr["results"]
        for inner in instr.get("blocks", []):
            values += defined_in(inner)
    return values


def float_names(function: Function) -> set[str]:
    return {value["name"] for value in floats(defined_in(function))}


def is_float(x: Operand, float_names: set[str]) -> bool:
    return x in float_names if isinstance(x, str) else "f64" in x


class Builder:
    """Collects the instructions of one block, and gives each new one a role."""

    def __init__(self, role: str) -> None:
        self.role = role
        self.instrs: list[Instr] = []

    def emit(self, op: str, args: Sequence[Operand], results: Sequence[Value]) -> Instr:
        instr: Instr = {"op": op, "args": list(args), "results": list(results), "role": self.role}
        self.instrs.append(instr)
        return instr

    def op(self, op: str, *args: Operand, type: str = "f64") -> Operand:
        """Emits an instruction with one result, and gives that: b.op("mul", x, f64(2.0))."""
        result = fresh("t", type)
        self.emit(op, args, [result])
        return result["name"]

    def block(self, params: Sequence[Value], yields: Sequence[Operand]) -> Block:
        return {"params": list(params), "instrs": self.instrs, "yield": list(yields)}


def run(transform: Callable[[Function], Function]) -> None:
    """Reads a file from standard input, transforms each of its functions, and writes it to standard output."""
    file = json.loads(sys.stdin.buffer.read())
    for function in file["functions"]:
        _taken.update(value["name"] for value in defined_in(function))
    file["functions"] = [transform(function) for function in file["functions"]]
    file.pop("signature", None)  # it described the old parameters
    print(_lines(file, ""))


def _lines(x: object, indent: str) -> str:
    """JSON with a line for each instruction, so that an error can point at one."""
    inner = indent + "  "
    if isinstance(x, list) and any(isinstance(item, dict) and ("op" in item or "instrs" in item) for item in x):
        return "[" + ",".join(f"\n{inner}{_lines(item, inner)}" for item in x) + f"\n{indent}]"
    if isinstance(x, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {_lines(value, indent)}" for key, value in x.items()) + "}"
    return json.dumps(x)
