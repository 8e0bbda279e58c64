#include <algorithm>
#include <limits>
#include <optional>

#include "relucc/gadgets/lean/numbers.hpp"
#include "relucc/gadgets/lean/tables.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

constexpr double never_occurs = std::numeric_limits<double>::quiet_NaN();

// Some neighbouring operands of a table, as one whole number below `count`, or as a word.
struct Field {
  Word value;
  bool is_word = false;
  std::size_t count = 0;

  [[nodiscard]] std::size_t bits() const {
    return static_cast<std::size_t>(std::bit_width(count - 1));
  }
};

// Numbers are joined while the format allows, since each field is padded to a power of two.
std::vector<Field> table_fields(const Context& context, const Site& site) {
  std::vector<Field> fields;
  for (std::size_t k = 0; k < site.operands.size(); ++k) {
    const Type& type = site.types[k];
    const auto count = static_cast<std::size_t>(type.value_count());
    if (type.is_bits()) {
      fields.push_back({site.operands[k], true, count});
      continue;
    }
    const Affine rank = (1 / type.range().step()) * (site.number(k) - type.range().low);
    if (!fields.empty() && !fields.back().is_word &&
        4 * static_cast<double>(fields.back().count * count) <= context.capacity()) {
      fields.back().value[0].add(rank, static_cast<double>(fields.back().count));
      fields.back().count *= count;
    } else {
      fields.push_back({{rank}, false, count});
    }
  }
  return fields;
}

Word address_of(Context& context, std::span<const Field> fields) {
  Word address;
  for (const Field& field : fields) {
    std::ranges::move(
        field.is_word ? field.value : resized(digits_of(context, field.value[0]), field.bits()),
        std::back_inserter(address));
  }
  return address;
}

// Lists a value for each pattern of the address, given one for each entry of the table.
template <typename Value>
std::vector<double> by_address(std::span<const Field> fields, Value value_of) {
  const auto bits = sum_of<std::size_t>(fields, &Field::bits);
  std::vector<double> values(std::size_t{1} << bits, never_occurs);
  for (std::size_t pattern = 0; pattern < values.size(); ++pattern) {
    std::size_t rest = pattern;
    std::size_t entry = 0;
    std::size_t stride = 1;
    bool occurs = true;
    for (const Field& field : fields) {
      const std::size_t rank = rest % (std::size_t{1} << field.bits());
      occurs = occurs && rank < field.count;
      entry += rank * stride;
      stride *= field.count;
      rest >>= field.bits();
    }
    values[pattern] = occurs ? value_of(entry) : never_occurs;
  }
  return values;
}

// Through values at 0, 1, 2, ...: the first line, and r(x - k) times each change of slope.
// One layer, and empty where it would be the larger gadget or its terms would pass the format.
std::optional<Affine> broken_line(Context& context, const Affine& rank,
                                  std::span<const double> values, const Range& range) {
  const auto count = static_cast<double>(values.size());
  const auto slope = [&](std::size_t k) {
    return k + 1 < values.size() ? exact_sum(values[k + 1], -values[k]) : 0;
  };
  const double most_corners =
      std::max(2 * std::sqrt(count) + 2 * std::log2(count), context.options.shallow ? 256.0 : 0.0);
  std::vector<std::size_t> corners;
  double reach = std::abs(values[0]) + std::abs(slope(0)) * count;
  for (std::size_t k = 1; k + 1 < values.size(); ++k) {
    if (slope(k) != slope(k - 1)) {
      corners.push_back(k);
      reach += std::abs(slope(k) - slope(k - 1)) * (count - static_cast<double>(k));
    }
    if (static_cast<double>(corners.size()) > most_corners) {
      return std::nullopt;
    }
  }
  if (reach > context.capacity() * range.step()) {
    return std::nullopt;
  }
  Word terms{values[0] + slope(0) * rank};
  for (const std::size_t k : corners) {
    terms.push_back((slope(k) - slope(k - 1)) * context.relu(rank - static_cast<double>(k)));
  }
  const auto [low, high] = std::ranges::minmax(values);
  return context.draft.claim(sum(terms), {low, high, range.exponent});
}

// `make_lookup` gives the address, which a broken line does not need.
template <typename MakeLookup>
Affine number_table(Context& context, std::span<const Field> fields, std::span<const double> values,
                    const Range& range, MakeLookup make_lookup) {
  if (fields.size() == 1 && !fields[0].is_word) {
    if (std::optional<Affine> line = broken_line(context, fields[0].value[0], values, range)) {
      return *line;
    }
  }
  const double low = std::ranges::min(values);
  Lookup lookup = make_lookup();
  lookup.results.push_back(by_address(
      fields, [&](std::size_t entry) { return exact_sum(values[entry], -low) / range.step(); }));
  return low + range.step() * look_up(context, std::move(lookup))[0];
}

// Several bits go through the lookup as one number, whose digits then cost two neurons each where
// a result of their own would cost a neuron for each column. It takes layers, though.
std::size_t packed_bits(const Context& context, std::size_t address_bits, std::size_t width) {
  const std::size_t spare = address_bits / 2 + 3;
  const bool pays = address_bits > 4 && spare < limb_bits(context, 0);
  return pays && !context.options.shallow ? even_block(width, limb_bits(context, spare)) : 1;
}

Word table_by_lookup(Context& context, const Site& site, std::span<const Field> fields) {
  const std::span<const double> values = site.gate.parameters;
  const auto make_lookup = [&] {
    const std::vector<Wire> owners(site.gate.operands.begin(), site.gate.operands.end());
    const auto [address, is_new] = context.addresses.try_emplace(owners);
    if (is_new) {
      address->second = address_of(context, fields);
    }
    return Lookup{address->second, {}, owners, site.sharers};
  };
  const std::size_t width = site.gate.type.columns();
  if (width == 1) {
    return {number_table(context, fields, values, site.gate.type.range(), make_lookup)};
  }
  Lookup lookup = make_lookup();
  const std::size_t pack = packed_bits(context, lookup.address.size(), width);
  for (std::size_t first = 0; first < width; first += pack) {
    lookup.results.push_back(by_address(fields, [&](std::size_t entry) {
      double number = 0;
      for (std::size_t bit = std::min(first + pack, width); bit-- > first;) {
        number = 2 * number + values[entry * width + bit];
      }
      return number;
    }));
  }
  Word result;
  for (const Affine& number : look_up(context, std::move(lookup))) {
    std::ranges::move(resized(digits_of(context, number), pack), std::back_inserter(result));
  }
  result.resize(width);
  return result;
}

}  // namespace

// A truth table with structure may be smaller as a decision diagram, though deeper. The lookup's
// steps are then left unread, so that is tried only where such steps are dropped.
Word lean_table(Context& context, const Site& site) {
  const std::vector<Field> fields = table_fields(context, site);
  const std::size_t first_step = context.draft.steps().size();
  Word result = table_by_lookup(context, site, fields);
  const LowerOptions& options = context.options;
  if (!options.merge || options.shallow || options.patchable || !site.gate.type.is_bits() ||
      !std::ranges::all_of(fields, &Field::is_word)) {
    return result;
  }
  const auto neurons = static_cast<std::size_t>(std::ranges::count(
      std::span(context.draft.steps().kind).subspan(first_step), StepKind::relu));
  return decision_diagram(context, address_of(context, fields), site.gate.parameters, result.size(),
                          neurons)
      .value_or(result);
}

Affine value_by_rank(Context& context, const Affine& rank, std::span<const double> values,
                     const Type& type) {
  const std::vector<Field> fields{{{rank}, false, values.size()}};
  return number_table(context, fields, values, type.range(),
                      [&] { return Lookup{address_of(context, fields), {}}; });
}

}  // namespace relucc::gadgets
