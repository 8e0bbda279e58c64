"""Seeded random Verilog, rich in what front ends get wrong and free of races."""

import random
from dataclasses import dataclass, field

UNARY = ["-", "~", "!", "&", "|", "^", "~^", "+", "$signed", "$unsigned"]
BINARY = ["+", "-", "*", "&", "|", "^", "~^", "&&", "||", "<", "<=", ">", ">=", "==", "!="]
BINARY += ["<<", ">>", "<<<", ">>>", "+", "-", "*", "===", "!=="]
SHIFTS = ["<<", ">>", "<<<", ">>>"]


@dataclass
class Signal:
    name: str
    width: int
    signed: bool = False
    low: int = 0
    ascending: bool = False

    @property
    def high(self):
        return self.low + self.width - 1

    def bounds(self, low=None, high=None):
        low, high = (self.low, self.high) if low is None else (low, high)
        return f"[{low}:{high}]" if self.ascending else f"[{high}:{low}]"

    def __str__(self):
        return f"{'signed ' * self.signed}{self.bounds()} {self.name}"


@dataclass
class Design:
    text: str
    inputs: list
    outputs: list
    parameters: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    edge: str = ""  # of the clock `clk`, if there is one
    steps: int | None = None

    @property
    def widened(self):
        """The same design with 32-bit indices. Icarus 11 lets a narrow one wrap into its range."""
        return self.text.replace("/*[*/", "((").replace("/*]*/", ") + 0)")


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.lines = []
        self.modules = []
        self.files = {}
        self.parameters = {}
        self.constants = []
        self.results = []
        self.flags = []  # one-bit registers, which may set off resets
        self.edge = self.random.choice(["", "", "posedge", "posedge", "negedge"])
        self.inputs = [self.signal() for _ in range(3)] + [self.signal(self.random.randint(2, 4))]
        self.index = self.inputs[-1]
        self.controls = [Signal(f"c{k}", 1) for k in range(2)]
        self.readable = list(self.inputs)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.count += 1
        return f"{self.random.choice('abmz')}{self.count}"

    def signal(self, width=None):
        width = width or self.random.choice([1, 2, 3, 4, 5, 8, 8, 12, 33, 40])
        low = self.random.choice([0, 0, 0, 1, 4, -2])
        return Signal(self.name(), width, self.chance(0.4), low, self.chance(0.2))

    def literal(self):
        width = self.random.choice([1, 3, 4, 8, 32, 36])
        value = self.random.choice(
            [0, 1, 2**width - 1, 2 ** (width - 1), self.random.getrandbits(width)]
        )
        sized = [f"{width}'d{value}", f"{width}'sh{value:x}", f"{width}'b{value:b}"]
        bare = [str(value % 300), f"(-{value % 9})", f"'h{value % 2**32:x}"]
        return self.random.choice(sized + bare)

    def subscript(self):
        other = self.random.choice(self.readable).name
        name = self.index.name
        forms = [name, name, f"$signed({name})", f"$unsigned({name})", f"{name} + 1"]
        return f"/*[*/{self.random.choice([*forms, f'$signed({name}) - 2', f'{other} % 5'])}/*]*/"

    def within(self, subscript, low, high, value):
        """`value`, mostly kept from being x."""
        if self.chance(0.01):
            return value
        # An unsigned comparison would take a negative bound as a large number.
        position = Signal(self.name(), 44, True)
        self.lines.append(f"wire {position} = {subscript};")
        tests = f"{position.name} >= {low} && {position.name} <= {high}"
        return f"({tests} ? {value} : {self.literal()})"

    def select(self):
        word = self.random.choice(self.readable)
        low = self.random.randint(word.low, word.high)
        return word.name + word.bounds(low, self.random.randint(low, word.high))

    def leaf(self):
        choices = [self.random.choice(self.readable).name] * 4 + [self.literal(), self.select()]
        return self.random.choice(choices + self.constants[-2:])

    def expression(self, depth=2):
        if depth == 0 or self.chance(0.15):
            return self.leaf()
        x, y = self.expression(depth - 1), self.expression(depth - 1)
        word = self.random.choice(self.readable).name
        operator = self.random.choice(BINARY)
        binary = f"({x} {operator} {self.index.name if operator in SHIFTS else y})"
        return self.random.choice(
            [binary] * 8
            + [f"({self.random.choice(UNARY)}({x}))"] * 3
            + [
                f"({self.select()} ? {x} : {y})",
                f"{{{self.select()}, {word}}}",
                f"{{{self.random.randint(1, 3)}{{{self.select()}}}}}",
                f"({word} == 0 ? {y} : {x} {self.random.choice('/%')} {word})",
                f"({self.select()} ** {self.random.randint(0, 3)})",
            ]
        )

    def target(self, word):
        """A whole variable or a part of it, which may hang off either end."""
        low = self.random.randint(word.low, word.high)
        part = f"{self.random.choice('+-')}: {self.random.randint(1, word.width)}"
        return word.name + self.random.choice(
            [
                "",
                "",
                word.bounds(low, word.high),
                f"[{self.subscript()}]",
                f"[{self.subscript()} {part}]",
            ]
        )

    def statement(self, assignment, depth=2):
        if depth == 0 or self.chance(0.3):
            return assignment()
        first, second, third = (self.statement(assignment, depth - 1) for _ in range(3))
        keyword = self.random.choice(["case", "casez", "casex"])
        width = self.index.width
        pattern = "".join(self.random.choices("01?" if keyword != "case" else "0101x", k=width))
        attribute = self.random.choice(["", "", "(* parallel_case *) ", "(* full_case *) "])
        default = self.random.choice(["", f"default: {third}"])
        return self.random.choice(
            [
                f"begin if ({self.expression(1)}) {first} end",
                f"begin if ({self.expression(1)}) {first} else {second} end",
                f"begin {first} {second} end",
                f"begin {attribute}{keyword} ({self.index.name}) {width}'b{pattern}: {first} "
                f"{self.random.randint(-2, 3)}, {width}'d1: {second} {default} endcase end",
            ]
        )

    def wire(self, value=None):
        word = self.signal()
        self.lines.append(f"wire {word} = {value or self.expression(3)};")
        return word

    def parameter(self):
        name = self.name().upper()
        kind = self.random.choice(["", "signed", "integer", "[5:0]", "signed [39:0]"])
        self.lines.append(f"parameter {kind} {name} = {self.literal()};")
        if self.chance(0.5):
            self.parameters[name] = self.random.choice(["-3", "77", "4'b1010", "8'sh80"])
        self.constants.append(name)
        return self.wire(f"{name} {self.random.choice('+*<')} {self.leaf()}")

    def variable_select(self):
        word, subscript = self.random.choice(self.readable), self.subscript()
        width = self.random.randint(1, word.width)
        part, low, high = self.random.choice(
            [
                ("", word.low, word.high),
                (f" +: {width}", word.low, word.high - width + 1),
                (f" -: {width}", word.low + width - 1, word.high),
            ]
        )
        return self.wire(self.within(subscript, low, high, f"{word.name}[{subscript}{part}]"))

    def block(self):
        word = self.signal()
        body = self.statement(lambda: f"{self.target(word)} = {self.expression()};")
        start = self.random.choice(self.inputs).name
        self.lines.append(f"reg {word};\nalways @* begin {word.name} = {start}; {body} end")
        return word

    def loop(self):
        word, counter = self.signal(), self.name()
        kind = self.random.choice(["integer", "reg signed [7:0]", "reg [7:0]"])
        operator = self.random.choice(["<", "+", ">=", "^"])
        self.lines.append(
            f"reg {word}; {kind} {counter};\nalways @* begin {word.name} = {self.inputs[0].name};\n"
            f"  for ({counter} = 1'b0; {counter} < 3; {counter} = {counter} + 1'b1)\n"
            f"    {word.name} = {word.name} + ({self.leaf()} {operator} {counter});\nend"
        )
        return word

    def inner(self):
        """A result, its two arguments, and an expression over just those."""
        outer = self.readable, self.index, self.constants
        self.readable, self.constants = [self.signal(), self.signal(3)], []
        self.index = self.readable[1]
        made = self.signal(), *self.readable, self.expression()
        self.readable, self.index, self.constants = outer
        return made

    def function(self):
        result, first, second, value = self.inner()
        self.lines.append(
            f"function {result}(input {first}, input {second});\n"
            f"{result.name} = {value}; endfunction"
        )
        return self.wire(f"{result.name}({self.expression(1)}, {self.leaf()})")

    def instance(self):
        result, first, second, value = self.inner()
        module, word = self.name(), self.signal()
        self.modules.append(
            f"module {module} #(parameter K = 1)"
            f"(input {first}, input {second}, output {result});\n"
            f"assign {result.name} = {value} + K;\nendmodule"
        )
        operands = ", ".join(self.random.choice(self.readable).name for _ in range(2))
        self.lines.append(
            f"wire {word};\n{module} #({self.literal()}) {self.name()}({operands}, {word.name});"
        )
        return word

    def array(self):
        element, counter = self.signal(self.random.choice([1, 4, 8])), self.name()
        size, low = self.random.choice([2, 3, 4, 8]), self.random.choice([0, 0, 1, 5, -2, -8])
        rows = Signal("", size, False, low, self.chance(0.7))
        name = element.name
        fill = (
            f"for ({counter} = {low}; {counter} <= {rows.high}; {counter} = {counter} + 1) "
            f"{name}[{counter}] = {counter} * 37 + "
        )
        self.lines.append(f"reg {element} {rows.bounds()}; integer {counter};")

        def write(operator):
            # Icarus crashes on a part that hangs off a word of an array, so this one stays inside.
            part = element.bounds(self.random.randint(element.low, element.high), element.high)
            word = f"{name}[{self.subscript()}]{part * self.chance(0.3)}"
            return f"{word} {operator} {self.expression(1)};"

        if self.chance(0.2):
            body = self.statement(lambda: write("="), 1)
            self.lines.append(f"always @* begin {fill}{self.inputs[0].name}; {body} end")
        else:
            load = ""
            if low >= 0 and self.chance(0.4):
                words = [f"{self.random.getrandbits(element.width):x}" for _ in range(2)]
                self.files[f"{name}.hex"] = f"@{rows.high:x} {words[0]}\n@{low:x} {words[1]}\n"
                load = f'$readmemh("{name}.hex", {name});'
            self.lines.append(f"initial begin {fill}5; {load} end")
            if self.edge and self.chance(0.8):
                body = self.statement(lambda: write("<="), 1)
                self.lines.append(f"always @({self.edge} clk) {body}")
        subscript = self.subscript()
        read = self.within(subscript, low, rows.high, f"{name}[{subscript}]")
        return self.wire(f"{read} ^ {name}[{self.random.randint(low, rows.high)}]")

    def register(self):
        word = self.signal(self.random.choice([1, None]))
        start = self.literal()
        self.lines.append(
            f"reg {word} = {start};"
            if self.chance(0.5)
            else f"reg {word}; initial {word.name} = {start};"
        )
        self.readable.append(word)
        events, branches = f"{self.edge} clk", ""
        controls = self.controls[: self.random.choice([0] * 5 + [1] * 14 + [2])]
        for control in controls:
            reset = control.name
            # Beside another reset, a derived one would race with it.
            if self.flags and len(controls) == 1 and self.chance(0.5):
                reset = self.name()
                self.lines.append(
                    f"wire {reset} = {control.name} & {self.random.choice(self.flags)};"
                )
            is_low = reset == control.name and self.chance(0.3)
            events += f" or {'negedge' if is_low else 'posedge'} {reset}"
            branches += f"if ({'!' * is_low}{reset}) {word.name} <= {self.literal()}; else "
        body = self.statement(lambda: f"{self.target(word)} <= {self.expression()};")
        self.lines.append(f"always @({events}) {branches}{body}")
        if word.width == 1:
            self.flags.append(word.name)
        return word

    def design(self):
        kinds = [self.wire, self.parameter, self.variable_select, self.block, self.loop]
        kinds += [self.function, self.instance, self.array, self.array]
        kinds += [self.register] * (6 if self.edge else 0)
        for kind in [self.register] * bool(self.edge) + self.random.choices(kinds, k=4):
            word = kind()
            self.readable.append(word)
            self.results.append(Signal(self.name(), word.width, word.signed))
            self.lines.append(f"assign {self.results[-1].name} = {word.name};")
        inputs = self.inputs + self.controls
        self.random.shuffle(inputs)
        ports = [("input", word) for word in inputs] + [("output", word) for word in self.results]
        ports += [("input", Signal("clk", 1))] * bool(self.edge)
        declared = [f"{direction} {word}" for direction, word in ports]
        if self.chance(0.7):
            header = f"module top({', '.join(declared)});"
        else:
            self.random.shuffle(declared)
            header = (
                f"module top({', '.join(word.name for _, word in ports)});\n{'; '.join(declared)};"
            )
        text = "\n".join([*self.modules, header, *self.lines, "endmodule\n"])
        steps = 4 if self.edge else None
        return Design(text, inputs, self.results, self.parameters, self.files, self.edge, steps)


def random_design(seed):
    return Writer(seed).design()
