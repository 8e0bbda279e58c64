// The input fields and the network's outputs.

const MOST_BIT_BUTTONS = 8;
const MOST_ROOMY_PORTS = 8;
const MOST_LABELLED_BITS = 48;

/** How many letters the longest value of a type takes. */
function lettersFor(type, signed, restores) {
  if (type.bits && type.columns > 16) return Math.min(36, Math.ceil(type.columns / 4) + 2);
  const sizes = type.bits
    ? [2 ** type.columns - 1, signed ? -(2 ** (type.columns - 1)) : 0]
    : [type.low, type.high, type.low + type.step, type.high - type.step];
  return Math.min(20, largest(sizes.map((size) => decimal(size).length)) + (restores ? 3 : 0));
}

/** One port. `first` is its first node in the network; `changed` is null for an output. */
class PortField {
  constructor({ name, type, signed }, first, network, restores, changed) {
    Object.assign(this, { name, type, signed, first, network, restores, changed });
    const field = { "aria-label": name, spellcheck: false, oninput: () => this.read() };
    this.text = changed ? html("input", field) : html("output");
    this.text.style.setProperty("--letters", lettersFor(type, signed, restores));
    this.isBit = type.bits && type.columns === 1;
    this.text.hidden = this.isBit && !(changed && restores);
  }

  /** Makes the port's element. Only a roomy one shows the bits of a word. */
  build(isLabelled, isRoomy) {
    const { name, type } = this;
    const hasBits = isRoomy ? type.bits && type.columns <= MOST_BIT_BUTTONS : this.text.hidden;
    this.bits = upTo(hasBits ? type.columns : 0).map((column) => this.bitElement(column));
    const title = `${name} : ${type.text}`;
    return html(
      "div",
      { class: isRoomy ? "port roomy" : "port", title, "data-name": name },
      isLabelled ? html("span", {}, `${shortened(name, 24)} =`) : [],
      this.text,
      hasBits ? html("span", { class: "bits" }, [...this.bits].reverse()) : [],
    );
  }

  bitElement(column) {
    if (!this.changed) return html("span", { class: "bit" });
    const flip = () => {
      const { values } = this.network;
      values[this.first + column] = 1 - Math.round(values[this.first + column]);
      this.changed();
    };
    const label = columnName(this.name, this.type, column);
    return html("button", { type: "button", class: "bit", "aria-label": label, onclick: flip });
  }

  read() {
    const { type } = this;
    const columns = parseValue(type, this.text.value.trim(), this.restores, this.signed);
    if (columns) {
      columns.forEach((column, at) => (this.network.values[this.first + at] = column));
      this.changed(this);
      return;
    }
    const holds = type.bits
      ? `a whole number of ${counted(type.columns, "bit")}, in decimal or after 0x or 0b`
      : `a multiple of ${decimal(type.step)} from ${decimal(type.low)} to ${decimal(type.high)}`;
    this.text.classList.add("bad");
    byId("complaint").textContent = `${this.name} must be ${holds}. Its last value still stands.`;
    byId("complaint").hidden = false;
  }

  /** `random` gives numbers from 0 up to 1. */
  choose(random) {
    const { low, high, step, columns } = this.type;
    for (let column = 0; column < columns; column++) {
      const steps = Math.floor(random() * ((high - low) / step + 1));
      this.network.values[this.first + column] = Math.min(high, low + steps * step);
    }
  }

  update(beingTyped) {
    const columns = [...this.network.values.subarray(this.first, this.first + this.type.columns)];
    if (!beingTyped) this.text.value = formatValue(this.type, columns);
    this.text.classList.remove("bad");
    this.bits.forEach((bit, column) => {
      bit.textContent = shortened(
        decimal(this.changed ? Math.round(columns[column]) : columns[column]),
        2,
      );
      bit.classList.toggle("on", columns[column] > 0.5);
    });
  }
}

function portFields(ports, first, network, restores, changed) {
  return ports.map((port) => {
    first += port.type.columns;
    return new PortField(port, first - port.type.columns, network, restores, changed);
  });
}

/** `grid_1_2`, `grid[1][2]`, `x@3` and `i3` as {base, indices}, or null for another name. */
function splitIndices(name) {
  const [, stem, next] = /^(.*?)(\.next)?$/s.exec(name);
  const tail = /(?:_\d+)+$|(?:\[\d+\])+$|@\d+$|(?<=\D)\d+$/.exec(stem.slice(-64))?.[0];
  if (!tail || tail === stem) return null;
  const base = stem.slice(0, -tail.length) + (next ?? "");
  return { base, indices: tail.match(/\d+/g).map(Number), isMarked: !/^\d/.test(tail) };
}

/** The shape of these items and their fields in row-major order, or null unless they fill one. */
function asArray(items) {
  const [{ indices, isMarked, field }] = items;
  const isAlike = (item) =>
    item.indices.length === indices.length && item.field.type.text === field.type.text;
  if (items.length < (isMarked ? 2 : 4) || !items.every(isAlike)) return null;
  const shape = indices.map((_, axis) => largest(items.map((item) => item.indices[axis])) + 1);
  const place = (item) => item.indices.reduce((at, index, axis) => at * shape[axis] + index, 0);
  const sorted = [...items].sort((a, b) => place(a) - place(b));
  const size = shape.reduce((product, side) => product * side, 1);
  const isFull = size === items.length && sorted.every((item, at) => place(item) === at);
  return isFull ? { shape, fields: sorted.map((item) => item.field) } : null;
}

function arrayElement(base, { shape, fields }) {
  const cells = fields.map((field) => field.build(false, false));
  const bounds = shape.map((side) => `[0…${side - 1}]`);
  const rows = runsOf(cells, cells.length / shape.at(-1));
  return html(
    "div",
    { class: "array", "data-name": base },
    html("span", {}, `${shortened(base, 24)}${bounds.join("")} =`),
    html(
      "div",
      { class: "rows" },
      rows.map((row) => html("div", { class: "row" }, row)),
    ),
  );
}

/** Shows the fields in order, with those that make up an array together. */
function placeFields(holder, fields) {
  const families = new Map();
  for (const field of fields) {
    const item = splitIndices(field.name);
    if (item && !families.has(item.base)) families.set(item.base, []);
    if (item) families.get(item.base).push({ ...item, field });
  }
  const elements = new Map();
  for (const [base, items] of families) {
    const array = asArray(items);
    if (!array) continue;
    for (const field of array.fields) elements.set(field, []);
    elements.set(array.fields[0], arrayElement(base, array));
  }
  const loose = fields.filter((field) => !elements.has(field));
  const isRoomy = loose.length <= MOST_ROOMY_PORTS;
  const isCrowded = loose.length > MOST_LABELLED_BITS;
  for (const field of loose) elements.set(field, field.build(!(isCrowded && field.isBit), isRoomy));
  holder.classList.toggle("crowded", isCrowded && loose.every((field) => field.isBit));
  for (const element of fields.flatMap((field) => elements.get(field))) holder.append(element);
}
