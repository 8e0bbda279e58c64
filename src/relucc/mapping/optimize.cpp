#include "relucc/mapping/optimize.hpp"

#include <cmath>
#include <cstdio>
#include <ctime>

#include "relucc/mapping/adders.hpp"
#include "relucc/mapping/equalities.hpp"
#include "relucc/mapping/resubstitute.hpp"
#include "relucc/mapping/select.hpp"
#include "relucc/mapping/sweep.hpp"
#include "relucc/mapping/unmap.hpp"
#include "relucc/mapping/widen.hpp"

namespace relucc::mapping {
namespace {

void trace(const char* stage, const Cover& cover) {  // TUNING
  if (knob("TRACE", 0) == 0) {
    return;
  }
  if (knob("TRACE", 0) == 2 && stage[2] == 't') {
    for (Node node : cover.order()) {
      const Cell& c = cover.cell(node);
      std::printf("%u r%u n%u %c %04x b%d:", node, cover.readers(node), c.price.neurons,
                  " +TCX"[int(c.shape)], unsigned(c.truth & 0xffff), c.bias);
      for (auto p : c.pins) {
        if (c.shape == Shape::sum) {
          std::printf(" %d*", p.tag);
        } else {
          std::printf(" %s", c.shape == Shape::chain ? (p.tag == 0   ? "&"
                                                        : p.tag == 1 ? "|"
                                                                     : "M")
                                                     : "");
        }
        std::printf("%s%u", p.literal.inverted() ? "!" : "", p.literal.node());
      }
      std::printf("\n");
    }
  }
  {
    long a = 0, b = 0;
    FILE* f = std::fopen("/proc/self/statm", "r");
    if (std::fscanf(f, "%ld %ld", &a, &b)) {
      std::fprintf(stderr, "%ldMB ", b / 256);
    }
    std::fclose(f);
  }
  std::size_t neurons = 0, terms = 0;
  std::size_t by[5][4] = {};
  for (Node node : cover.order()) {
    const Cell& cell = cover.cell(node);
    neurons += cell.price.neurons;
    terms += cell.price.terms;
    ++by[int(cell.shape)][std::min<int>(3, cell.price.neurons)];
  }
  std::fprintf(stderr,
               "%-8s %.2fs neurons %zu terms %zu depth %u | sum %zu table %zu/%zu/%zu chain "
               "%zu/%zu parity %zu/%zu/%zu\n",
               stage, double(std::clock()) / CLOCKS_PER_SEC, neurons, terms, cover.depth(),
               by[1][0], by[2][1], by[2][2], by[2][3], by[3][1], by[3][2], by[4][1], by[4][2],
               by[4][3]);
}

// Many cells take as many neurons in one layer as in two, but more weights. Those on the longest
// paths become flat, and the others use up the slack.
void settle_layers(Cover& cover, const Settings& settings) {
  const std::vector<Node> order = cover.order();
  Cell cell;
  const auto reshape = [&](Node node, bool flat) {
    cell = cover.cell(node);
    const Price price = price_of(cell, flat);
    const bool is_free = price.neurons <= cell.price.neurons;
    cell.flat = flat;
    cell.price = price;
    if (is_free && (flat || cover.layer_of(cell) <= cover.deadline(node))) {
      cover.set(node, cell);
    }
    cover.retime(node);
  };
  for (const Node node : order) {
    reshape(node, true);
  }
  cover.fix_depth(settings.shallow ? 1 : knob("SLACK", 1.0));
  cover.plan_deadlines();
  for (const Node node : order) {
    reshape(node, false);
  }
}

Cover map_once(const Logic& logic, const Settings& settings) {
  Cover cover = select_cells(logic, settings);
  trace("select", cover);
  for (int pass = 0; pass < knob("RESUBS", 2); ++pass) {
    resubstitute(cover, settings);
    trace("resub", cover);
  }
  return cover;
}

// A proof must find again that two gates of the source are equal, and each such fact may rest on
// the one before. So a signal that stands for several becomes a root, and keeps its label.
void keep_merged_signals(Logic& logic, std::span<const Literal> source_bits) {
  std::vector<Node> first_source(logic.graph.size());
  std::vector<bool> is_merged(logic.graph.size());
  for (std::size_t bit = 0; bit < source_bits.size(); ++bit) {
    if (logic.bits[bit] != lost) {
      const Node node = logic.bits[bit].node();
      const Node before = std::exchange(first_source[node], source_bits[bit].node());
      is_merged[node] = is_merged[node] || (before != 0 && before != source_bits[bit].node());
    }
  }
  for (const Literal root : logic.roots) {
    is_merged[root.node()] = false;
  }
  for (Node node = 1; node < is_merged.size(); ++node) {
    if (is_merged[node]) {
      logic.roots.emplace_back(node);
    }
  }
}

/// Less is better.
double badness(const Cover& cover, const Settings& settings) {
  return cover.total_cost() * (settings.shallow ? std::pow(cover.depth(), knob("POW", 2)) : 1);
}

}  // namespace

Cover optimize(Logic& logic, const Settings& settings) {
  logic = expose_adders(logic);
  const std::vector<Literal> source_bits = logic.bits;
  logic = compare_words(expose_adders(merge_equal_signals(logic)), settings);
  Cover best = map_once(logic, settings);
  if (settings.remappings > 0) {
    Logic latest = logic;
    Cover cover = best;
    Settings varied = settings;
    for (unsigned round = 0, idle = 0; round < settings.remappings && idle < knob("IDLE", 2);
         ++round) {
      if (!settings.shallow && knob("VARY", 1)) {
        varied.cut_leaves = round % 2 == 1 ? 6 : 4;
      }
      if (settings.shallow && round > 0) {
        varied.stretch = round % 2 == 1 ? knob("ST2", 1) : 1;
      }
      latest = unmap(latest, cover);
      if (round >= knob("PIN", 0)) keep_merged_signals(latest, source_bits);
      if (knob("RESWEEP", 0)) {
        latest = merge_equal_signals(latest);
      }
      latest = expose_adders(latest);
      cover = map_once(latest, varied);
      idle = badness(cover, settings) < 0.995 * badness(best, settings) ? 0 : idle + 1;
      if (badness(cover, settings) < badness(best, settings)) {
        best = cover;
        logic = latest;
      }
    }
  }
  widen_cells(best, settings);
  settle_layers(best, settings);
  trace("settle", best);
  return best;
}

}  // namespace relucc::mapping
