// Places nodes in rows, from top to bottom. A value that is read several rows down travels there as
// one trunk, with a slot of its own in each row, so that no edge runs behind a node.

const TRUNK_WIDTH = 7;
const SWEEPS = 16;

/** Slots are {rank, width, x, above, below}. Returns each node's slot and then its trunk's. */
function slotChains(graph, nodes, rankOf, widthOf) {
  const slot = (rank, width) => ({ rank, width, x: 0, above: [], below: [] });
  const join = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  const chains = new Map(nodes.map((node) => [node, [slot(rankOf(node), widthOf(node))]]));
  for (const node of nodes) {
    for (const source of new Set(graph.sources(node))) {
      const chain = chains.get(source);
      if (!chain) continue;
      while (chain.at(-1).rank < rankOf(node) - 1) {
        chain.push(slot(chain.at(-1).rank + 1, TRUNK_WIDTH));
        join(chain.at(-2), chain.at(-1));
      }
      join(chain[rankOf(node) - 1 - rankOf(source)], chains.get(node)[0]);
    }
  }
  return chains;
}

const rowWidth = (row) => row.reduce((total, slot) => total + slot.width, 0);

/** Packs slots as near their wishes as they fit: neighbours that collide move as one block. */
function packRow(row, width) {
  const blocks = [];
  for (const slot of row) {
    let block = { slots: [slot], width: slot.width, left: slot.wish - slot.width / 2 };
    const clamp = () => (block.left = Math.max(0, Math.min(block.left, width - block.width)));
    for (clamp(); blocks.length > 0; clamp()) {
      const before = blocks.at(-1);
      if (before.left + before.width <= block.left) break;
      const share = block.slots.length / (before.slots.length + block.slots.length);
      block = {
        slots: blocks.pop().slots.concat(block.slots),
        width: before.width + block.width,
        left: before.left + share * (block.left - before.width - before.left),
      };
    }
    blocks.push(block);
  }
  for (let { slots, left } of blocks) {
    for (const slot of slots) {
      slot.x = left + slot.width / 2;
      left += slot.width;
    }
  }
}

function spreadRow(row, width) {
  const gap = (width - rowWidth(row)) / row.length;
  let left = 0;
  for (const slot of row) {
    slot.x = left + (slot.width + gap) / 2;
    left += slot.width + gap;
  }
}

function pullRow(row, neighboursOf) {
  for (const slot of row) {
    const near = neighboursOf(slot);
    slot.wish = near.length ? near.reduce((total, { x }) => total + x, 0) / near.length : slot.x;
  }
}

function straighten(chain) {
  const trunk = chain.slice(1);
  const places = trunk.map(({ x }) => x).sort((a, b) => a - b);
  for (const slot of trunk) slot.wish = places[places.length >> 1];
}

/** Returns {chains, levels, width}; the width is `room` unless some row needs more. */
function layOut(graph, nodes, widthOf, room) {
  const levels = [...new Set(nodes.map((node) => graph.level[node]))].sort((a, b) => a - b);
  const ranks = new Map(levels.map((level, rank) => [level, rank]));
  const chains = slotChains(graph, nodes, (node) => ranks.get(graph.level[node]), widthOf);
  const rows = levels.map(() => []);
  for (const slot of [...chains.values()].flat()) rows[slot.rank].push(slot);
  const needed = largest(rows.map(rowWidth));
  const width = Math.max(needed, Math.min(room, 2 * needed));

  // First the order within rows, by the mean place of neighbours; the outputs keep theirs.
  for (const row of rows) spreadRow(row, width);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const down = sweep % 2 === 1;
    for (const row of down ? rows : [...rows].reverse()) {
      if (levels[row[0].rank] > graph.depth) continue;
      pullRow(row, (slot) => (down ? slot.above : slot.below));
      row.sort((a, b) => a.wish - b.wish);
      spreadRow(row, width);
    }
  }
  // Then the places. In the later sweeps a trunk's slots all wish for one, which straightens it.
  for (let sweep = 0; sweep < 2 * SWEEPS; sweep++) {
    for (const row of rows) pullRow(row, (slot) => slot.above.concat(slot.below));
    if (sweep >= SWEEPS) chains.forEach(straighten);
    for (const row of rows.slice(1, -1)) packRow(row, width);
  }
  return { chains, levels, width };
}
