// Draws some or all of a graph's nodes in detail, as SVG.

const NODE_HEIGHT = 30;
const RADIUS = 12;
const LETTER = 6.7;
const MARGIN = 62;
const SMALLEST_SCALE = 0.72;

/** How a node looks: {width, box, parts, show(valueText)}. `box` is null for a circle. */
function neuronShape(graph, node) {
  const value = svg("text", { y: 4, class: "inside" });
  const owner = shortened(graph.ownerName(node), 9);
  const isFor = owner && graph.role(node) !== "decoy";
  // Copies are many and dull, so their colour has to do for a label.
  const name = graph.role(node) === "copy" ? "" : graph.name(node) + (isFor ? " for" : "");
  const beside = (y, style, text) =>
    svg("text", { x: RADIUS + 5, y, class: `detail start beside ${style}` }, text);
  return {
    width: 2 * RADIUS + 14 + 6.2 * Math.max(name.length, [...owner].length),
    box: null,
    parts: [value, beside(owner ? -1 : 4, "", name), beside(9, "owner", owner)],
    show(text) {
      value.textContent = shortened(text, 4);
      value.style.fontSize = text.length > 3 ? "8.5px" : "";
    },
  };
}

function boxShape(name, kind, valueLetters) {
  const title = shortened(name, 12);
  const letters = Math.max([...title].length, (kind ? kind.length + 1 : 0) + valueLetters - 1, 3);
  const box = letters * LETTER + 12;
  const value = svg("tspan", { class: "value" });
  return {
    width: box + 9,
    box,
    parts: [
      svg("text", { y: -2, class: "name" }, title),
      svg("text", { y: 10, class: "detail" }, kind ? `${kind} ` : "", value),
    ],
    show: (text) => (value.textContent = shortened(text, valueLetters)),
  };
}

function shapeOf(graph, node) {
  if (graph instanceof NetworkGraph) {
    return graph.isNeuron(node) ? neuronShape(graph, node) : boxShape(graph.name(node), "", 6);
  }
  const type = graph.type(node);
  const letters = type.bits ? Math.min(10, Math.ceil(type.columns / 3)) + 1 : 7;
  const kind = node < graph.firstOutput ? graph.kind(node).name : "output";
  return boxShape(graph.localName(node), `${kind}:`, letters);
}

function outline(shape, grown, name) {
  if (shape.box === null) return svg("circle", { r: RADIUS + grown, class: name });
  const [width, height] = [shape.box + 2 * grown, NODE_HEIGHT + 2 * grown];
  return svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 6 + grown, class: name });
}

class DetailDrawing {
  constructor(holder, graph, nodes, select) {
    this.holder = holder;
    this.graph = graph;
    this.shapes = new Map(nodes.map((node) => [node, shapeOf(graph, node)]));
    const margin = graph instanceof NetworkGraph ? MARGIN : 0;
    const widthOf = (node) => this.shapes.get(node).width;
    const { chains, levels, width } = layOut(
      graph,
      nodes,
      widthOf,
      holder.clientWidth - margin - 16,
    );
    const full = width + margin + 8;
    const scale = Math.max(
      SMALLEST_SCALE,
      Math.min(
        1.1,
        (holder.clientWidth - 16) / full,
        (holder.clientHeight - 4) / (46 * levels.length),
      ),
    );
    this.chains = chains;
    this.pitch = Math.max(46, Math.min(96, (holder.clientHeight - 4) / scale / levels.length));
    const height = this.pitch * levels.length;

    this.marked = svg("g", { class: "marked" });
    this.elements = new Map(nodes.map((node) => [node, this.nodeElement(node, select)]));
    this.root = svg(
      "svg",
      {
        viewBox: `${-margin - 4} 0 ${full} ${height}`,
        width: full * scale,
        height: height * scale,
      },
      margin ? levels.map((level, rank) => this.levelRule(level, rank, width)) : [],
      svg(
        "g",
        { class: "edges" },
        nodes.map((node) => this.quietEdges(node)),
      ),
      this.marked,
      [...this.elements.values()],
    );
    holder.replaceChildren(this.root);
  }

  y(rank) {
    return (rank + 0.5) * this.pitch;
  }

  levelRule(level, rank, width) {
    const y = this.y(rank);
    return [
      svg("line", { x1: 0, x2: width, y1: y, y2: y, class: "rule" }),
      svg("text", { x: -MARGIN, y: y + 4, class: "axis start" }, this.graph.levelName(level)),
    ];
  }

  /** A neuron stands at the left of its slot, with its name beside it. */
  x(slot) {
    return slot.x + (slot.shift ?? 0);
  }

  nodeElement(node, select) {
    const shape = this.shapes.get(node);
    const slot = this.chains.get(node)[0];
    if (shape.box === null) slot.shift = RADIUS + 6 - shape.width / 2;
    const attributes = {
      transform: `translate(${this.x(slot)} ${this.y(slot.rank)})`,
      tabindex: 0,
      role: "button",
      "data-name": this.graph.name(node),
      onclick: () => select(node),
      onkeydown: (event) => event.key === "Enter" && select(node),
    };
    return svg(
      "g",
      attributes,
      svg("title"),
      outline(shape, 2.5, "halo"),
      outline(shape, 0, "body"),
      shape.parts,
    );
  }

  /** Upright while it passes a row, and curved between rows. */
  path(slots, sign) {
    const reach = NODE_HEIGHT / 2 - 3;
    let d = `M${this.x(slots[0])} ${this.y(slots[0].rank)}`;
    for (let at = 1; at < slots.length; at++) {
      const [from, to] = [slots[at - 1], slots[at]];
      const [top, bottom] = [this.y(from.rank) + reach, this.y(to.rank) - reach];
      const middle = (top + bottom) / 2;
      d += `V${top}C${this.x(from)} ${middle} ${this.x(to)} ${middle} ${this.x(to)} ${bottom}`;
      d += `V${this.y(to.rank)}`;
    }
    return svg("path", { d, class: `edge ${sign}` });
  }

  /** The slots from each drawn source down to the node, and the sign of its weight. */
  routes(node) {
    const end = this.chains.get(node)[0];
    const sources = [...new Set(this.graph.sources(node))].filter((from) => this.chains.has(from));
    const weights = sources.length > 0 && this.graph.form?.(node).terms;
    return sources.map((source) => ({
      slots: [...this.chains.get(source).filter((slot) => slot.rank < end.rank), end],
      sign: !weights ? "" : weights.get(source) < 0 ? "negative" : "positive",
    }));
  }

  quietEdges(node) {
    return [
      this.path(this.chains.get(node), ""),
      this.routes(node).map(({ slots, sign }) => this.path(slots.slice(-2), sign)),
    ];
  }

  update({ lit, read }) {
    for (const [node, element] of this.elements) {
      const text = this.graph.valueText(node);
      const states = [
        this.graph.role(node),
        this.graph.isOn(node) && "on",
        this.graph.isRemoved?.(node) && "removed",
        lit.has(node) ? "lit" : read.has(node) && "read",
      ];
      element.setAttribute("class", ["node", ...states.filter(Boolean)].join(" "));
      element.firstChild.textContent = `${this.graph.name(node)} = ${text}`;
      this.shapes.get(node).show(text);
    }
    const drawn = [...lit].filter((node) => this.chains.has(node));
    const routes = drawn.flatMap((node) => this.routes(node));
    this.marked.replaceChildren(...routes.map(({ slots, sign }) => this.path(slots, sign)));
    this.root.classList.toggle("focused", drawn.length > 0);
  }

  /** Scrolls all the nodes into view, or the first if they lie too far apart. */
  reveal(nodes) {
    const boxes = nodes.flatMap((node) => this.elements.get(node)?.getBoundingClientRect() ?? []);
    const frame = this.holder.getBoundingClientRect();
    if (boxes.length === 0) return;
    const shift = (low, high) => {
      let from = Math.min(...boxes.map((box) => box[low]));
      let to = Math.max(...boxes.map((box) => box[high]));
      if (to - from > frame[high] - frame[low]) [from, to] = [boxes[0][low], boxes[0][high]];
      const isInside = from >= frame[low] && to <= frame[high];
      return isInside ? 0 : (from + to - frame[low] - frame[high]) / 2;
    };
    this.holder.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }
}
