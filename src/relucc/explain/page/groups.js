// Sorts the nodes of a large graph into labelled groups: by scope where the circuit has scopes, and
// otherwise by level.

const MOST_GROUPS = 40;
const MOST_LEVEL_GROUPS = 24;
const FEW_GROUPS = 8;

/** A gate's scopes, outermost first. A program's `f.total@9[2][0]` lies in f, total@9 and [2]. */
function scopePath(circuit, gate) {
  const scope = circuit.scope(gate);
  const path = scope ? scope.split("/").map((name, at) => (at === 0 ? name : `/${name}`)) : [];
  const parts = /^(?:(.+)\.)?([^.@]+@\d+)((?:\[\d+\])*)(?:~\d+)?$/.exec(circuit.localName(gate));
  if (!parts || circuit.isPort(gate)) return path;
  const [, helper, variable, loops] = parts;
  const lead = scope ? "/" : "";
  const names = helper ? [lead + helper, `.${variable}`] : [lead + variable];
  return [...path, ...names, ...(loops.match(/\[\d+\]/g) ?? [])];
}

/** A program leaves some gates unnamed. Each then goes with the first gate that reads it. */
function scopePaths(circuit) {
  const own = upTo(circuit.firstOutput).map((gate) => scopePath(circuit, gate));
  const paths = [...own];
  for (let gate = paths.length - 1; gate >= 0; gate--) {
    if (!paths[gate].some((step) => /@\d+$/.test(step))) continue;
    for (const source of circuit.sources(gate)) {
      if (own[source].length === 0 && !circuit.isPort(source)) paths[source] = paths[gate];
    }
  }
  return paths;
}

/** Cuts a list into at most `most` runs, of which all but the last are equally long. */
function runsOf(items, most) {
  const length = Math.ceil(items.length / most);
  return upTo(Math.ceil(items.length / length)).map((run) =>
    items.slice(run * length, (run + 1) * length),
  );
}

/** Some gates whose paths agree in their first `depth` steps. The root has every gate. */
class Scope {
  constructor(paths, gates, depth = 0, name = "", parent = null) {
    Object.assign(this, { paths, gates, depth, name, parent });
  }

  /** Null for a circuit that has no scopes to group by. */
  static root(circuit) {
    const paths = scopePaths(circuit);
    const root = new Scope(paths, upTo(paths.length));
    return root.parts().length > 0 ? root : null;
  }

  /** The scopes one step further in. Gates whose path ends here are in none. */
  children() {
    const lists = new Map();
    for (const gate of this.gates) {
      const step = this.paths[gate][this.depth];
      if (step !== undefined) (lists.get(step) ?? lists.set(step, []).get(step)).push(gate);
    }
    const iteration = (step) => (/^\[\d+\]$/.test(step) ? Number(step.slice(1, -1)) : -1);
    const sorted = [...lists].sort(([a], [b]) => iteration(a) - iteration(b));
    return sorted.map(([, gates]) => {
      const name = this.paths[gates[0]].slice(0, this.depth + 1).join("");
      return new Scope(this.paths, gates, this.depth + 1, name, this);
    });
  }

  /** The scopes to show inside this one: few are opened further, and many are joined in runs. */
  parts() {
    if (this.shownParts) return this.shownParts;
    const opened = (scope) => {
      const inner = scope.children();
      const isWhole = total(inner.map(({ gates }) => gates.length)) === scope.gates.length;
      return isWhole && scope.gates.length >= 2 * inner.length ? inner : [scope];
    };
    let parts = this.children();
    while (parts.length < FEW_GROUPS) {
      const [largestPart] = [...parts].sort((a, b) => b.gates.length - a.gates.length);
      const all = parts.flatMap(opened);
      const some = parts.flatMap((part) => (part === largestPart ? opened(part) : part));
      const next = all.length <= MOST_GROUPS ? all : some;
      const isSame = next.every((part, at) => part === parts[at]);
      if (isSame || (next.length > MOST_GROUPS && parts.length > 1)) break;
      parts = next;
    }
    if (parts.length > MOST_GROUPS) parts = runsOf(parts, MOST_GROUPS).map(Scope.joined);
    for (const part of parts) part.parent = this;
    return (this.shownParts = parts);
  }

  static joined(run) {
    if (run.length === 1) return run[0];
    const [first, last] = [run[0], run.at(-1)];
    const end = last.paths[last.gates[0]][last.depth - 1].replace(/^[/.]/, "");
    const gates = run.flatMap((scope) => scope.gates);
    return new Scope(first.paths, gates, first.depth - 1, `${first.name} to ${end}`);
  }

  /** The scope of that name, or null. */
  find(name) {
    if (this.name === name) return this;
    const within = this.children().filter((child) => name.startsWith(child.name));
    return within.map((child) => child.find(name)).find(Boolean) ?? null;
  }

  nodesIn(graph) {
    if (!this.parent) return upTo(graph.size);
    const nodesOf = (gate) => (graph.circuit ? graph.circuit.neuronsOf(gate) : gate);
    return this.gates.flatMap(nodesOf).sort((a, b) => a - b);
  }
}

/** Groups are {label, nodes, scope}, and `scope` is there for those that can be opened. */
function groupsByLevel(graph, nodes) {
  const lists = groupedBy(nodes.length, graph.levels.length, (at) => graph.level[nodes[at]]);
  const group = (levels) => {
    const [first, last] = [levels[0], levels.at(-1)];
    const name = graph.levelName(first);
    return {
      label: first === last ? name : `${name.replace(" ", "s ")}–${last}`,
      nodes: levels.flatMap((level) => lists[level].map((at) => nodes[at])),
    };
  };
  const inner = upTo(graph.depth + 1).filter((level) => level > 0 && lists[level].length > 0);
  // Narrow levels share a group, until it has its part of the nodes.
  const enough = inner.length > MOST_LEVEL_GROUPS ? nodes.length / MOST_LEVEL_GROUPS : 0;
  const runs = [];
  let size = Infinity;
  for (const level of inner) {
    if (size >= enough || lists[level].length >= 2 * enough) {
      runs.push([]);
      size = 0;
    }
    runs.at(-1).push(level);
    size += lists[level].length;
  }
  return [[0], ...runs, [graph.depth + 1]].map(group).filter(({ nodes }) => nodes.length > 0);
}

function groupsByScope(graph, scope) {
  const byLevel = (nodes) => nodes.sort((a, b) => graph.level[a] - graph.level[b]);
  const prefix = scope.parent ? scope.paths[scope.gates[0]].slice(0, scope.depth).join("") : "";
  const groups = scope.parts().map((part) => ({
    label: part.name.slice(prefix.length).replace(/^[/.]/, ""),
    nodes: byLevel(part.nodesIn(graph)),
    scope: part,
  }));
  const taken = new Set(groups.flatMap(({ nodes }) => nodes));
  const labels = ["inputs", "other", "copies", "decoys", "outputs"];
  const rest = new Map(labels.map((label) => [label, []]));
  for (const node of scope.nodesIn(graph).filter((each) => !taken.has(each))) {
    let name = { copy: "copies", decoy: "decoys" }[graph.role(node)] ?? "other";
    if (graph.isPort(node)) name = "inputs";
    rest.get(node < graph.firstOutput ? name : "outputs").push(node);
  }
  const [inputs, ...others] = [...rest].map(([label, nodes]) => ({ label, nodes: byLevel(nodes) }));
  return [inputs, ...groups, ...others].filter(({ nodes }) => nodes.length > 0);
}
