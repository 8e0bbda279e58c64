// A pane shows a small graph whole. A large one opens as an overview, whose scopes can be opened in
// turn, and shows the nodes around the selection in a close-up.

const WHOLE = { nodes: 260, width: 26, edges: 1500 };
const WHOLE_SCOPE = { nodes: 60, width: 9, edges: 200 };
const CLOSE_UP = { seeds: 8, sources: 12, further: 8, readers: 7 };

function fitsInDetail(graph, nodes, most) {
  if (nodes.length > most.nodes) return false;
  const chosen = new Set(nodes);
  const edges = nodes.flatMap((node) => graph.sources(node)).filter((from) => chosen.has(from));
  const levels = groupedBy(nodes.length, graph.levels.length, (at) => graph.level[nodes[at]]);
  return edges.length <= most.edges && levels.every((level) => level.length <= most.width);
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
  /** `actions` has select(node), open(scope), toggleOverview() and toggleGrouping(). */
  constructor(section, graph, noun, actions) {
    Object.assign(this, { section, graph, noun, actions });
    this.holder = section.querySelector(".drawing");
    this.status = section.querySelector(".status");
    this.button = section.querySelector(".mode");
    this.button.addEventListener("click", actions.toggleOverview);
    this.up = section.querySelector(".up");
    this.up.addEventListener("click", () => actions.open(this.scope.parent));
    this.grouping = section.querySelector(".grouping");
    this.grouping.addEventListener("click", actions.toggleGrouping);
    this.whole = fitsInDetail(graph, upTo(graph.size), WHOLE);
    this.shown = [];
  }

  /** The nodes to draw in detail, or null for an overview. */
  detailedNodes(seeds, overview) {
    const { graph, scope } = this;
    if (this.whole) return upTo(graph.size);
    if (!overview && seeds.length > 0) return nodesAround(graph, seeds);
    const nodes = scope?.parent ? scope.nodesIn(graph) : null;
    return nodes && fitsInDetail(graph, nodes, WHOLE_SCOPE) ? nodes : null;
  }

  draw(nodes, byLevel) {
    const { graph, holder, scope, actions } = this;
    holder.replaceChildren();
    if (nodes?.length === 0) {
      holder.append(html("p", { class: "note" }, `This scope has no ${this.noun} of its own.`));
      return null;
    }
    if (nodes) return new DetailDrawing(holder, graph, nodes, actions.select);
    const groups =
      byLevel || !this.hasParts()
        ? groupsByLevel(graph, scope?.nodesIn(graph) ?? upTo(graph.size))
        : groupsByScope(graph, scope);
    const point = (node) => this.point(node);
    return new OverviewDrawing(holder, graph, groups, { ...actions, point });
  }

  hasParts() {
    return this.scope?.parts().some((part) => part.gates.length > 1) ?? false;
  }

  /** `marks` has the sets `lit` and `read`. The drawing is made anew only if its nodes change. */
  show(marks, { overview, scope, byLevel, isScopeChosen }) {
    const { holder } = this;
    this.scope = this.whole ? null : scope;
    // An open scope is all that is drawn, so lighting it would say nothing.
    const own = isScopeChosen && this.scope ? { lit: new Set(), read: new Set() } : marks;
    const seeds = [...(own.lit.size > 0 ? own.lit : own.read)];
    const nodes = this.detailedNodes(seeds, overview);
    const isCloseUp = !this.whole && !overview && seeds.length > 0;
    const isOpen = !isCloseUp && Boolean(this.scope?.parent);

    this.section.classList.toggle("tiled", !nodes);
    this.button.hidden = this.whole || seeds.length === 0;
    this.button.textContent = isCloseUp ? "← Overview" : "Close-up →";
    this.up.hidden = !isOpen;
    this.grouping.hidden = Boolean(nodes) || !this.hasParts();
    const level = this.graph.circuit ? "layer" : "level";
    this.grouping.textContent = `By ${byLevel ? "scope" : level}`;

    const shown = [`${nodes}`, this.scope, byLevel, holder.offsetWidth, holder.offsetHeight];
    if (shown.some((part, at) => part !== this.shown[at])) {
      this.shown = shown;
      this.drawing = this.draw(nodes, byLevel);
    }
    this.drawing?.update(own);
    this.drawing?.reveal(seeds);

    if (this.whole) this.summary = "";
    else if (isCloseUp) this.summary = "Around the selection. Click to move on.";
    else if (isOpen) this.summary = `Inside ${this.scope.name}`;
    else this.summary = `A cell for each ${this.noun}. Click to look closer.`;
    this.point(undefined);
  }

  point(node) {
    const { graph } = this;
    if (node === undefined) {
      this.status.textContent = this.summary;
      return;
    }
    const owner = graph.ownerName?.(node);
    const about = [graph.levelName(graph.level[node]), ...(owner ? [owner] : [])];
    this.status.textContent = `${graph.name(node)} = ${graph.valueText(node)}, ${about.join(", ")}`;
  }
}
