#include "relucc/readers/verilog/simulation/stimulus.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace relucc::verilog {
namespace {

/// A fault may show at one value alone, and that is most often one that the design compares with.
std::vector<std::uint64_t> constants_of(const Design& design) {
  std::set<std::uint64_t> values{0};
  for (const DesignCell& cell : design.cells) {
    for (const std::span<const Net> nets : {cell["A"], cell["B"]}) {
      if (nets.size() <= 64 && std::ranges::all_of(nets, [](Net net) { return net <= net_one; })) {
        std::uint64_t value = 0;
        std::for_each(nets.rbegin(), nets.rend(), [&](Net net) { value = (2 * value) + net; });
        values.insert(value);
      }
    }
  }
  return {values.begin(), values.end()};
}

std::string random_word(std::size_t width, const std::vector<std::uint64_t>& constants,
                        std::mt19937_64& random) {
  const std::uint64_t style = random() % 10;
  const std::uint64_t near = style == 0
                                 ? (random() % 33) - 16
                                 : constants[random() % constants.size()] + (random() % 3) - 1;
  const std::size_t odd_one = style == 3 ? random() % width : width - (random() % 2);
  const bool fill = random() % 2 == 0;
  std::string word(width, '0');
  for (std::size_t k = 0; k < width; ++k) {
    const bool bit = style < 3   ? ((near >> std::min<std::size_t>(k, 63)) & 1U) != 0
                     : style < 5 ? fill != (k == odd_one)
                                 : random() % 2 == 0;
    word[k] = bit ? '1' : '0';
  }
  return word;
}

/// `eighths` gives, by port, how often a one-bit input is 1.
std::string random_row(const Schedule& schedule, const std::vector<std::uint64_t>& eighths,
                       const std::vector<std::uint64_t>& constants, std::mt19937_64& random) {
  std::string row;
  for (std::size_t port = 0; port < schedule.inputs.size(); ++port) {
    const std::size_t width = schedule.inputs[port]->width;
    row += width > 1 ? random_word(width, constants, random)
                     : std::to_string(random() % 8 < eighths[port] ? 1 : 0);
  }
  return row;
}

/// Each run of a design with state is an instance of its own.
std::size_t affordable_runs(const Design& design, const Schedule& schedule, std::size_t steps) {
  std::size_t size = design.cells.size() + (design.net_count / 64) + 1;
  for (const auto& [id, ports] : schedule.memories) {
    size += design.memories.at(id).size / 4;
  }
  const std::size_t runs = 2'000'000 / (size * steps);
  return schedule.clock ? std::clamp<std::size_t>(std::min(runs, 100'000 / size), 2, 128)
                        : std::clamp<std::size_t>(runs, (64 / steps) + 1, 2048);
}

}  // namespace

std::vector<std::string> choose_rows(const Design& design, const Schedule& schedule,
                                     const FixedInputs& fixed) {
  const std::size_t columns = column_count(ports_of(schedule.inputs));
  const std::size_t runs = affordable_runs(design, schedule, fixed.size());
  const bool is_exhaustive = columns * fixed.size() < 32 && 1U << (columns * fixed.size()) <= runs;
  const std::vector<std::uint64_t> constants = constants_of(design);
  std::mt19937_64 random;
  std::vector<std::string> rows;
  for (std::size_t run = 0; run < (is_exhaustive ? 1U << (columns * fixed.size()) : runs); ++run) {
    // In each run, some one-bit inputs are seldom 1 and some seldom 0, as resets and enables are.
    std::vector<std::uint64_t> eighths(schedule.inputs.size());
    std::ranges::generate(eighths, [&] { return 1 + (3 * (random() % 3)); });
    for (std::size_t step = 0; step < fixed.size(); ++step) {
      std::string& row = rows.emplace_back(random_row(schedule, eighths, constants, random));
      for (std::size_t k = 0; k < columns; ++k) {
        const bool bit =
            is_exhaustive ? ((run >> ((step * columns) + k)) & 1U) != 0 : row[k] == '1';
        row[k] = (fixed[step].empty() ? bit : fixed[step][k].value_or(bit)) ? '1' : '0';
      }
    }
  }
  return rows;
}

}  // namespace relucc::verilog
