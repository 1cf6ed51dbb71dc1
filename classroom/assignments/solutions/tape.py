"""Reverse mode through branches and loops. Each block pushes at its end what its reverse pops at its start."""

from __future__ import annotations

from irkit import Block, Builder, Function, Instr, Operand, Value, defined_in, f64, float_names, floats, fresh, names, run, walk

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
        """How this sweep names a value of the forward sweep. The block that defines it saves it."""
        if not isinstance(x, str) or self.outer is None:  # the function's own block is still in scope
            return x
        if x not in self.own:
            return self.outer.primal(x)
        if x not in self.popped:
            self.popped[x] = fresh(x + "'", self.own[x]["type"])
        return self.popped[x]["name"]

    def finish(self, params: list[Value], yields: list[Operand]) -> Block:
        """Now that it is known what this block needs, has its twin push that."""
        pops = Builder("adjoint")
        for x in self.popped:
            self.twin["instrs"].append({"op": "push", "args": [TAPE, x], "results": []})
        for value in reversed(self.popped.values()):
            pops.emit("pop", [TAPE], [value])
        self.instrs = pops.instrs + self.instrs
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

    def free(self, instr: Instr) -> list[str]:
        """The floats from outside that the blocks of an instruction use."""
        inside = {v["name"] for block in instr["blocks"] for v in defined_in(block)}
        blocks = instr["blocks"] + [inner for block in instr["blocks"] for i in walk(block) for inner in i.get("blocks", [])]
        used = [x for block in blocks for x in block["yield"] + [arg for i in block["instrs"] for arg in i["args"]]]
        return sorted({x for x in used if isinstance(x, str)} & self.float_names - inside)

    def branch(self, instr: Instr) -> None:
        """Takes the arm that the forward sweep took. Each yields what it adds to the free values' adjoints."""
        free, arms = self.free(instr), []
        for arm in instr["blocks"]:
            inner = Sweep(arm, self, self.float_names)
            for x, result in zip(arm["yield"], instr["results"]):
                if result["name"] in self.adjoints:
                    inner.add_to(x, self.adjoint(result["name"]))
            inner.run()
            arms.append(inner.finish([], [inner.adjoint(x) for x in free]))
        amounts = [fresh("d" + x) for x in free]
        self.emit("if", [self.primal(instr["args"][0])], amounts)["blocks"] = arms
        for x, amount in zip(free, names(amounts)):
            self.add_to(x, amount)

    def loop(self, instr: Instr) -> None:
        """Runs the trips backwards. It carries the adjoints of the carried floats, and the free values' sums."""
        body, free = instr["blocks"][0], self.free(instr)
        places = [k for k, param in enumerate(body["params"][1:]) if param["type"] == "f64"]
        carried = [body["params"][1 + k]["name"] for k in places] + free
        params = [fresh("d" + x) for x in carried]

        inner = Sweep(body, self, self.float_names)
        inner.adjoints.update(zip(free, names(params[len(places) :])))
        for k, param in zip(places, names(params)):
            inner.add_to(body["yield"][k], param)
        inner.run()
        block = inner.finish([fresh("trip", "i64"), *params], [inner.adjoint(x) for x in carried])

        # By now even a while loop has a count of trips, so the reverse of either kind is a for.
        ends: list[Operand] = instr["args"][:2] if instr["op"] == "for" else [{"i64": 0}, instr["results"][-1]["name"]]
        starts = [self.adjoint(instr["results"][k]["name"]) for k in places] + [f64(0.0)] * len(free)
        results = [fresh("d" + x) for x in carried]
        backwards = self.emit("for", [self.primal(end) for end in ends] + starts, results)
        backwards["blocks"], backwards["reverse"] = [block], not instr.get("reverse", False)
        for x, amount in zip([instr["args"][2 + k] for k in places] + list(free), names(results)):
            self.add_to(x, amount)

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
    sweep = Sweep(function, None, float_names(function))
    sweep.add_to(function["yield"][0], f64(1.0))
    sweep.run()
    tape: Instr = {"op": "tape", "args": [], "results": [{"name": TAPE, "type": "tape"}]}
    gradient = [sweep.adjoint(x) for x in names(floats(function["params"]))]
    return {**function, "instrs": [tape, *function["instrs"], *sweep.instrs], "yield": function["yield"] + gradient}


if __name__ == "__main__":
    run(reverse)
