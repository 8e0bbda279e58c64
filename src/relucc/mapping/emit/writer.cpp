#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "relucc/mapping/emit/writer.hpp"

namespace relucc::mapping {
namespace {

Range integers(std::int64_t low, std::int64_t high) {
  return {static_cast<double>(low), static_cast<double>(high), 0};
}

/// The range of each neuron's sum, over the 16 inputs.
std::array<Range, 3> recipe_ranges(const Recipe& recipe) {
  std::array<Range, 3> ranges{};
  for (unsigned point = 0; point < 16; ++point) {
    std::array<int, 8> values{};
    for (unsigned input = 0; input < 4; ++input) {
      values[input] = static_cast<int>((point >> input) & 1U);
    }
    values[Recipe::bias] = 1;
    for (std::size_t neuron = 0; neuron < recipe.neurons; ++neuron) {
      int total = 0;
      for (std::size_t place = 0; place < values.size(); ++place) {
        total += recipe.rows[neuron][place] * values[place];
      }
      // Every neuron's sum takes both signs, so a range may start from zero.
      ranges[neuron].low = std::min<double>(ranges[neuron].low, total);
      ranges[neuron].high = std::max<double>(ranges[neuron].high, total);
      values[Recipe::first_neuron + neuron] = std::max(total, 0);
    }
  }
  return ranges;
}

}  // namespace

CellWriter::CellWriter(const Cover& cover, const Settings& settings,
                       std::vector<std::uint32_t> gates, Draft& draft)
    : cover_(&cover),
      gates_(std::move(gates)),
      values_(choose_values(cover, settings)),
      storage_(settings.shallow ? Storage::beside : Storage::when_cheaper),
      is_sparse_(settings.sparse),
      draft_(&draft),
      written_(cover.size()) {
  written_[0].length = 1;
}

void CellWriter::bind(Node leaf, const Affine& form) { record(leaf, form); }

Affine CellWriter::write(Literal literal, std::uint32_t gate) {
  std::vector<std::pair<Node, std::size_t>> path;
  const auto enter = [&](Node node, std::uint32_t reader_gate) {
    if (written_[node].length == 0) {
      path.emplace_back(node, 0);
      gates_[node] = gates_[node] == no_gate ? reader_gate : gates_[node];
    }
  };
  enter(literal.signal(), gate);
  while (!path.empty()) {
    const Node node = path.back().first;
    const std::vector<Pin>& pins = cover_->cell(node).pins;
    if (const std::size_t next = path.back().second++; next < pins.size()) {
      enter(pins[next].literal.signal(), gates_[node]);
    } else {
      draft_->set_gate(gates_[node]);
      const Affine value = write_cell(node);
      record(node, values_[node] == Use::exact ? draft_->claim(value, bit_range, storage_) : value);
      path.pop_back();
    }
  }
  return form(literal);
}

std::optional<Affine> CellWriter::find(Literal literal) const {
  literal = cover_->original(literal);
  const bool is_bit =
      written_[literal.signal()].length > 0 && values_[literal.signal()] == Use::exact;
  return is_bit ? std::optional(form(literal)) : std::nullopt;
}

Affine CellWriter::form(Literal literal) const {
  const Reading& reading = written_[literal.signal()].reading;
  return literal.negated() ? Reading{reading.step, -reading.scale, 1 - reading.offset}.form()
                           : reading.form();
}

void CellWriter::record(Node node, const Affine& form) {
  // A longer sum will have been stored, or is not worth telling from one that has.
  constexpr std::uint32_t longest = 64;
  const Reading reading = draft_->reading(form);
  const Steps& steps = draft_->steps();
  while (step_lengths_.size() < steps.size()) {
    const std::size_t step = step_lengths_.size();
    std::uint32_t length = 0;
    if (steps.kind[step] == StepKind::sum) {
      for (const std::uint32_t source : steps.form.sources(step)) {
        length += step_lengths_[source];
      }
    }
    step_lengths_.push_back(std::clamp(length, 1U, longest));
  }
  written_[node] = {reading, reading.step == no_step ? 1 : step_lengths_[reading.step]};
}

Affine CellWriter::write_cell(Node node) {
  const Cell& cell = cover_->cell(node);
  switch (cell.shape) {
    case Shape::sum: {
      Affine total(cell.bias);
      for (const Pin& pin : cell.pins) {
        total.add(form(pin.literal), pin.tag);
      }
      return total;
    }
    case Shape::table:
      return cell.pins.size() <= 4 ? write_recipe(cell, cover_->readers(node)) : write_cubes(cell);
    case Shape::chain:
      return write_chain(cell, values_[node]);
    case Shape::parity:
      return write_parity(cell);
    default:
      throw InternalError("a cell reads a gate that has not been lowered");
  }
}

// An integer that is at least 1 just where the chain is true.
Affine CellWriter::chain_form(std::span<const Pin> pins) const {
  std::vector<Affine> parts{1};
  Margin margin;
  for (std::size_t pin = 0; pin < pins.size(); pin += link_pins(pins[pin].tag)) {
    const std::int32_t link = pins[pin].tag;
    const Affine voter = link == vote_link ? form(pins[pin + 1].literal) : Affine(link == or_link);
    parts.push_back(static_cast<double>(margin.weight(link)) *
                    (form(pins[pin].literal) + voter - 1));
    margin = margin.joined(link);
  }
  return sum(parts);
}

// For an integer t, "t >= 1" is r(t) if t <= 1, and in general r(t) - r(t - 1), or r(1 - r(1 - t)).
// For a bit x and t <= 1, "x or t >= 1" is x + r(t - x).
Affine CellWriter::write_chain(const Cell& cell, Use use) {
  if (use != Use::exact) {
    const Affine t = chain_form(cell.pins);
    return use == Use::high ? draft_->relu(t) : 1 - draft_->relu(1 - t);
  }
  const Margin whole = margin_of(cell.pins);
  const bool is_guarded = whole.is_guarded && whole.up > 1 && whole.down > 1;
  // The complement is a chain too. Take the one whose neurons reach less far.
  const bool invert = is_guarded ? cell.pins.back().tag == and_link
                                 : (whole.down < whole.up) != (cell.price.layers == 2);
  std::vector<Pin> pins;
  copy_chain(cell.pins, invert, pins);
  const Affine t = chain_form(std::span(pins).first(pins.size() - (is_guarded ? 1 : 0)));
  Affine bit;
  if (is_guarded) {
    bit = form(pins.back().literal) + draft_->relu(t - form(pins.back().literal));
  } else if (cell.price.layers == 2) {
    bit = draft_->relu(1 - draft_->relu(1 - t));
  } else {
    bit = draft_->relu(t);
    bit -= draft_->relu(t - 1);
  }
  return invert ? 1 - bit : bit;
}

// For an integer s in [0, 2c], s - 2 r(s - c) folds it into [0, c] and keeps its parity. In one
// layer, the parity is s - 2 r(s - 1) + 2 r(s - 2) - ...
Affine CellWriter::write_parity(const Cell& cell) {
  Affine total;
  for (const Pin& pin : cell.pins) {
    total += form(pin.literal);
  }
  auto top = static_cast<std::int64_t>(cell.pins.size());
  if (cell.flat) {
    // With s in a neuron too, readers do not inherit the terms of every pin.
    Affine bit = is_sparse_ && top > 2 ? draft_->neuron(total, integers(0, top)) : total;
    for (std::int64_t kink = 1; kink < top; ++kink) {
      bit.add(draft_->relu(total - static_cast<double>(kink), integers(-kink, top - kink)),
              kink % 2 == 1 ? -2 : 2);
    }
    return bit;
  }
  while (top > 1) {
    const auto crease =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(top - 1)));
    total -= 2 * draft_->relu(total - static_cast<double>(crease), integers(-crease, top - crease));
    top = crease;
  }
  return total;
}

Affine CellWriter::write_recipe(const Cell& cell, std::uint32_t readers) {
  const Wiring wiring = shortest_wiring(cell, readers);
  const Recipe& recipe = recipes()[wiring.recipe];
  std::array<Affine, Recipe::bias> values;
  for (unsigned input = 0; input < 4; ++input) {
    if (wiring.source[input] < cell.pins.size()) {
      values[input] =
          form(cell.pins[wiring.source[input]].literal ^ (((wiring.flips >> input) & 1U) != 0));
    }
  }
  const auto row_form = [&](const Recipe::Row& row) {
    Affine total(row[Recipe::bias]);
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (row[place] != 0) {
        total.add(values[place], row[place]);
      }
    }
    return total;
  };
  const std::array<Range, 3> ranges = recipe_ranges(recipe);
  for (std::size_t neuron = 0; neuron < recipe.neurons; ++neuron) {
    values[Recipe::first_neuron + neuron] =
        draft_->relu(row_form(recipe.rows[neuron]), ranges[neuron]);
  }
  const Affine bit = row_form(recipe.rows[recipe.neurons]);
  return (wiring.flips & 16U) != 0 ? 1 - bit : bit;
}

// A symmetric function has several wirings. A mux, say, can pass either branch on to its readers.
Wiring CellWriter::shortest_wiring(const Cell& cell, std::uint32_t readers) const {
  const auto terms = [&](const Wiring& wiring) {
    const Recipe& recipe = recipes()[wiring.recipe];
    std::uint64_t total = 0;
    for (std::size_t input = 0; input < 4; ++input) {
      const std::size_t pin = wiring.source[input];
      const std::uint64_t length =
          pin < cell.pins.size() ? written_[cell.pins[pin].literal.signal()].length : 0;
      for (std::size_t row = 0; row <= recipe.neurons; ++row) {
        const std::uint64_t copies = row == recipe.neurons ? 2 * readers : 1;
        total += recipe.rows[row][input] != 0 ? copies * length : 0;
      }
    }
    return total;
  };
  const std::span<const Wiring> all = wirings(cell.truth, cell.flat);
  const Recipe& recipe = recipes()[all[0].recipe];
  const auto output = std::span(recipe.rows[recipe.neurons]).first(4);
  if (std::ranges::count(output, 0) == 4) {
    return all[0];
  }
  std::pair best{terms(all[0]), all[0]};
  for (const Wiring& wiring : all.subspan(1)) {
    if (const std::uint64_t count = terms(wiring); count < best.first) {
      best = {count, wiring};
    }
  }
  return best.second;
}

Affine CellWriter::write_cubes(const Cell& cell) {
  Affine total;
  for (const Cube& cube : cube_sums_.cubes(cell.truth)) {
    Affine all(1);
    for (unsigned pin = 0; pin < cell.pins.size(); ++pin) {
      if ((((cube.ones | cube.zeros) >> pin) & 1U) != 0) {
        all -= form(cell.pins[pin].literal ^ (((cube.ones >> pin) & 1U) != 0));
      }
    }
    total.add(draft_->relu(all), cube.sign);
  }
  return total;
}

}  // namespace relucc::mapping
