// The input fields and the network's outputs.

const MOST_BIT_BUTTONS = 8;

/** One port. `first` is its first node in the network; `changed` is null for an output. */
class PortField {
  constructor({ name, type, signed }, first, network, restores, changed) {
    Object.assign(this, { name, type, signed, first, network, restores, changed });
    const bits = type.bits && type.columns <= MOST_BIT_BUTTONS ? type.columns : 0;
    this.bits = upTo(bits).map((column) => this.bitElement(column));
    const letters = type.bits ? Math.min(36, Math.ceil(type.columns / 4) + 2) : 10;
    const field = { "aria-label": name, spellcheck: false, oninput: () => this.read() };
    this.text = changed ? html("input", field) : html("output");
    if (changed) this.text.style.width = `calc(${letters}ch + 22px)`;
    this.text.hidden = type.bits && type.columns === 1 && !(changed && restores);
    this.element = html(
      "div",
      { class: "port", title: `${name} : ${type.text}`, "data-name": name },
      `${shortened(name, 24)} =`,
      this.text,
      html("span", { class: "bits" }, [...this.bits].reverse()),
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

function portFields(holder, ports, first, network, restores, changed) {
  return ports.map((port) => {
    const field = new PortField(port, first, network, restores, changed);
    holder.append(field.element);
    first += port.type.columns;
    return field;
  });
}
