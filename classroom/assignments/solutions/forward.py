"""Forward mode: each value of type f64 is followed by its tangent."""

from __future__ import annotations

from irkit import Block, Builder, Function, Instr, Operand, Value, f64, float_names, floats, fresh, is_float, run


class Forward:
    def __init__(self, function: Function) -> None:
        self.float_names = float_names(function)
        self.tangents: dict[str, Operand] = {}

    def tangent(self, x: Operand) -> Operand:
        return self.tangents[x] if isinstance(x, str) else f64(0.0)

    def tangents_of(self, operands: list[Operand]) -> list[Operand]:
        return [self.tangent(x) for x in operands if is_float(x, self.float_names)]

    def declare(self, values: list[Value]) -> list[Value]:
        """Makes a tangent for each float among some parameters or results."""
        tangents = []
        for value in floats(values):
            tangents.append(fresh("d" + value["name"]))
            self.tangents[value["name"]] = tangents[-1]["name"]
        return tangents

    def block(self, block: Block, last: int = 0) -> Block:
        """The tangents are yielded before the last few values, as a loop needs."""
        b = Builder("tangent")
        params = block["params"] + self.declare(block["params"])
        for instr in block["instrs"]:
            self.instr(b, instr)
        cut = len(block["yield"]) - last
        return b.block(params, block["yield"][:cut] + self.tangents_of(block["yield"]) + block["yield"][cut:])

    def instr(self, b: Builder, instr: Instr) -> None:
        b.instrs.append(instr)
        results = instr["results"]
        if instr["op"] in ("if", "for", "loop", "call"):
            # These only pass values on, so they pass the tangents on beside them.
            # A loop's body ends with "again?", and its results with the count of trips.
            last = 1 if instr["op"] == "loop" else 0
            instr["args"] = instr["args"] + self.tangents_of(instr["args"])
            if "blocks" in instr:
                instr["blocks"] = [self.block(block, last) for block in instr["blocks"]]
            cut = len(results) - last
            instr["results"] = results[:cut] + self.declare(results) + results[cut:]
        elif floats(results):
            self.tangents[results[0]["name"]] = self.operation(b, instr["op"], instr["args"], results[0]["name"])

    def operation(self, b: Builder, op: str, args: list[Operand], z: Operand) -> Operand:
        """The tangent of z = op(args)."""
        if op == "cast":  # of an integer
            return f64(0.0)
        x, y, dx = args[0], args[-1], self.tangent(args[0])
        if op in ("copy", "neg"):
            return b.op(op, dx)
        if op in ("add", "sub"):
            return b.op(op, dx, self.tangent(y))
        if op == "mul":
            return b.op("add", b.op("mul", dx, y), b.op("mul", x, self.tangent(y)))
        if op == "div":
            return b.op("div", b.op("sub", dx, b.op("mul", z, self.tangent(y))), y)
        return b.op("mul", slope(b, op, x, y, z), dx)


def slope(b: Builder, op: str, x: Operand, n: Operand, z: Operand) -> Operand:
    """The derivative of z = op(x), or of z = powi(x, n)."""
    if op == "sin":
        return b.op("cos", x)
    if op == "cos":
        return b.op("neg", b.op("sin", x))
    if op == "exp":
        return z
    if op == "log":
        return b.op("div", f64(1.0), x)
    if op == "sqrt":
        return b.op("div", f64(0.5), z)
    if op == "tanh":
        return b.op("sub", f64(1.0), b.op("mul", z, z))
    if op == "powi":
        return b.op("mul", b.op("cast", n), b.op("powi", x, b.op("sub", n, {"i64": 1}, type="i64")))
    raise NotImplementedError(f"the derivative of {op}")


def forward(function: Function) -> Function:
    return {"name": function["name"], **Forward(function).block(function)}


if __name__ == "__main__":
    run(forward)
