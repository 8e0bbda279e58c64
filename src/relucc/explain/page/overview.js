// Draws a whole graph, however large, as a map: a row for each level and a cell for each node.

class OverviewDrawing {
  constructor(holder, graph, select, point) {
    this.graph = graph;
    this.width = holder.clientWidth;
    this.height = holder.clientHeight;
    this.cellWidth = Math.min(
      18,
      (this.width - MARGIN) / largest(graph.levels.map((l) => l.length)),
    );
    this.cellHeight = Math.min(30, (this.height - 16) / graph.levels.length);
    this.top = (this.height - this.cellHeight * graph.levels.length) / 2;
    this.canvas = html("canvas", {
      width: this.width * devicePixelRatio,
      height: this.height * devicePixelRatio,
      onclick: (event) => select(this.nodeAt(event)),
      onmousemove: (event) => point(this.nodeAt(event)),
      onmouseleave: () => point(undefined),
    });
    holder.replaceChildren(this.canvas);
  }

  left(level) {
    return (MARGIN + this.width - this.cellWidth * this.graph.levels[level].length) / 2;
  }

  nodeAt(event) {
    const frame = this.canvas.getBoundingClientRect();
    const within = (place, count) => Math.max(0, Math.min(count - 1, Math.floor(place)));
    const { levels } = this.graph;
    const level = within((event.clientY - frame.top - this.top) / this.cellHeight, levels.length);
    const across = (event.clientX - frame.left - this.left(level)) / this.cellWidth;
    return levels[level][within(across, levels[level].length)];
  }

  eachCell(visit) {
    this.graph.levels.forEach((nodes, level) => {
      const [left, y] = [this.left(level), this.top + level * this.cellHeight];
      nodes.forEach((node, at) => visit(node, left + at * this.cellWidth, y));
    });
  }

  update({ lit }) {
    const pen = this.canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    const inks = Object.fromEntries(["line", "lit", "quiet", ...ROLES].map((n) => [n, colour(n)]));
    const [width, height] = [this.cellWidth, this.cellHeight].map((size) =>
      size > 4 ? size - 1 : Math.max(size, 0.6),
    );
    this.eachCell((node, x, y) => {
      pen.fillStyle = inks[this.graph.isOn(node) ? this.graph.role(node) || "logic" : "line"];
      pen.fillRect(x, y, width, height);
    });
    const grown = lit.size > 50 ? 0.5 : 3;
    pen.fillStyle = inks.lit;
    this.eachCell((node, x, y) => {
      if (lit.has(node)) pen.fillRect(x - grown, y - grown, width + 2 * grown, height + 2 * grown);
    });

    pen.fillStyle = inks.quiet;
    pen.font = "11px system-ui, sans-serif";
    const last = this.graph.levels.length - 1;
    for (const level of new Set(upTo(7).map((tick) => Math.round((tick * last) / 6)))) {
      pen.fillText(this.graph.levelName(level), 0, this.top + (level + 0.5) * this.cellHeight + 4);
    }
  }

  reveal() {}
}
