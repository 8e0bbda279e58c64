// A pane shows a small graph whole. A large one opens as an overview, and shows the nodes around
// the selection in a close-up.

const WHOLE = { nodes: 260, width: 26, edges: 1500 };
const CLOSE_UP = { seeds: 8, sources: 12, further: 8, readers: 7 };

function fitsWhole(graph) {
  if (graph.size > WHOLE.nodes) return false;
  const edges = upTo(graph.size).flatMap((node) => graph.sources(node)).length;
  return edges <= WHOLE.edges && graph.levels.every((nodes) => nodes.length <= WHOLE.width);
}

/** The seeds, and those of their neighbours that are nearest them in level. */
function nodesAround(graph, seeds) {
  const chosen = new Set(seeds.slice(0, CLOSE_UP.seeds));
  const centre = [...chosen];
  const take = (from, neighboursOf, most) => {
    const distance = (node) => Math.abs(graph.level[node] - graph.level[centre[0]]);
    const fresh = [...new Set(from.flatMap(neighboursOf))].filter((node) => !chosen.has(node));
    const taken = fresh.sort((a, b) => distance(a) - distance(b)).slice(0, most);
    taken.forEach((node) => chosen.add(node));
    return taken;
  };
  const sources = take(centre, (node) => graph.sources(node), CLOSE_UP.sources);
  take(centre, (node) => graph.readers(node), CLOSE_UP.readers);
  if (sources.length <= 4) take(sources, (node) => graph.sources(node), CLOSE_UP.further);
  return [...chosen].sort((a, b) => a - b);
}

class Pane {
  constructor(section, graph, noun, select, toggleOverview) {
    Object.assign(this, { graph, noun, select });
    this.holder = section.querySelector(".drawing");
    this.status = section.querySelector(".status");
    this.button = section.querySelector(".mode");
    this.button.addEventListener("click", toggleOverview);
    this.whole = fitsWhole(graph);
    this.shown = "";
  }

  /** `marks` has the sets `lit` and `read`. The drawing is made anew only if its nodes change. */
  show(marks, overview) {
    const { graph, holder } = this;
    const seeds = [...(marks.lit.size > 0 ? marks.lit : marks.read)];
    let nodes = null;
    if (this.whole) nodes = upTo(graph.size);
    else if (!overview && seeds.length > 0) nodes = nodesAround(graph, seeds);

    const shown = `${nodes} ${holder.offsetWidth} ${holder.offsetHeight}`;
    if (shown !== this.shown) {
      this.shown = shown;
      holder.replaceChildren();
      this.drawing = nodes
        ? new DetailDrawing(holder, graph, nodes, this.select)
        : new OverviewDrawing(holder, graph, this.select, (node) => this.point(node));
    }
    this.drawing.update(marks);
    this.drawing.reveal(seeds);

    this.button.hidden = this.whole || seeds.length === 0;
    this.button.textContent = nodes ? "← Overview" : "Close-up →";
    if (this.whole) this.summary = "";
    else if (nodes) this.summary = "Around the selection. Click to move on.";
    else this.summary = `A dot for each ${this.noun}. Click to look closer.`;
    this.point(undefined);
  }

  point(node) {
    const { graph } = this;
    this.status.textContent =
      node === undefined
        ? this.summary
        : `${graph.name(node)} = ${graph.valueText(node)}, ${graph.levelName(graph.level[node])}`;
  }
}
