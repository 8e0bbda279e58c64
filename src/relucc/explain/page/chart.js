// The chart of width by layer. Where layers outnumber the room, a bar shows the widest of a few.

class WidthChart {
  constructor(section, network, select) {
    this.holder = section.querySelector(".drawing");
    this.network = network;
    this.select = select;
    const roles = ROLES.filter((_, number) => network.roles.includes(number));
    const key = (role) => html("li", {}, html("i", { class: `swatch role ${role}` }), role);
    section.querySelector(".legend").append(...roles.map(key));
  }

  draw(lit) {
    const { levels, depth } = this.network;
    const [width, height] = [this.holder.clientWidth, this.holder.clientHeight];
    const most = largest(levels.slice(1, -1).map((nodes) => nodes.length));
    const plot = { left: 8 * grouped(most).length + 8, top: 8, bottom: height - 18, most };
    const stride = Math.max(1, Math.ceil(depth / ((width - plot.left) / 2)));
    const bars = Math.ceil(depth / stride);
    plot.pitch = (width - plot.left) / Math.max(1, bars);
    const litBars = new Set(
      [...lit].map((node) => Math.floor((this.network.level[node] - 1) / stride)),
    );
    const label = (x, y, side, text) => svg("text", { x, y, class: `axis ${side}` }, text);
    const numbers =
      plot.pitch > 20 && stride === 1
        ? upTo(bars).map((bar) =>
            label(plot.left + (bar + 0.5) * plot.pitch, height - 4, "", bar + 1),
          )
        : [
            label(plot.left, height - 4, "start", "layer 1"),
            label(width, height - 4, "end", grouped(depth)),
          ];
    this.holder.replaceChildren(
      svg(
        "svg",
        { width, height, role: "img", "aria-label": "Neurons in each layer" },
        [
          [plot.top, most],
          [plot.bottom, 0],
        ].map(([y, count]) => [
          svg("line", { x1: plot.left, x2: width, y1: y, y2: y, class: "rule" }),
          label(plot.left - 6, y + 4, "end", grouped(count)),
        ]),
        upTo(bars).map((bar) => {
          const layers = levels.slice(
            1 + bar * stride,
            Math.min(depth + 1, 1 + (bar + 1) * stride),
          );
          const widest = layers.reduce((a, b) => (b.length > a.length ? b : a));
          return this.bar(widest, plot.left + bar * plot.pitch, plot, litBars.has(bar));
        }),
        numbers,
      ),
    );
  }

  bar(nodes, x, { pitch, top, bottom, most }, isLit) {
    const text = `layer ${this.network.level[nodes[0]]}: ${counted(nodes.length, "neuron")}`;
    const band = {
      x,
      y: top,
      width: pitch,
      height: bottom - top,
      class: isLit ? "band lit" : "band",
    };
    const gap = pitch > 5 ? pitch / 6 : 0;
    let y = bottom;
    const stacks = ROLES.map((role) => {
      const count = nodes.filter((node) => this.network.role(node) === role).length;
      const height = (count / most) * (bottom - top);
      y -= height;
      const stack = { x: x + gap, y, width: pitch - 2 * gap, height, class: `stack ${role}` };
      return count > 0 ? svg("rect", stack) : [];
    });
    return [
      svg("rect", { ...band, onclick: () => this.select(nodes[0]) }, svg("title", {}, text)),
      stacks,
    ];
  }
}
