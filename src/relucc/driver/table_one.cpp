#include "relucc/driver/table_one.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "relucc/circuit/builder.hpp"

namespace relucc::table_one {
namespace {

double ceiling_log2(double value) { return std::ceil(std::log2(value)); }

std::string operands_text(std::size_t count, const Type& type) {
  return count == 1 ? to_string(type) : fmt::format("{} × {}", count, to_string(type));
}

// All but the bounds, for a circuit of one gate.
Row one_gate(GateKind kind, std::size_t count, const Type& type, std::string source,
             const std::vector<double>& parameters = {}, const std::optional<Type>& result = {}) {
  CircuitBuilder builder;
  std::vector<Wire> operands(count);
  std::ranges::generate(operands, [&] { return builder.input("", type); });
  builder.output("", builder.gate(kind, operands, parameters, result));
  return {std::string(definition(kind).name), operands_text(count, type), std::move(source),
          std::move(builder).finish()};
}

// The paper's identities and constants act on n numbers side by side.
Row side_by_side(GateKind kind, std::size_t count, const Type& type, std::string source) {
  CircuitBuilder builder;
  for (std::size_t k = 0; k < count; ++k) {
    const Wire input = builder.input("", type);
    builder.output("", kind == GateKind::constant ? builder.constant(type, -1.5)
                                                  : builder.gate(kind, {input}));
  }
  return {std::string(definition(kind).name), operands_text(count, type), std::move(source),
          std::move(builder).finish()};
}

Row bounded(Row row, double depth, double width, std::optional<double> parameters = {}) {
  row.depth = {depth};
  row.width = {width};
  row.parameters = {parameters};
  return row;
}

Row of_order(Row row, const std::string& order) {
  row.depth = row.width = {.order = order};
  return row;
}

// Lemma 9's bounds are in terms of the formula's own network. This one says that x and y agree
// wherever z has a 0.
Row quantifier_row(std::size_t bits) {
  const Type word = Type::bits(bits);
  CircuitBuilder body;
  const Wire x = body.input("x", word);
  const Wire y = body.input("y", word);
  const Wire z = body.input("z", word);
  const Wire allowed = body.gate(GateKind::bit_or, {body.gate(GateKind::equal, {x, y}), z});
  std::vector<Wire> places;
  places.reserve(bits);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    places.push_back(body.gate(GateKind::slice, {allowed}, {static_cast<double>(bit), 1}));
  }
  body.output("", bits == 1 ? places[0] : body.gate(GateKind::bit_and, places));
  const Counts formula =
      count(compile(body.circuit(), {.gates = Gates::paper, .layout = Layout::mlp}));

  CircuitBuilder builder;
  const std::vector<Wire> others{builder.input("y", word), builder.input("z", word)};
  const SubcircuitId id = builder.define("formula", std::move(body).finish());
  builder.output("", builder.quantify(GateKind::forall, id, others));
  const auto b = static_cast<double>(bits);
  return bounded({"forall", to_string(word), "Lemma 9", std::move(builder).finish()},
                 5 + b + static_cast<double>(formula.depth),
                 b + static_cast<double>(formula.width) + 3 * std::exp2(b),
                 13 * b + 1 + static_cast<double>(formula.nonzeros) + std::exp2(2 * b + 5));
}

// A function with no structure for either dictionary to use.
Row universal_row(int q) {
  const Type number = Type::fixed(q);
  const double points = number.value_count();
  std::mt19937_64 random(static_cast<std::uint64_t>(q));
  std::vector<double> values(static_cast<std::size_t>(points));
  std::ranges::generate(values, [&] { return value_at_rank(number, random() % values.size())[0]; });
  return bounded(one_gate(GateKind::table, 1, number, "Theorem 2", values, number), 4, 2 * points,
                 3 * points);
}

}  // namespace

std::vector<Row> rows(const Sizes& sizes) {
  using enum GateKind;
  const Type word = Type::bits(sizes.bits);
  const Type number = Type::fixed(sizes.q);
  const std::size_t many = sizes.count;
  const auto b = static_cast<double>(sizes.bits);
  const auto n = static_cast<double>(many);
  const double q = sizes.q;
  const double m = std::exp2(q + 1);
  const double half = std::ceil(n / 2);
  const Type code = Type::bits(2 * static_cast<std::size_t>(sizes.q) + 2);
  return {
      bounded(one_gate(decode, 1, code, "Proposition 1"), 1, 2 * q + 2, 2 * q + 10),
      bounded(one_gate(encode, 1, number, "Proposition 2"), 3 * ceiling_log2(2 * m + 1) + 9,
              4 * (q + 1) * (32 * m + 17), 404 * m + 256 * m * q + 155 * q + 171),
      bounded(one_gate(lshift, 1, word, "Lemma 20"), 1, b, 2 * b - 1),
      bounded(one_gate(rshift, 1, word, "Lemma 21"), 1, b, 2 * b - 1),
      bounded(one_gate(add, many, word, "Lemma 26"), 2 * b * n, b * ceiling_log2(n)),
      bounded(one_gate(mul, 2, word, "Lemma 31"), b * b, b * b),
      bounded(side_by_side(identity, many, number, "Table 1"), 1, 2 * n, 4 * n),
      of_order(one_gate(add, 2, number, "Lemma 32"), "O(q)"),
      of_order(one_gate(mul, 2, number, "Lemma 33"), "O(q²)"),
      bounded(side_by_side(constant, many, number, "Lemma 10"), 1, 2 * n, 4 * n),
      bounded(one_gate(at_least, 1, number, "Lemma 11", {1}), 2, 1, 5),
      bounded(one_gate(in_closed, 1, number, "Lemma 13", {1, 2}), 2, 2, 9),
      bounded(one_gate(is_point, many, number, "Lemma 14", std::vector(many, 1.0)), 4, 4 * n,
              18 * n + 5),
      bounded(one_gate(ceil, 1, number, "Lemma 15"), ceiling_log2(m + 1) + 4, m + 1, 32 * (m + 1)),
      bounded(one_gate(equal, 2, word, "Lemma 2"), 3, 2 * b, 9 * b),
      bounded(one_gate(nand, 2, word, "Lemma 3"), 2, b, 6 * b),
      bounded(one_gate(bit_not, 1, word, "Lemma 4"), 1, b, 3 * b),
      bounded(one_gate(bit_and, 2, word, "Lemma 5"), 1, b, 4 * b),
      bounded(one_gate(bit_or, 2, word, "Lemma 6"), 1, b, 6 * b),
      bounded(one_gate(bit_xor, 2, word, "Lemma 7"), 2, 2 * b, 8 * b),
      bounded(one_gate(imply, 2, word, "Lemma 8"), 1, b, 4 * b),
      quantifier_row(std::min<std::size_t>(sizes.bits, 8)),
      bounded(one_gate(max, many, number, "Lemma 22"), ceiling_log2(n), 3 * n, 16 * n),
      bounded(one_gate(median, 2 * many + 1, number, "Lemma 23"), 11 * n + 3, 6 * n + 3),
      bounded(one_gate(majority, 1, Type::bits(many), "Lemma 24"), 11 * half + 4, 6 * half + 3),
      universal_row(std::min(sizes.q, 6)),
  };
}

std::optional<Counts> measure(const Row& row, Gates gates, Layout layout) {
  try {
    return count(compile(row.circuit, {.gates = gates, .layout = layout}));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace relucc::table_one
