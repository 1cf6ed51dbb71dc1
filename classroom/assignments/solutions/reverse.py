"""Reverse mode of straight-line code: the function, and then each instruction's pullback, last first."""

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
            self.adjoints[x] = self.op("add", self.adjoints[x], amount) if x in self.adjoints else amount

    def primal(self, x: Operand) -> Operand:
        """How the reverse sweep names a value of the forward sweep. Here all are in scope."""
        return x

    def operation(self, instr: Instr, dz: Operand) -> None:
        """Hands dz, the adjoint of the instruction's result, on to its operands."""
        op, x, y, z = instr["op"], instr["args"][0], instr["args"][-1], instr["results"][0]["name"]
        if op == "copy":
            self.add_to(x, dz)
        elif op == "neg":
            self.add_to(x, self.op("neg", dz))
        elif op == "add":
            self.add_to(x, dz)
            self.add_to(y, dz)
        elif op == "sub":
            self.add_to(x, dz)
            self.add_to(y, self.op("neg", dz))
        elif op == "mul":
            for one, other in ((x, y), (y, x)):
                if isinstance(one, str):  # a constant needs no adjoint
                    self.add_to(one, self.op("mul", dz, self.primal(other)))
        elif op == "div":
            share = self.op("div", dz, self.primal(y))
            self.add_to(x, share)
            if isinstance(y, str):
                self.add_to(y, self.op("neg", self.op("mul", share, self.primal(z))))
        elif op != "cast":  # of an integer
            self.add_to(x, self.op("mul", dz, self.slope(op, x, y, z)))

    def slope(self, op: str, x: Operand, n: Operand, z: Operand) -> Operand:
        """The derivative of z = op(x), or of z = powi(x, n)."""
        if op == "sin":
            return self.op("cos", self.primal(x))
        if op == "cos":
            return self.op("neg", self.op("sin", self.primal(x)))
        if op == "exp":
            return self.primal(z)
        if op == "log":
            return self.op("div", f64(1.0), self.primal(x))
        if op == "sqrt":
            return self.op("div", f64(0.5), self.primal(z))
        if op == "tanh":
            return self.op("sub", f64(1.0), self.op("mul", self.primal(z), self.primal(z)))
        if op == "powi":
            lower = self.op("sub", self.primal(n), {"i64": 1}, type="i64")
            return self.op("mul", self.op("cast", self.primal(n)), self.op("powi", self.primal(x), lower))
        raise NotImplementedError(f"the derivative of {op}")


def reverse(function: Function) -> Function:
    sweep = Sweep()
    sweep.add_to(function["yield"][0], f64(1.0))
    for instr in reversed(function["instrs"]):
        # A value that the result does not need is skipped: its slope may be infinite, and 0 * inf is NaN.
        if instr["results"][0]["name"] in sweep.adjoints:
            sweep.operation(instr, sweep.adjoint(instr["results"][0]["name"]))
    gradient = [sweep.adjoint(x) for x in names(floats(function["params"]))]
    return {**function, "instrs": function["instrs"] + sweep.instrs, "yield": function["yield"] + gradient}


if __name__ == "__main__":
    run(reverse)
