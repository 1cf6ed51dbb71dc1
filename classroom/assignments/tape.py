"""Assignment 3: reverse mode through branches and loops. See tape.md."""

from __future__ import annotations

from irkit import Block, Builder, Function, Instr, Operand, Value, f64, float_names, floats, names, run

TAPE = "the tape"  # no variable has a space in its name


class Sweep(Builder):
    """The reverse sweep of one block of the forward sweep, its twin."""

    def __init__(self, twin: Block, outer: Sweep | None, float_names: set[str]) -> None:
        super().__init__("adjoint")
        self.twin, self.outer, self.float_names = twin, outer, float_names
        self.own = {v["name"]: v for v in twin["params"] + [v for instr in twin["instrs"] for v in instr["results"]]}
        self.popped: dict[str, Value] = {}  # what each saved value of the twin is called here
        self.adjoints: dict[str, Operand] = {}

    def adjoint(self, x: Operand) -> Operand:
        return self.adjoints.get(x, f64(0.0)) if isinstance(x, str) else f64(0.0)

    def add_to(self, x: Operand, amount: Operand) -> None:
        if isinstance(x, str) and x in self.float_names:
            self.adjoints[x] = self.op("add", self.adjoints[x], amount) if x in self.adjoints else amount

    def primal(self, x: Operand) -> Operand:
        """How this sweep names a value of the forward sweep."""
        if not isinstance(x, str) or self.outer is None:  # the function's own block is still in scope
            return x
        raise NotImplementedError("part 2: a value of an inner block")

    def finish(self, params: list[Value], yields: list[Operand]) -> Block:
        """Makes this sweep a block. Part 2: pop what it needs, and have its twin push that."""
        return self.block(params, yields)

    def run(self) -> None:
        for instr in reversed(self.twin["instrs"]):
            if not any(result["name"] in self.adjoints for result in instr["results"]):
                continue
            if instr["op"] == "if":
                self.branch(instr)
            elif instr["op"] in ("for", "loop"):
                self.loop(instr)
            else:
                self.operation(instr, self.adjoint(instr["results"][0]["name"]))

    def branch(self, instr: Instr) -> None:
        raise NotImplementedError("part 1: if")

    def loop(self, instr: Instr) -> None:
        raise NotImplementedError(f"parts 3 and 4: {instr['op']}")

    def operation(self, instr: Instr, dz: Operand) -> None:
        """Hands dz, the adjoint of the instruction's result, on to its operands."""
        if instr["op"] == "add":
            self.add_to(instr["args"][0], dz)
            self.add_to(instr["args"][1], dz)
        else:
            raise NotImplementedError(f"the pullback of {instr['op']}, from assignment 2, with self.primal(x) for x")


def reverse(function: Function) -> Function:
    sweep = Sweep(function, None, float_names(function))
    sweep.add_to(function["yield"][0], f64(1.0))
    sweep.run()
    tape: Instr = {"op": "tape", "args": [], "results": [{"name": TAPE, "type": "tape"}]}
    gradient = [sweep.adjoint(x) for x in names(floats(function["params"]))]
    return {**function, "instrs": [tape, *function["instrs"], *sweep.instrs], "yield": function["yield"] + gradient}


if __name__ == "__main__":
    run(reverse)
