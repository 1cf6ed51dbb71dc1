"""Assignment 1: forward mode. See forward.md."""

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

    def block(self, block: Block) -> Block:
        b = Builder("tangent")
        params = block["params"] + self.declare(block["params"])
        for instr in block["instrs"]:
            self.instr(b, instr)
        return b.block(params, block["yield"] + self.tangents_of(block["yield"]))

    def instr(self, b: Builder, instr: Instr) -> None:
        b.instrs.append(instr)
        if instr["op"] in ("if", "for", "loop", "call"):
            raise NotImplementedError(f"parts 2 to 4: {instr['op']}")
        if floats(instr["results"]):
            z = instr["results"][0]["name"]
            self.tangents[z] = self.operation(b, instr["op"], instr["args"], z)

    def operation(self, b: Builder, op: str, args: list[Operand], z: Operand) -> Operand:
        """The tangent of z = op(args)."""
        if op == "add":
            return b.op("add", self.tangent(args[0]), self.tangent(args[1]))
        raise NotImplementedError(f"part 1: the tangent of {op}")


def forward(function: Function) -> Function:
    return {"name": function["name"], **Forward(function).block(function)}


if __name__ == "__main__":
    run(forward)
