// The network, the circuit and their current values. Nothing here touches the page.

const ROLES = ["logic", "copy", "restoration", "decoy"];

/** Every digit of a number, with no exponent where that is short enough. */
function decimal(number) {
  if (Number.isInteger(number)) return BigInt(number).toString();
  return Number.isInteger(number * 2 ** 40) ? number.toFixed(40).replace(/0+$/, "") : `${number}`;
}

function formatValue(type, columns) {
  if (columns.every((column) => column === null)) return "–";
  if (columns.length === 1) return decimal(columns[0]);
  if (columns.some((column) => column !== null && column !== 0 && column !== 1)) {
    return `[${columns.join(", ")}]`;
  }
  const digits = columns
    .map((column) => column ?? "?")
    .reverse()
    .join("");
  if (columns.includes(null)) return `0b${digits}`;
  const word = BigInt(`0b${digits}`);
  if (type.columns <= 16) return word.toString();
  return `0x${word.toString(16).padStart(Math.ceil(type.columns / 4), "0")}`;
}

/** The columns of a value, or null if the text is not one of the type's. */
function parseValue(type, text, restores, signed) {
  if (signed && /^-(\d+|0x[\da-f]+|0b[01]+)$/i.test(text)) {
    const value = -BigInt(text.slice(1));
    if (BigInt.asIntN(type.columns, value) !== value) return null;
    return parseValue(type, `${BigInt.asUintN(type.columns, value)}`);
  }
  if (type.bits && /^(\d+|0x[\da-f]+|0b[01]+)$/i.test(text)) {
    const digits = [...BigInt(text).toString(2).padStart(type.columns, "0")];
    return digits.length > type.columns ? null : digits.reverse().map(Number);
  }
  const number = text === "" ? NaN : Number(text);
  const nearest = Math.round(number / type.step) * type.step;
  const near = Math.abs(number - nearest) <= (restores ? type.step / 4 : 0);
  return type.columns === 1 && near && nearest >= type.low && nearest <= type.high
    ? [number]
    : null;
}

const columnName = (name, type, column) => (type.columns === 1 ? name : `${name}[${column}]`);

function rowSum(rows, row, valueOf) {
  let total = rows.bias[row];
  for (let entry = rows.start[row]; entry < rows.start[row + 1]; entry++) {
    total += rows.weight[entry] * valueOf(rows.source[entry]);
  }
  return total;
}

/** A row as {bias, terms: Map from source to weight}. */
function rowForm(rows, row) {
  const terms = new Map();
  for (let entry = rows.start[row]; entry < rows.start[row + 1]; entry++) {
    terms.set(rows.source[entry], (terms.get(rows.source[entry]) ?? 0) + rows.weight[entry]);
  }
  return { bias: rows.bias[row], terms };
}

/** What both panes draw: nodes that each read earlier ones, with the outputs last. */
class Graph {
  arrange(firstLevelOf) {
    this.level = new Int32Array(this.size);
    this.depth = 0;
    for (let node = 0; node < this.firstOutput; node++) {
      const above = this.sources(node).map((source) => this.level[source] + 1);
      this.level[node] = Math.max(firstLevelOf(node), largest(above));
      this.depth = Math.max(this.depth, this.level[node]);
    }
    this.level.fill(this.depth + 1, this.firstOutput);
    this.levels = groupedBy(this.size, this.depth + 2, (node) => this.level[node]);
  }

  readers(node) {
    if (!this.readerLists) {
      this.readerLists = upTo(this.size).map(() => []);
      for (let reader = 0; reader < this.size; reader++) {
        for (const source of this.sources(reader)) this.readerLists[source].push(reader);
      }
    }
    return this.readerLists[node];
  }
}

class NetworkGraph extends Graph {
  constructor(data) {
    super();
    const names = (ports) =>
      ports.flatMap(({ name, type }) => upTo(type.columns).map((at) => columnName(name, type, at)));
    this.rows = data.rows;
    this.roles = data.roles;
    this.inputNames = names(data.inputs);
    this.outputNames = names(data.outputs);
    this.inputs = this.inputNames.length;
    this.neurons = data.roles.length;
    this.firstOutput = this.inputs + this.neurons;
    this.size = this.firstOutput + this.outputNames.length;
    this.values = new Float64Array(this.size);
    this.arrange((node) => (node < this.inputs ? 0 : 1));
  }

  isNeuron(node) {
    return node >= this.inputs && node < this.firstOutput;
  }

  /** Whether it is an input column, or a neuron that restores or isolates one. */
  isPort(node) {
    const gate = this.role(node) === "copy" ? -1 : (this.circuit?.gateOf(node) ?? -1);
    return node < this.inputs || (gate >= 0 && this.circuit.isPort(gate));
  }

  sources(node) {
    const row = node - this.inputs;
    return row < 0 ? [] : this.rows.source.slice(this.rows.start[row], this.rows.start[row + 1]);
  }

  form(node) {
    return rowForm(this.rows, node - this.inputs);
  }

  name(node) {
    if (this.isNeuron(node)) return `n${node - this.inputs}`;
    return node < this.inputs ? this.inputNames[node] : this.outputNames[node - this.firstOutput];
  }

  role(node) {
    return this.isNeuron(node) ? ROLES[this.roles[node - this.inputs]] : "";
  }

  /** What a neuron is for, in a word: its gate's name, or its role. */
  ownerName(node) {
    const gate = this.role(node) === "logic" ? (this.circuit?.gateOf(node) ?? -1) : -1;
    if (gate >= 0) return this.circuit.localName(gate);
    return { restoration: "restoring", decoy: "decoy" }[this.role(node)] ?? "";
  }

  levelName(level) {
    return level === 0 ? "inputs" : level > this.depth ? "outputs" : `layer ${level}`;
  }

  isOn(node) {
    return this.values[node] !== 0;
  }

  valueText(node) {
    return decimal(this.values[node]);
  }

  evaluate() {
    const valueOf = (source) => this.values[source];
    for (let node = this.inputs; node < this.size; node++) {
      const total = rowSum(this.rows, node - this.inputs, valueOf);
      this.values[node] = node < this.firstOutput ? Math.max(0, total) : total;
    }
  }
}

/** The wires have no values of their own: each is read from the network, through shared sums. */
class CircuitGraph extends Graph {
  constructor(data, network) {
    super();
    this.data = data.circuit;
    this.ports = data.outputs;
    this.network = network;
    network.circuit = this;
    this.firstOutput = this.data.labels.length;
    this.size = this.firstOutput + this.ports.length;
    this.sumValues = new Float64Array(this.data.sums.bias.length);
    this.firstColumn = [0];
    for (let gate = 0; gate < this.firstOutput; gate++) {
      this.firstColumn.push(this.firstColumn[gate] + this.type(gate).columns);
    }
    this.neuronLists = groupedBy(network.firstOutput, this.firstOutput, (node) =>
      this.gateOf(node),
    );
    this.arrange(() => 0);
  }

  shared(table, node) {
    return table.distinct[table.chosen[this.gateAt(node)]];
  }

  /** An output stands for the gate that drives it. */
  gateAt(node) {
    return node < this.firstOutput ? node : this.data.outputs[node - this.firstOutput];
  }

  /** The gate that a neuron was made for, or -1. */
  gateOf(networkNode) {
    return this.data.neuronGates[networkNode - this.network.inputs] ?? -1;
  }

  neuronsOf(node) {
    return this.neuronLists[this.gateAt(node)];
  }

  type(node) {
    return this.shared(this.data.types, node);
  }

  scope(node) {
    return this.shared(this.data.scopes, node);
  }

  kind(node) {
    return this.shared(this.data.kinds, node);
  }

  isPort(node) {
    return node < this.firstOutput && ["input", "state"].includes(this.kind(node).name);
  }

  /** How far a wire's value lies from 0, as a share of the most that its type allows. */
  strength(node) {
    const { low, high, columns } = this.type(node);
    const values = this.columns(node).map((value) => Math.abs(this.read(value)));
    const size = values.reduce((sum, value) => (sum + value) / 2, 0) / (1 - 2 ** -columns);
    return Math.min(1, size / Math.max(-low, high));
  }

  sources(node) {
    const { operands, operandStart } = this.data;
    if (node >= this.firstOutput) return [this.gateAt(node)];
    return operands.slice(operandStart[node], operandStart[node + 1]);
  }

  name(node) {
    return this.data.labels[node] ?? this.ports[node - this.firstOutput].name;
  }

  /** The name without its scope. */
  localName(node) {
    const scope = node < this.firstOutput ? this.scope(node) : "";
    const name = this.name(node);
    return scope && name.startsWith(`${scope}/`) ? name.slice(scope.length + 1) : name;
  }

  role() {
    return "";
  }

  levelName(level) {
    return level === 0 ? "inputs" : level > this.depth ? "outputs" : `level ${level}`;
  }

  /** For each column a network value, a sum that follows those in number, or -1 if removed. */
  columns(node) {
    const gate = this.gateAt(node);
    return this.data.columns.slice(this.firstColumn[gate], this.firstColumn[gate + 1]);
  }

  read(value) {
    if (value < 0) return null;
    const sum = value - this.network.firstOutput;
    return sum < 0 ? this.network.values[value] : this.sumValues[sum];
  }

  isRemoved(node) {
    return this.columns(node).every((value) => value < 0);
  }

  /** The nearest gates downstream whose wires are left. */
  survivingReaders(node) {
    const reached = new Set(this.readers(node));
    for (const reader of reached) {
      if (this.isRemoved(reader)) this.readers(reader).forEach((next) => reached.add(next));
    }
    return [...reached].filter((reader) => !this.isRemoved(reader));
  }

  isOn(node) {
    return this.columns(node).some((value) => this.read(value));
  }

  valueText(node) {
    return formatValue(
      this.type(node),
      this.columns(node).map((value) => this.read(value)),
    );
  }

  /** A column over inputs and neurons alone. Sums are expanded from the last, so each once. */
  readout(value) {
    const first = this.network.firstOutput;
    const form = { bias: 0, terms: new Map([[value, 1]]) };
    const waiting = new Set(value >= first ? [value] : []);
    while (waiting.size > 0) {
      const sum = largest([...waiting]);
      const scale = form.terms.get(sum);
      const row = rowForm(this.data.sums, sum - first);
      waiting.delete(sum);
      form.terms.delete(sum);
      form.bias += scale * row.bias;
      for (const [source, weight] of row.terms) {
        form.terms.set(source, (form.terms.get(source) ?? 0) + scale * weight);
        if (source >= first) waiting.add(source);
      }
    }
    const terms = [...form.terms].filter(([, weight]) => weight !== 0);
    return { bias: form.bias, terms: new Map(terms.sort(([a], [b]) => a - b)) };
  }

  evaluate() {
    const valueOf = (source) => this.read(source);
    for (let sum = 0; sum < this.sumValues.length; sum++) {
      this.sumValues[sum] = rowSum(this.data.sums, sum, valueOf);
    }
  }
}
