#include <algorithm>
#include <optional>

#include "relucc/gadgets/lean/tables.hpp"
#include "relucc/gadgets/lean/words.hpp"

namespace relucc::gadgets {
namespace {

bool is_open(double value) { return std::isnan(value); }

// The values where one address bit is `side`, or where either side has one if there is no `side`.
std::vector<double> without_bit(const std::vector<double>& values, std::size_t bit,
                                std::optional<bool> side) {
  const std::size_t mask = std::size_t{1} << bit;
  std::vector<double> result;
  result.reserve(values.size() / 2);
  for (std::size_t entry = 0; entry < values.size(); ++entry) {
    if ((entry & mask) == 0) {
      result.push_back(values[side.value_or(is_open(values[entry])) ? entry | mask : entry]);
    }
  }
  return result;
}

bool depends_on_bit(const std::vector<double>& values, std::size_t bit) {
  const std::size_t mask = std::size_t{1} << bit;
  for (std::size_t entry = 0; entry < values.size(); ++entry) {
    if (values[entry] < values[entry ^ mask]) {
      return true;
    }
  }
  return false;
}

// Drops the address bits that are constant or make no difference. Returns the places of the others.
std::vector<std::size_t> drop_idle_bits(Lookup& lookup) {
  std::vector<std::size_t> places;
  for (std::size_t bit = lookup.address.size(); bit-- > 0;) {
    const Affine& form = lookup.address[bit];
    const auto side = form.is_constant() ? std::optional(form.bias() != 0) : std::nullopt;
    if (!side && std::ranges::any_of(lookup.results, [&](const std::vector<double>& values) {
          return depends_on_bit(values, bit);
        })) {
      places.insert(places.begin(), bit);
      continue;
    }
    for (std::vector<double>& values : lookup.results) {
      values = without_bit(values, bit, side);
    }
    lookup.address.erase(lookup.address.begin() + static_cast<std::ptrdiff_t>(bit));
  }
  return places;
}

// How many of the bits differ from the pattern.
Affine mismatches(Bits bits, std::size_t pattern) {
  return sum(list_of(
      bits.size(), [&](std::size_t k) { return (pattern >> k) % 2 == 1 ? 1 - bits[k] : bits[k]; }));
}

// The sum of parts of which at most one is not 0. The certificate cannot know that, so where their
// bounds would add up past the format, they are summed in groups, each with a claim.
Affine sum_of_exclusive(Context& context, Word parts) {
  Range bounds;
  for (const Affine& part : parts) {
    bounds.low = std::min(bounds.low, context.range(part).low);
    bounds.high = std::max(bounds.high, context.range(part).high);
  }
  const double room = context.capacity() / std::max(2 * bounds.magnitude(), 1.0);
  const auto group = static_cast<std::size_t>(std::max(room, 2.0));
  while (parts.size() > 1) {
    Word totals;
    for (std::size_t first = 0; first < parts.size(); first += group) {
      totals.push_back(context.draft.claim(sum(part_of(parts, first, group)), bounds));
    }
    parts = std::move(totals);
  }
  return parts.empty() ? Affine() : parts[0];
}

// The values form a matrix: the upper address bits choose a row, and the lower ones a column.
class Matrix {
 public:
  Matrix(Context& context, Bits address, std::size_t column_bits,
         std::map<std::size_t, Affine>& codes)
      : context_(&context),
        columns_(address.first(column_bits)),
        rows_(address.subspan(column_bits)),
        codes_(&codes) {}

  // With u the one-hot code of the rows and v ≤ C: r(Σ_i u_i v_ij - C · mismatches_j) is the value
  // in the column j that the address has, and 0 in every other.
  Affine read(const std::vector<double>& values) {
    const std::size_t width = std::size_t{1} << columns_.size();
    const std::vector<double> usual = commonest_row(values, width);
    Word parts;
    for (std::size_t column = 0; column < width; ++column) {
      const Affine value = column_value(values, width, column, usual[column]);
      const double most = context_->range(value).high;
      if (most > 0) {
        Affine misses = mismatches(columns_, column);
        if ((context_->range(misses).high + 1) * most > context_->capacity()) {
          misses = 1 - context_->relu(1 - misses);
        }
        parts.push_back(context_->relu(value - most * misses));
      }
    }
    return sum_of_exclusive(*context_, std::move(parts));
  }

 private:
  // Rows like this one need no neuron: they are what is left when no other row's is 1.
  static std::vector<double> commonest_row(const std::vector<double>& values, std::size_t width) {
    std::map<std::vector<double>, std::size_t> counts;
    for (std::size_t first = 0; first < values.size(); first += width) {
      const auto part = std::span(values).subspan(first, width);
      if (!std::ranges::all_of(part, is_open)) {
        std::vector<double> row(part.begin(), part.end());
        std::ranges::replace_if(row, is_open, 0.0);
        ++counts[std::move(row)];
      }
    }
    return counts.empty() ? std::vector<double>(width)
                          : std::ranges::max_element(counts, {}, [](const auto& row) {
                              return row.second;
                            })->first;
  }

  Affine column_value(const std::vector<double>& values, std::size_t width, std::size_t column,
                      double usual) {
    Word changes;
    Range bounds{usual, usual, 0};
    for (std::size_t row = 0; row * width < values.size(); ++row) {
      if (const double value = values[row * width + column]; !is_open(value) && value != usual) {
        changes.push_back((value - usual) * code(row));
        bounds = {std::min(bounds.low, value), std::max(bounds.high, value), 0};
      }
    }
    return context_->draft.claim(usual + sum_of_exclusive(*context_, std::move(changes)), bounds);
  }

  const Affine& code(std::size_t row) {
    const auto [entry, is_new] = codes_->try_emplace(row);
    if (is_new) {
      entry->second = context_->relu(1 - mismatches(rows_, row));
    }
    return entry->second;
  }

  Context* context_;
  Bits columns_;
  Bits rows_;
  std::map<std::size_t, Affine>* codes_;
};

// Rows cost a neuron each, shared among all results, and columns one for each result.
std::size_t best_column_bits(const Lookup& lookup) {
  const auto results = static_cast<double>(lookup.results.size() * lookup.sharers);
  const auto bits = static_cast<int>(lookup.address.size());
  const auto neurons = [&](int columns) {
    const double rows = bits - columns <= 1 ? 0 : power_of_two(bits - columns) - 1;
    return rows + (columns == 0 ? 0 : results * power_of_two(columns));
  };
  int best = 0;
  for (int columns = 1; columns <= bits; ++columns) {
    best = neurons(columns) < neurons(best) ? columns : best;
  }
  return static_cast<std::size_t>(best);
}

}  // namespace

Word look_up(Context& context, Lookup lookup) {
  const std::vector<std::size_t> places = drop_idle_bits(lookup);
  const std::size_t column_bits = best_column_bits(lookup);
  std::uint64_t row_bits = 0;
  for (const std::size_t place : std::span(places).subspan(column_bits)) {
    row_bits |= std::uint64_t{1} << place;
  }
  std::map<std::size_t, Affine> own_codes;
  Matrix matrix(context, lookup.address, column_bits,
                lookup.owners.empty() ? own_codes : context.codes[{lookup.owners, row_bits}]);
  return list_of(lookup.results,
                 [&](const std::vector<double>& values) { return matrix.read(values); });
}

}  // namespace relucc::gadgets
