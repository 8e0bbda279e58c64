// Draws many nodes as a map: a labelled tile for each group, in reading order, and a cell for each
// node. Cells are as large as the pane allows.

const TILE = { label: 17, padding: 4, gap: 6, letter: 6.7, longestLabel: 150 };
const CELL = { largest: 30, withText: 19, shaped: 7, smallest: 0.02 };

const tileWidth = (tile, cell) => Math.max(tile.columns * cell, tile.least) + 2 * TILE.padding;
const tileHeight = (rows, cell) => rows * cell + TILE.label + TILE.padding;

/** Puts tiles of `rows` cells' height on shelves. One that is too wide for that is made taller. */
function shelve(groups, cell, rows, width) {
  const mostColumns = Math.max(1, Math.floor((width - 2 * TILE.padding) / cell));
  const shelves = [];
  for (const group of groups) {
    const columns = Math.min(mostColumns, Math.ceil(group.nodes.length / rows));
    const least = Math.min(TILE.longestLabel, TILE.letter * [...group.label].length + 2);
    const tile = { ...group, columns, least };
    if (!(shelves.at(-1)?.width + tileWidth(tile, cell) <= width)) {
      shelves.push({ tiles: [], width: 0, rows: 0 });
    }
    const shelf = shelves.at(-1);
    shelf.tiles.push(tile);
    shelf.width += tileWidth(tile, cell) + TILE.gap;
    const room = Math.floor((tileWidth(tile, cell) - 2 * TILE.padding) / cell + 1e-9);
    shelf.rows = Math.max(shelf.rows, Math.ceil(group.nodes.length / room));
  }
  const height = total(shelves.map((shelf) => tileHeight(shelf.rows, cell) + TILE.gap)) - TILE.gap;
  return { shelves, cell, height };
}

/** The shelves with the largest cells that fit. */
function fittingShelves(groups, width, height) {
  for (let cell = CELL.largest; ; cell = cell > 4 ? cell - 1 : 0.9 * cell) {
    const heights = new Set(upTo(40).map((at) => Math.ceil(((at + 1) * height) / 40 / cell)));
    const tried = [...heights].map((rows) => shelve(groups, cell, rows, width));
    const [lowest] = tried.sort((a, b) => a.height - b.height);
    if (lowest.height <= height || cell < CELL.smallest) return lowest;
  }
}

/** Gives each tile its x, y, width and height, widened so that the shelves fill the pane. */
function placeTiles({ shelves, cell, height }, width, room) {
  const extra = Math.max(0, Math.min(12, (room - height) / shelves.length));
  let y = 0;
  for (const shelf of shelves) {
    const gaps = shelf.tiles.length * TILE.gap;
    const stretch = Math.min(1.6, (width - gaps + TILE.gap) / (shelf.width - gaps));
    let x = 0;
    for (const tile of shelf.tiles) {
      const size = { width: stretch * tileWidth(tile, cell), height: tileHeight(shelf.rows, cell) };
      const fitting = Math.floor((size.width - 2 * TILE.padding) / cell + 1e-9);
      Object.assign(tile, { x, y, ...size, columns: Math.max(1, fitting) });
      x += tile.width + TILE.gap;
    }
    y += tileHeight(shelf.rows, cell) + TILE.gap + extra;
  }
  return shelves.flatMap((shelf) => shelf.tiles);
}

class OverviewDrawing {
  constructor(holder, graph, groups, { select, open, point }) {
    this.graph = graph;
    this.width = holder.clientWidth;
    this.height = holder.clientHeight;
    const shelves = fittingShelves(groups, this.width, this.height);
    this.cell = shelves.cell;
    this.tiles = placeTiles(shelves, this.width, this.height);
    this.canvas = html("canvas", {
      width: this.width * devicePixelRatio,
      height: this.height * devicePixelRatio,
      "data-cell": this.cell,
      onclick: (event) => select(this.nodeAt(event)),
      onmousemove: (event) => point(this.nodeAt(event)),
      onmouseleave: () => point(undefined),
    });
    holder.replaceChildren(this.canvas, ...this.tiles.map((tile) => this.label(tile, open)));
  }

  label({ label, scope, x, y, width }, open) {
    const style = `left:${x + TILE.padding}px;top:${y}px;max-width:${width - 2 * TILE.padding}px`;
    if (!scope) return html("span", { class: "group", style }, label);
    const title = `Open ${scope.name}`;
    const attributes = { type: "button", class: "group", style, title, onclick: () => open(scope) };
    return html("button", attributes, label);
  }

  /** The nearest node in the nearest tile. */
  nodeAt(event) {
    const frame = this.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
    const apart = (place, start, size) => Math.max(0, start - place, place - start - size);
    const distance = (tile) => apart(x, tile.x, tile.width) + apart(y, tile.y, tile.height);
    const tile = this.tiles.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const within = (place, count) => Math.max(0, Math.min(count - 1, Math.floor(place)));
    const column = within((x - tile.x - TILE.padding) / this.cell, tile.columns);
    const rows = Math.ceil(tile.nodes.length / tile.columns);
    const row = within((y - tile.y - TILE.label) / this.cell, rows);
    return tile.nodes[Math.min(row * tile.columns + column, tile.nodes.length - 1)];
  }

  /** Visits each node with its cell's centre. */
  eachCell(visit) {
    for (const { nodes, columns, x, y } of this.tiles) {
      nodes.forEach((node, at) => {
        const [across, down] = [(at % columns) + 0.5, Math.floor(at / columns) + 0.5];
        visit(node, x + TILE.padding + across * this.cell, y + TILE.label + down * this.cell);
      });
    }
  }

  /** Neurons are round, and all else is square, as in a close-up. */
  trace(pen, node, x, y, size) {
    pen.beginPath();
    if (this.graph.isNeuron?.(node)) pen.arc(x, y, size / 2, 0, 2 * Math.PI);
    else pen.roundRect(x - size / 2, y - size / 2, size, size, size / 6);
  }

  drawDot(pen, inks, node, x, y) {
    const { graph, cell } = this;
    const size = cell >= 3 ? cell - 0.7 : Math.max(cell, 0.6);
    pen.fillStyle = inks[graph.isOn(node) ? graph.role(node) || "logic" : "line"];
    pen.fillRect(x - size / 2, y - size / 2, size, size);
  }

  drawCell(pen, inks, node, x, y) {
    const { graph, cell } = this;
    const [isOn, isRemoved] = [graph.isOn(node), graph.isRemoved?.(node)];
    const text = cell >= CELL.withText && !isRemoved ? graph.valueText(node) : "";
    const hasText = text && pen.measureText(text).width <= cell - 2;
    this.trace(pen, node, x, y, cell - (isOn ? 1.5 : 2.5));
    pen.fillStyle = isOn ? inks[graph.role(node) || "logic"] : "white";
    pen.globalAlpha = isOn && !hasText ? 0.3 + 0.7 * (graph.strength?.(node) ?? 1) : 1;
    if (!isRemoved) pen.fill();
    pen.globalAlpha = 1;
    pen.setLineDash(isRemoved ? [2, 2] : []);
    if (!isOn) pen.stroke();
    pen.fillStyle = isOn ? "white" : inks.quiet;
    if (hasText) pen.fillText(text, x, y + 1);
  }

  update({ lit, read }) {
    const { cell } = this;
    const pen = this.canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    const names = ["line", "wire", "lit", "quiet", "paper", ...ROLES];
    const inks = Object.fromEntries(names.map((name) => [name, colour(name)]));
    pen.fillStyle = inks.paper;
    for (const { x, y, width, height } of this.tiles) {
      pen.beginPath();
      pen.roundRect(x, y, width, height, 5);
      pen.fill();
    }

    pen.font = `${Math.min(12, cell / 2)}px ${colour("mono")}`;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { strokeStyle: inks.wire, lineWidth: 1 });
    const draw = cell >= CELL.shaped ? this.drawCell : this.drawDot;
    this.eachCell((node, x, y) => draw.call(this, pen, inks, node, x, y));

    const isCrowd = lit.size > 50;
    Object.assign(pen, { strokeStyle: inks.lit, lineWidth: isCrowd ? 1.5 : 3 });
    this.eachCell((node, x, y) => {
      if (!lit.has(node) && !read.has(node)) return;
      pen.setLineDash(lit.has(node) ? [] : [2.5, 2.5]);
      this.trace(pen, node, x, y, Math.max(cell - 1.5, isCrowd ? 1 : 7));
      pen.stroke();
    });
  }

  reveal() {}
}
