#include "relucc/core/progress.hpp"
#include "relucc/gadgets/paper/lemmas.hpp"

namespace relucc::gadgets::paper {
namespace {

// One bit for each entry of the table, of which exactly one is set. A word gives a coordinate for
// each of its bits.
Word universal_encoder(Context& context, const Site& site, std::size_t entries) {
  Word x;
  std::vector<int> places;
  for (std::size_t k = 0; k < site.operands.size(); ++k) {
    x.insert(x.end(), site.operands[k].begin(), site.operands[k].end());
    places.resize(x.size(), site.types[k].fraction());
  }
  return list_of(entries, [&](std::size_t entry) {
    report_turn("lowering a table", entry, entries);
    std::vector<double> point;
    std::size_t rest = entry;
    for (const Type& type : site.types) {
      const auto count = static_cast<std::size_t>(type.value_count());
      const std::vector<double> value = value_at_rank(type, rest % count);
      point.insert(point.end(), value.begin(), value.end());
      rest /= count;
    }
    return x.empty() ? Affine(1) : is_point(context, x, point, places);
  });
}

}  // namespace

Word table(Context& context, const Site& site) {
  const std::span<const double> values = site.gate.parameters;
  const std::size_t columns = site.gate.type.columns();
  const std::size_t entries = values.size() / columns;
  Word& code = context.encoders[{site.gate.operands.begin(), site.gate.operands.end()}];
  if (code.empty()) {
    code = universal_encoder(context, site, entries);
  }
  Word result;
  Word terms(entries);
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t entry = 0; entry < entries; ++entry) {
      terms[entry] = values[entry * columns + column] * code[entry];
    }
    result.push_back(context.draft.claim(sum(terms), site.gate.type.range()));
  }
  return result;
}

double table_neurons(std::span<const Type> types) {
  double entries = 1;
  for (const Type& type : types) {
    entries *= type.value_count();
  }
  return entries * point_neurons(static_cast<double>(sum_of<std::size_t>(types, &Type::columns)));
}

}  // namespace relucc::gadgets::paper
