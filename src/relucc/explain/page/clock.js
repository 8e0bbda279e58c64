// A cell's clock, which gives each register the network's next value for it.

class Clock {
  /** `registers` are the last input fields, and `nexts` the last output fields. */
  constructor(ports, registers, nexts, network, changed) {
    Object.assign(this, { ports, registers, nexts, network });
    this.count = 0;
    byId("state").hidden = registers.length === 0;
    placeFields(byId("registers"), registers);
    for (const [id, action] of Object.entries({ clock: this.tick, reset: this.reset })) {
      byId(id).addEventListener("click", () => {
        action.call(this);
        changed();
      });
    }
    this.reset();
  }

  tick() {
    const { values } = this.network;
    values.copyWithin(this.registers[0].first, this.nexts[0].first);
    this.show(this.count + 1);
  }

  reset() {
    this.registers.forEach(({ first }, at) => this.network.values.set(this.ports[at].reset, first));
    this.show(0);
  }

  show(count) {
    this.count = count;
    byId("step").textContent = `step ${grouped(count)}`;
  }
}
