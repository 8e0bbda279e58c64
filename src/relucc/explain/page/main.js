// Holds the selection, and keeps every part of the page in step with it and with the inputs.

const MOST_SUGGESTIONS = 300;

class Page {
  constructor(data) {
    const network = (this.network = new NetworkGraph(data));
    const circuit = (this.circuit = data.circuit && new CircuitGraph(data, network));
    const select = (graph, node) => this.select(node === undefined ? null : { graph, node });
    const toggle = (setting) => () => {
      this[setting] = !this[setting];
      this.draw();
    };
    const pane = (id, graph, noun) =>
      new Pane(byId(id), graph, noun, {
        select: (node) => select(graph, node),
        open: (scope) => this.select(Page.selectionOf(scope)),
        toggleOverview: toggle("overview"),
        toggleGrouping: toggle("byLevel"),
      });
    this.selection = null;
    this.overview = true;
    this.byLevel = false;
    // The scope that the overviews show.
    this.scope = this.rootScope = circuit && Scope.root(circuit);
    this.circuitPane = circuit && pane("circuit", circuit, "gate");
    this.networkPane = pane("network", network, "neuron");
    this.inspector = new Inspector(byId("inspector"), circuit, network, select);
    this.chart = new WidthChart(byId("widths"), network, (node) => select(network, node));
    const changed = (typed) => this.evaluate(typed);
    this.inputs = portFields(data.inputs, 0, network, data.restores, changed);
    this.outputs = portFields(data.outputs, network.firstOutput, network, false, null);
    const registers = data.inputs.filter((port) => port.reset);
    const last = (fields) => fields.slice(fields.length - registers.length);
    placeFields(byId("inputs"), this.inputs.slice(0, this.inputs.length - registers.length));
    placeFields(byId("outputs"), this.outputs);
    this.clock = new Clock(registers, last(this.inputs), last(this.outputs), network, changed);
    this.describe(data);
    this.listen();

    // The same inputs each time the page opens (Park and Miller's generator).
    let state = 20250;
    this.chooseInputs(() => (state = (state * 48271) % 2147483647) / 2147483647);
    this.followAddress();
  }

  static selectionOf(scope) {
    return scope?.parent ? { scope } : null;
  }

  describe(data) {
    const { circuit, network } = this;
    document.title = `${data.title} · relucc`;
    byId("title").textContent = data.title;
    const fact = (value, noun) => html("li", {}, html("b", {}, value), noun);
    const formats = fact(data.formats[0] ?? "none", "narrowest exact format");
    formats.title = data.formats.join(", ");
    byId("facts").append(
      circuit ? fact(grouped(circuit.firstOutput - data.inputs.length), "gates") : "",
      fact(grouped(network.neurons), "neurons"),
      fact(grouped(network.depth), "layers"),
      fact(grouped(data.rows.weight.length), "weights"),
      formats,
    );
    byId("copies").hidden = !network.roles.includes(ROLES.indexOf("copy"));
    byId("decoys").hidden = !network.roles.includes(ROLES.indexOf("decoy"));
    if (data.formats.length === 0) {
      byId("tagline").textContent =
        "This network has no valid certificate, so it need not equal any circuit. " +
        "Change an input, or click a neuron.";
    }
    if (!circuit) {
      byId("network").querySelector(".bar").append(byId("find"));
      byId("circuit").hidden = true;
      document.querySelector("main").classList.add("alone");
      return;
    }
    const names = [...circuit.data.scopes.distinct, ...circuit.data.labels];
    const suggestions = names.filter((name) => name && !name.startsWith("%"));
    byId("names").append(
      ...suggestions.slice(0, MOST_SUGGESTIONS).map((value) => html("option", { value })),
    );
  }

  listen() {
    byId("random").addEventListener("click", () => this.chooseInputs(Math.random));
    byId("find").addEventListener("change", ({ target }) => {
      const found = this.find(target.value);
      target.setCustomValidity(found || !target.value ? "" : "Nothing has that name.");
      if (target.reportValidity()) this.select(found);
    });
    addEventListener("keydown", (event) => event.key === "Escape" && this.select(null));
    addEventListener("hashchange", () => this.followAddress());
    addEventListener("resize", () => this.draw());
  }

  /** "page.html#carry" opens with that wire selected. */
  followAddress() {
    const name = location.hash.slice(1);
    if (!name) return;
    // "%12" is a name as it stands, and no escape.
    const escaped = `name=${name.replace(/[+&]/g, encodeURIComponent)}`;
    this.select(this.find(name) ?? this.find(new URLSearchParams(escaped).get("name")));
  }

  /** A wire, a scope or a neuron of just that name, or else the first wire that contains it. */
  find(text) {
    const { circuit, network } = this;
    const search = (graph, test) => {
      const node = graph ? upTo(graph.size).findIndex((id) => test(graph.name(id))) : -1;
      return node < 0 ? null : { graph, node };
    };
    if (text === "") return null;
    return (
      search(circuit, (name) => name === text) ??
      Page.selectionOf(this.rootScope?.find(text)) ??
      search(network, (name) => name === text) ??
      search(circuit, (name) => name.includes(text))
    );
  }

  select(selection) {
    this.selection = selection;
    this.overview = !selection?.graph;
    const { graph, node, scope } = selection ?? {};
    if (!graph || !this.scope?.nodesIn(graph).includes(node)) this.scope = scope ?? this.rootScope;
    this.draw();
    byId("inspector").scrollTop = 0;
  }

  chooseInputs(random) {
    const plain = this.inputs.length - this.clock.registers.length;
    for (const field of this.inputs.slice(0, plain)) field.choose(random);
    this.evaluate();
  }

  evaluate(typed) {
    this.network.evaluate();
    this.circuit?.evaluate();
    byId("complaint").hidden = true;
    for (const field of [...this.inputs, ...this.outputs]) field.update(field === typed);
    this.draw();
  }

  /** What the selection lights: {gates, neurons, read}, the last being its wire's read-out. */
  marks() {
    const { circuit, network, selection } = this;
    if (!selection) return { gates: [], neurons: [], read: [] };
    if (selection.graph === network) {
      const gate = circuit?.gateOf(selection.node) ?? -1;
      return { gates: gate < 0 ? [] : [gate], neurons: [selection.node], read: [] };
    }
    const gates = selection.scope?.gates ?? [selection.node];
    const columns = selection.scope ? [] : circuit.columns(selection.node).slice(0, MOST_LINES);
    const read = columns.flatMap((value) =>
      value < 0 ? [] : [...circuit.readout(value).terms.keys()],
    );
    return { gates, neurons: gates.flatMap((gate) => circuit.neuronsOf(gate)), read };
  }

  draw() {
    const { gates, neurons, read } = this.marks();
    this.inspector.show(this.selection);
    const { overview, scope, byLevel } = this;
    const view = { overview, scope, byLevel, isScopeChosen: Boolean(this.selection?.scope) };
    this.circuitPane?.show({ lit: new Set(gates), read: new Set() }, view);
    this.networkPane.show({ lit: new Set(neurons), read: new Set(read) }, view);
    this.chart.draw(neurons);
  }
}

const page = new Page(JSON.parse(byId("data").textContent));
