#include "relucc/readers/netlist/cover.hpp"

#include <cstdint>
#include <vector>

#include "relucc/logic/truth.hpp"

namespace relucc {
namespace {

std::string_view cover_row(const Cover& cover, std::size_t row) {
  return cover.rows.substr(row * cover.inputs.size(), cover.inputs.size());
}

Truth cover_variable(std::size_t k, bool negated) { return input_truth[k] ^ flip(negated); }

std::uint64_t cover_table(const Cover& cover) {
  std::uint64_t table = 0;
  for (std::size_t r = 0; r < cover.row_count; ++r) {
    const std::string_view row = cover_row(cover, r);
    std::uint64_t product = UINT64_MAX;
    for (std::size_t k = 0; k < row.size(); ++k) {
      product &= row[k] == '-' ? UINT64_MAX : cover_variable(k, row[k] == '0');
    }
    table |= product;
  }
  return cover.value ? table : ~table;
}

/// Drives `output` if the cover is a parity or a multiplexer.
bool drive_known_gate(Netlist& netlist, Literal output, const Cover& cover, std::size_t line) {
  const std::span<const Literal> inputs = cover.inputs;
  if (cover.row_count < 2 || inputs.size() < 2 || inputs.size() > truth_inputs) {
    return false;
  }
  const std::uint64_t table = cover_table(cover);
  std::uint64_t parity = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    parity ^= input_truth[k];
  }
  if (table == parity || table == ~parity) {
    netlist.drive(output, table == parity ? CellKind::odd : CellKind::even, inputs, line);
    return true;
  }
  // Three selectors, two orders of the data, and four ways to negate them.
  for (std::size_t choice = 0; inputs.size() == 3 && choice < 24; ++choice) {
    const std::size_t s = choice / 8;
    const std::size_t a = (s + ((choice & 4U) == 0 ? 1 : 2)) % 3;
    const std::size_t b = 3 - s - a;
    const bool negate_a = (choice & 1U) != 0;
    const bool negate_b = (choice & 2U) != 0;
    if (table == ((cover_variable(s, true) & cover_variable(a, negate_a)) |
                  (cover_variable(s, false) & cover_variable(b, negate_b)))) {
      netlist.drive(output, CellKind::mux, {inputs[s], inputs[a] ^ negate_a, inputs[b] ^ negate_b},
                    line);
      return true;
    }
  }
  return false;
}

std::vector<Literal> row_literals(std::span<const Literal> inputs, std::string_view row) {
  std::vector<Literal> literals;
  literals.reserve(row.size());
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (row[k] != '-') {
      literals.push_back(inputs[k] ^ (row[k] == '0'));
    }
  }
  return literals;
}

}  // namespace

Literal add_product(Netlist& netlist, std::span<const Literal> inputs, std::string_view row,
                    std::size_t line) {
  const std::vector<Literal> literals = row_literals(inputs, row);
  return literals.size() == 1 ? literals[0] : netlist.add_cell(CellKind::all, literals, line);
}

void drive_cover(Netlist& netlist, Literal output, const Cover& cover, std::size_t line) {
  if (cover.row_count == 1) {
    netlist.drive(output, cover.value ? CellKind::all : CellKind::not_all,
                  row_literals(cover.inputs, cover.rows), line);
  } else if (!drive_known_gate(netlist, output, cover, line)) {
    std::vector<Literal> products;
    products.reserve(cover.row_count);
    for (std::size_t r = 0; r < cover.row_count; ++r) {
      products.push_back(add_product(netlist, cover.inputs, cover_row(cover, r), line));
    }
    netlist.drive(output, cover.value ? CellKind::any : CellKind::none, products, line);
  }
}

}  // namespace relucc
