// Spells out the selected gate or neuron, with its formulas and their current values.

const MOST_TERMS = 40;
const MOST_WORKED_TERMS = 10;
const MOST_LINES = 32;
const ROLE_NOTES = {
  logic: "does part of a gate's work",
  copy: "carries a value to a later layer",
  restoration: "removes noise from an input",
  decoy: "is a decoy, whose effect another cancels",
};

class Inspector {
  constructor(section, circuit, network, select) {
    Object.assign(this, { section, circuit, network, select });
  }

  show(selection) {
    const { graph, node, scope } = selection ?? {};
    let parts = [byId("guide").content.cloneNode(true)];
    if (scope) parts = this.scopeParts(scope.name, scope.gates);
    else if (graph) parts = graph === this.network ? this.valueParts(node) : this.gateParts(node);
    this.section.replaceChildren(...parts.flat(Infinity));
  }

  link(graph, node) {
    const attributes = {
      type: "button",
      class: graph.isOn(node) ? "link on" : "link",
      title: `${graph.name(node)} = ${graph.valueText(node)}`,
      onclick: () => this.select(graph, node),
    };
    return html("button", attributes, shortened(graph.name(node), 40));
  }

  /** At most `most` items, and then how many more there are. */
  some(items, most, noun, show) {
    const rest = items.length - most;
    const more = html("span", { class: "note" }, ` … ${counted(rest, `more ${noun}`)} `);
    return [items.slice(0, most).map(show), rest > 0 ? more : []];
  }

  links(graph, nodes) {
    return this.some(nodes, MOST_TERMS, "node", (node) => [" ", this.link(graph, node)]);
  }

  /** `spell` gives what stands for a source: its name or its value. */
  sum({ bias, terms }, spell) {
    const sign = (number, first) => (number < 0 ? (first ? "−" : " − ") : first ? "" : " + ");
    const parts = this.some([...terms], MOST_TERMS, "term", ([source, weight], at) => [
      sign(weight, at === 0),
      Math.abs(weight) === 1 ? "" : `${decimal(Math.abs(weight))}·`,
      spell(source),
    ]);
    const hidden = bias === 0 && terms.size > 0;
    return [parts, hidden ? "" : sign(bias, terms.size === 0) + decimal(Math.abs(bias))];
  }

  /** A short sum is shown twice: with names, and then with their current values. */
  formula(left, form, rectified, value) {
    const { network } = this;
    const side = (spell) => [
      " = ",
      rectified ? ["relu(", this.sum(form, spell), ")"] : this.sum(form, spell),
    ];
    const number = (source) =>
      network.values[source] < 0 ? `(${network.valueText(source)})` : network.valueText(source);
    const plain = !rectified && form.terms.size === 1 && form.bias === 0;
    const worked = form.terms.size > 0 && form.terms.size <= MOST_WORKED_TERMS && !plain;
    return html(
      "div",
      { class: "formula" },
      left,
      side((source) => this.link(network, source)),
      html("span", { class: "note" }, worked ? side(number) : []),
      " ",
      html("b", {}, `= ${value}`),
    );
  }

  rowFormula(node) {
    const { network } = this;
    const left = this.link(network, node);
    return this.formula(left, network.form(node), network.isNeuron(node), network.valueText(node));
  }

  heading(code, note) {
    const close = { type: "button", class: "close", title: "Clear the selection (Esc)" };
    return [
      html("button", { ...close, onclick: () => this.select() }, "×"),
      html("h2", {}, html("code", {}, code), html("span", { class: "note" }, note)),
    ];
  }

  readoutFormulas(gate) {
    const { circuit } = this;
    return this.some(circuit.columns(gate), MOST_LINES, "bit", (value, column) => {
      const name = columnName(circuit.name(gate), circuit.type(gate), column);
      if (value < 0) return html("div", { class: "formula note" }, `${name} was optimised away`);
      return this.formula(name, circuit.readout(value), false, decimal(circuit.read(value)));
    });
  }

  readoutParts(gate) {
    const title = "Its wire is read from the network as a weighted sum:";
    return [html("h3", {}, title), this.readoutFormulas(gate)];
  }

  survivorParts(gate) {
    const survivors = this.circuit.survivingReaders(gate);
    if (survivors.length === 0) return html("h3", {}, "No output depends on it.");
    return [
      html("h3", {}, "The nearest wires that depend on it, and are still in the network:"),
      html("div", { class: "formula" }, this.links(this.circuit, survivors)),
    ];
  }

  gateParts(node) {
    const { circuit } = this;
    const gate = circuit.gateAt(node);
    const kind = circuit.kind(gate);
    const neurons = circuit.neuronsOf(gate);
    const removed = circuit.isRemoved(gate);
    const definition = [
      circuit.name(gate),
      " = ",
      kind.name,
      this.links(circuit, circuit.sources(gate)),
      kind.parameters,
    ];
    const value = removed ? "" : `now ${circuit.valueText(gate)} · `;
    let about = `This gate is computed by ${counted(neurons.length, "neuron")}:`;
    if (kind.name === "input" && neurons.length === 0) about = "This is an input.";
    else if (kind.name === "state" && neurons.length === 0) about = "This is a register.";
    else if (neurons.length === 0 && removed) about = "Optimisation merged this gate into others.";
    else if (neurons.length === 0) about = "This gate needs no neuron of its own.";
    return [
      this.heading(definition, `${value}${circuit.type(gate).text} · ${kind.meaning}`),
      html("h3", {}, about),
      this.some(neurons, MOST_LINES, "neuron", (neuron) => this.rowFormula(neuron)),
      removed ? this.survivorParts(gate) : this.readoutParts(gate),
    ];
  }

  valueParts(node) {
    const { circuit, network } = this;
    const gate = circuit?.gateOf(node) ?? -1;
    const readers = network.readers(node);
    const place = network.levelName(network.level[node]);
    const note = network.isNeuron(node)
      ? `This neuron, in ${place}, ${ROLE_NOTES[network.role(node)]}.`
      : `One of the network's ${place}, now ${network.valueText(node)}.`;
    const line = (title, links) => [
      html("h3", {}, title),
      html("div", { class: "formula" }, links),
    ];
    return [
      this.heading(network.name(node), note),
      node < network.inputs ? [] : this.rowFormula(node),
      gate < 0
        ? []
        : line("It belongs to the gate:", [this.link(circuit, gate), " ", circuit.kind(gate).name]),
      readers.length === 0 ? [] : line("It is read by:", this.links(network, readers)),
    ];
  }

  scopeParts(scope, gates) {
    const neurons = gates.flatMap((gate) => this.circuit.neuronsOf(gate)).length;
    return [
      this.heading(
        scope,
        `A scope of ${counted(gates.length, "gate")} and ${counted(neurons, "neuron")}.`,
      ),
      html("div", { class: "formula" }, this.links(this.circuit, gates)),
    ];
  }
}
