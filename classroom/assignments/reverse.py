"""Assignment 2: reverse mode of straight-line code. See reverse.md."""

from __future__ import annotations

from irkit import Builder, Function, Instr, Operand, f64, floats, names, run


class Sweep(Builder):
    """The reverse sweep of one block. A value that has no adjoint yet has the adjoint zero."""

    def __init__(self) -> None:
        super().__init__("adjoint")
        self.adjoints: dict[str, Operand] = {}

    def adjoint(self, x: Operand) -> Operand:
        return self.adjoints.get(x, f64(0.0)) if isinstance(x, str) else f64(0.0)

    def add_to(self, x: Operand, amount: Operand) -> None:
        """Notes that one use of x adds this amount to its adjoint."""
        if isinstance(x, str):
            if x in self.adjoints:
                raise NotImplementedError("part 2: a value that is used twice")
            self.adjoints[x] = amount

    def operation(self, instr: Instr, dz: Operand) -> None:
        """Hands dz, the adjoint of the instruction's result, on to its operands."""
        if instr["op"] == "add":
            self.add_to(instr["args"][0], dz)
            self.add_to(instr["args"][1], dz)
        else:
            raise NotImplementedError(f"part 1: the pullback of {instr['op']}")


def reverse(function: Function) -> Function:
    sweep = Sweep()
    sweep.add_to(function["yield"][0], f64(1.0))
    for instr in reversed(function["instrs"]):
        sweep.operation(instr, sweep.adjoint(instr["results"][0]["name"]))
    gradient = [sweep.adjoint(x) for x in names(floats(function["params"]))]
    return {**function, "instrs": function["instrs"] + sweep.instrs, "yield": function["yield"] + gradient}


if __name__ == "__main__":
    run(reverse)
