// Finds, for each class of Boolean functions of four inputs under negation and permutation, a
// network with the fewest neurons in one layer, and one of two neurons in cascade if that is
// smaller or sparser. Weights are integers of at most 3. It prints the table of recipes:
//
//   c++ -std=c++20 -O2 tools/search_recipes.cpp -o search && ./search >
//   src/relucc/mapping/cover/recipes.inc
//
// Affine terms are free, so only the part of a function that is not affine matters. A fingerprint
// that is linear, and zero on affine functions, turns the search for a last neuron into a look-up.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <unordered_map>
#include <vector>

namespace {

constexpr unsigned points = 16;
constexpr unsigned functions = 1U << points;
constexpr std::array scales{1, -1, 2, -2};

using Values = std::array<int, points>;
/// Weights of four inputs and three neurons, then the bias.
using Row = std::array<int, 8>;

struct Neuron {
  Row row{};
  int scale = 1;  // its weight in the output
  Values values{};
  std::uint64_t print = 0;  // of scale · values
};

struct Found {
  unsigned truth = 0;
  std::vector<Row> rows;  // the output comes last
  int cost = 1 << 30;
};

// The sum of a random number for each monomial of two or more inputs, times its coefficient.
std::uint64_t fingerprint(const Values& values) {
  static const auto weights = [] {
    std::mt19937_64 random(1);  // NOLINT(*-msc51-cpp): the table must be reproducible
    std::array<std::uint64_t, points> result{};
    for (unsigned monomial = 0; monomial < points; ++monomial) {
      const std::uint64_t weight = std::popcount(monomial) >= 2 ? random() : 0;
      for (unsigned point = 0; point < points; ++point) {
        if ((point & ~monomial) == 0) {
          result[point] += std::popcount(monomial ^ point) % 2 == 0 ? weight : -weight;
        }
      }
    }
    return result;
  }();
  std::uint64_t sum = 0;
  for (unsigned point = 0; point < points; ++point) {
    sum += weights[point] * static_cast<std::uint64_t>(values[point]);
  }
  return sum;
}

Values values_of(unsigned truth) {
  Values values{};
  for (unsigned point = 0; point < points; ++point) {
    values[point] = static_cast<int>((truth >> point) & 1U);
  }
  return values;
}

/// The least function of each function's class.
std::vector<unsigned> classify() {
  std::vector<unsigned> least(functions, functions);
  for (unsigned truth = 0; truth < functions; ++truth) {
    if (least[truth] != functions) {
      continue;
    }
    std::array<unsigned, 4> order{0, 1, 2, 3};
    do {
      for (unsigned flips = 0; flips < points; ++flips) {
        unsigned image = 0;
        for (unsigned point = 0; point < points; ++point) {
          unsigned moved = flips;
          for (unsigned input = 0; input < 4; ++input) {
            moved ^= ((point >> input) & 1U) << order[input];
          }
          image |= ((truth >> point) & 1U) << moved;
        }
        least[image] = least[image ^ (functions - 1)] = truth;
      }
    } while (std::ranges::next_permutation(order).found);
  }
  return least;
}

/// Every neuron of the inputs and of `first` times `link` whose sum takes both signs.
std::vector<Neuron> neurons(int largest, const Values& first = {}, int link = 0) {
  std::vector<Neuron> result;
  const int choices = 2 * largest + 1;
  for (int code = 0; code < choices * choices * choices * choices; ++code) {
    Neuron neuron;
    Values sums{};
    for (unsigned input = 0, rest = static_cast<unsigned>(code); input < 4; ++input) {
      neuron.row[input] = static_cast<int>(rest) % choices - largest;
      rest /= static_cast<unsigned>(choices);
    }
    neuron.row[4] = link;
    for (unsigned point = 0; point < points; ++point) {
      sums[point] = link * first[point];
      for (unsigned input = 0; input < 4; ++input) {
        sums[point] += neuron.row[input] * static_cast<int>((point >> input) & 1U);
      }
    }
    const auto [low, high] = std::ranges::minmax(sums);
    for (int bias = 1 - high; bias < -low; ++bias) {
      neuron.row[7] = bias;
      std::ranges::transform(sums, neuron.values.begin(),
                             [&](int sum) { return std::max(sum + bias, 0); });
      neuron.print = fingerprint(neuron.values);
      result.push_back(neuron);
    }
  }
  return result;
}

Neuron scaled(Neuron neuron, int scale) {
  neuron.scale = scale;
  neuron.print *= static_cast<std::uint64_t>(scale);
  return neuron;
}

std::vector<Neuron> scaled_neurons(int largest) {
  std::vector<Neuron> result;
  for (const Neuron& neuron : neurons(largest)) {
    for (const int scale : scales) {
      result.push_back(scaled(neuron, scale));
    }
  }
  return result;
}

// Terms count most, and the output's twice, since every reader repeats them.
int row_cost(const Row& row) {
  int cost = 0;
  for (unsigned place = 0; place < 7; ++place) {
    cost += row[place] == 0 ? 0 : 8 + std::abs(row[place]);
  }
  return cost;
}

/// Completes the output row for neurons that leave an affine remainder, and keeps the cheaper.
void offer(Found& best, unsigned truth, const std::vector<const Neuron*>& parts) {
  Found found{truth, {}, 0};
  Values rest = values_of(truth);
  Row output{};
  for (const Neuron* part : parts) {
    for (unsigned point = 0; point < points; ++point) {
      rest[point] -= part->scale * part->values[point];
    }
    output[4 + found.rows.size()] = part->scale;
    found.rows.push_back(part->row);
    found.cost += row_cost(part->row);
  }
  for (unsigned input = 0; input < 4; ++input) {
    output[input] = rest[1U << input] - rest[0];
  }
  output[7] = rest[0];
  found.rows.push_back(output);
  found.cost += 2 * row_cost(output);
  if (found.cost < best.cost) {
    best = found;
  }
}

class FlatSearch {
 public:
  FlatSearch() {
    for (const Neuron& neuron : by_weight_[2]) {
      by_print_[neuron.print].push_back(&neuron);
    }
  }

  Found run(unsigned truth) {
    truth_ = truth;
    best_ = {};
    const std::uint64_t print = fingerprint(values_of(truth));
    if (print == 0) {
      offer(best_, truth, {});
    }
    // The largest weights of all neurons but the last, from fewer neurons to more.
    const std::vector<std::vector<unsigned>> plans{{}, {3}, {1, 2}, {2, 2}, {2, 3}};
    for (const auto& plan : plans) {
      if (best_.rows.empty()) {
        extend(plan, print);
      }
    }
    return best_;
  }

 private:
  void extend(const std::vector<unsigned>& plan, std::uint64_t missing) {
    if (parts_.size() < plan.size()) {
      for (const Neuron& neuron : by_weight_[plan[parts_.size()] - 1]) {
        parts_.push_back(&neuron);
        extend(plan, missing - neuron.print);
        parts_.pop_back();
      }
    } else if (const auto found = by_print_.find(missing); found != by_print_.end()) {
      for (const Neuron* last : found->second) {
        parts_.push_back(last);
        offer(best_, truth_, parts_);
        parts_.pop_back();
      }
    }
  }

  std::array<std::vector<Neuron>, 3> by_weight_{scaled_neurons(1), scaled_neurons(2),
                                                scaled_neurons(3)};
  std::unordered_map<std::uint64_t, std::vector<const Neuron*>> by_print_;
  std::vector<const Neuron*> parts_;
  unsigned truth_ = 0;
  Found best_;
};

class CascadeSearch {
 public:
  explicit CascadeSearch(const std::vector<unsigned>& least) : least_(&least) {
    for (unsigned truth = 0; truth < functions; ++truth) {
      by_print_.emplace(fingerprint(values_of(truth)), truth);
    }
  }

  /// By class. Any member will do, so the first neuron's weights may ascend from zero.
  std::map<unsigned, Found> run() {
    for (const Neuron& first : neurons(3)) {
      if (first.row[0] < 0 || !std::is_sorted(first.row.begin(), first.row.begin() + 4)) {
        continue;
      }
      for (const int link : {1, -1, 2, -2, 3, -3}) {
        for (const Neuron& second : neurons(3, first.values, link)) {
          combine(first, second);
        }
      }
    }
    return best_;
  }

 private:
  void combine(const Neuron& first, const Neuron& second) {
    for (const int first_scale : {0, 1, -1, 2, -2}) {
      for (const int second_scale : {1, 2}) {  // the complement covers the other sign
        auto [found, end] =
            by_print_.equal_range(first.print * static_cast<std::uint64_t>(first_scale) +
                                  second.print * static_cast<std::uint64_t>(second_scale));
        for (; found != end; ++found) {
          const Neuron inner = scaled(first, first_scale);
          const Neuron outer = scaled(second, second_scale);
          offer(best_[(*least_)[found->second]], found->second, {&inner, &outer});
        }
      }
    }
  }

  const std::vector<unsigned>* least_;
  std::unordered_multimap<std::uint64_t, unsigned> by_print_;
  std::map<unsigned, Found> best_;
};

void print(const Found& found) {
  std::printf("{0x%04x, %zu, {{", found.truth, found.rows.size() - 1);
  for (const Row& row : found.rows) {
    std::printf("%s{%d,%d,%d,%d,%d,%d,%d,%d}", &row == found.rows.data() ? "" : ", ", row[0],
                row[1], row[2], row[3], row[4], row[5], row[6], row[7]);
  }
  std::printf("}}},\n");
}

}  // namespace

int main() {
  const std::vector<unsigned> least = classify();
  std::map<unsigned, Found> cascades = CascadeSearch(least).run();
  FlatSearch search;
  std::printf("// Written by tools/search_recipes.cpp. See Recipe for the fields.\n");
  for (unsigned truth = 0; truth < functions; ++truth) {
    if (least[truth] != truth) {
      continue;
    }
    const Found flat = search.run(truth);
    if (flat.rows.empty()) {
      std::fprintf(stderr, "no network of three neurons for 0x%04x\n", truth);
      return 1;
    }
    print(flat);
    const Found& cascade = cascades[truth];
    if (!cascade.rows.empty() &&
        (flat.rows.size() > 3 || (flat.rows.size() == 3 && cascade.cost < flat.cost))) {
      print(cascade);
    }
  }
}
