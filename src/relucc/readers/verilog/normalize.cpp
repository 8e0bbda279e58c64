#include "relucc/readers/verilog/normalize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "relucc/core/error.hpp"

namespace relucc::verilog {
namespace {

bool is_constant_net(Net net) { return net < first_wire_net; }

/// `a === 1'bx` is false wherever `a` has a value, just as `a != a` is. So is a case item with an
/// x.
void rewrite_test_for_x(DesignCell& cell) {
  for (std::size_t k = 0; k < std::min(cell["A"].size(), cell["B"].size()); ++k) {
    const Net a = cell["A"][k];
    const Net b = cell["B"][k];
    if ((a == net_unknown) != (b == net_unknown)) {
      cell.type = cell.type == "$nex" ? "$eq" : "$ne";
      cell.field("A") = {a == net_unknown ? b : a};
      cell.field("B") = {a == net_unknown ? b : a};
      return;
    }
  }
}

void rewrite_cells(Design& design) {
  for (DesignCell& cell : design.cells) {
    const auto move = [&](std::string_view from, std::string_view to) {
      Nets nets = std::move(cell.field(from));
      cell.field(to) = std::move(nets);
    };
    if (cell.type == "$bmux" || cell.type == "$demux") {
      move("S", "B");
    } else if (cell.type == "$tribuf") {
      cell.type = "$mux";
      move("EN", "S");
      move("A", "B");
      cell.field("A") = {net_unknown};
    } else if (cell.type == "$eqx" || cell.type == "$nex" ||
               (cell.type == "$eq" && cell.id.find("$procmux") != std::string_view::npos)) {
      rewrite_test_for_x(cell);
    }
  }
}

/// The operands from which a cell may copy one bit of its result. Empty unless it only chooses.
std::vector<Net*> copied_nets(DesignCell& cell, std::size_t bit) {
  std::vector<Net*> nets;
  if (cell.type == "$buf" || cell.type == "$mux" || cell.type == "$bwmux" || cell.type == "$pmux") {
    const std::size_t width = cell["Y"].size();
    for (auto& [name, operand] : cell.fields) {
      for (std::size_t k = bit; (name == "A" || name == "B") && k < operand.size(); k += width) {
        nets.push_back(&operand[k]);
      }
    }
  }
  return nets;
}

/// Where slang takes a combinational block to assign a variable on every path, it lets the other
/// paths read the variable itself. That is a latch, and no cycle.
void cut_held_values(Design& design) {
  const std::vector<Driver> drivers = design.drivers();
  std::vector<Net> reached_from(design.net_count);
  for (std::size_t number = 0, count = design.wires.size(); number < count; ++number) {
    DesignWire held = design.wires[number];
    const auto first_held = static_cast<Net>(design.net_count);
    bool is_read = false;
    for (const Net variable : held.is_named() ? held.nets() : Nets()) {
      for (Nets waiting{variable}; !waiting.empty();) {
        const Driver& driver = drivers[waiting.back()];
        waiting.pop_back();
        if (driver.cell == Driver::none) {
          continue;
        }
        for (Net* operand : copied_nets(design.cells[driver.cell], driver.bit)) {
          if (*operand == variable) {
            *operand = first_held + (variable - held.first);
            is_read = true;
          } else if (!is_constant_net(*operand) && *operand < drivers.size() &&
                     !design.wire_of(*operand).is_named() &&
                     std::exchange(reached_from[*operand], variable) != variable) {
            waiting.push_back(*operand);
          }
        }
      }
    }
    if (is_read) {
      held.first = first_held;
      held.direction = Direction::none;
      held.initial.clear();
      held.is_held = true;
      design.net_count += held.width;
      design.wires.push_back(std::move(held));
    }
  }
}

/// "core/alu", from "\core.alu.sum" or from "$flatten\core.\alu.$add$...".
std::string scope_of(std::string_view id) {
  constexpr std::string_view flattened = "$flatten";
  const std::size_t end = id.starts_with(flattened) ? id.find(".$")
                          : id.starts_with('\\')    ? id.rfind('.')
                                                    : std::string_view::npos;
  std::string path(id.substr(0, end == std::string_view::npos ? 0 : end));
  path.erase(0, path.find('\\'));
  std::erase(path, '\\');
  std::ranges::replace(path, '.', '/');
  return path;
}

/// slang's cells have no paths, so each takes that of the nearest named wire or array that it
/// feeds.
void infer_scopes(Design& design) {
  const std::vector<Driver> drivers = design.drivers();
  std::vector<bool> is_placed(design.cells.size());
  std::vector<std::uint32_t> placed;
  const auto place = [&](std::uint32_t cell, const std::string& scope) {
    if (cell != Driver::none && !is_placed[cell]) {
      is_placed[cell] = true;
      design.cells[cell].scope = scope;
      placed.push_back(cell);
    }
  };
  for (std::uint32_t id = 0; id < design.cells.size(); ++id) {
    const DesignCell& cell = design.cells[id];
    if (cell.type.starts_with("$memwr")) {
      place(id, scope_of(cell.memory));
    } else if (const auto result = cell.result(); !result.empty() && !is_constant_net(result[0]) &&
                                                  design.wire_of(result[0]).is_named()) {
      place(id, scope_of(design.wire_of(result[0]).id));
    }
  }
  for (std::size_t next = 0; next < placed.size();) {
    const DesignCell& cell = design.cells[placed[next++]];
    for (const auto& [name, nets] : cell.fields) {
      for (const Net net : nets) {
        place(drivers[net].cell, cell.scope);
      }
    }
  }
}

/// slang reads a[i] with a multiplexer over all words, and others after it that test the range.
void mark_indexing(Design& design) {
  const std::vector<Driver> drivers = design.drivers();
  const auto chooses_between_x_and_word = [&](Net x, Net word) {
    return x == net_unknown && drivers[word].cell != Driver::none &&
           design.cells[drivers[word].cell].is_indexing;
  };
  for (DesignCell& cell : design.cells) {
    cell.is_indexing = cell.type == "$bmux" || cell.type == "$shiftx";
  }
  for (DesignCell& cell : design.cells) {
    const Net a = cell.bit("A", 0);
    const Net b = cell.bit("B", 0);
    cell.is_indexing = cell.is_indexing ||
                       (cell.type == "$mux" &&
                        (chooses_between_x_and_word(a, b) || chooses_between_x_and_word(b, a)));
  }
}

/// Whether the net is a copy of the sign of a signed wire, whose lowest bit `lowest` copies.
bool is_sign_of_word(Design& design, const std::vector<Driver>& drivers, Net lowest, Net net) {
  const auto source = [&](Net copy) {
    for (std::size_t hops = 0; hops < design.cells.size() && !is_constant_net(copy); ++hops) {
      const Driver& driver = drivers[copy];
      if (design.wire_of(copy).is_named() || design.wire_of(copy).is_signed ||
          driver.cell == Driver::none) {
        break;
      }
      // An address is x where its statement is not reached.
      std::vector<Net*> nets = copied_nets(design.cells[driver.cell], driver.bit);
      std::erase_if(nets, [](const Net* one) { return *one == net_unknown; });
      if (nets.size() != 1) {
        break;
      }
      copy = *nets[0];
    }
    return copy;
  };
  net = source(net);
  if (is_constant_net(net)) {
    return false;
  }
  const DesignWire& wire = design.wire_of(net);
  return wire.is_signed && net + 1 == wire.first + wire.width && source(lowest) == wire.first;
}

/// $signed leaves no trace in the netlist, but an array's negative bound may give it away.
bool fits_only_if_signed(const Design& design, const DesignCell& port) {
  const auto found = design.memories.find(port.memory);
  const std::int64_t values = std::int64_t{1} << port["ADDR"].size();
  return found != design.memories.end() && found->second.offset < 0 &&
         values > found->second.offset + static_cast<std::int64_t>(found->second.size);
}

void extend_signed_addresses(Design& design) {
  const std::vector<Driver> drivers = design.drivers();
  for (DesignCell& cell : design.cells) {
    if (const std::span<const Net> address = cell["ADDR"];
        !address.empty() && address.size() < signed_address_bits &&
        (is_sign_of_word(design, drivers, address.front(), address.back()) ||
         fits_only_if_signed(design, cell))) {
      cell.field("ADDR").resize(signed_address_bits, Net{address.back()});
    }
  }
}

/// Yosys turns m[i][j] into the one address i * size + j, so a `j` past its row lands in the next.
/// Up to the versions that have slang, those cells are told by their line, which is 0.
std::optional<std::string_view> guard_rows(Design& design,
                                           const std::set<std::uint32_t>& row_sizes) {
  const std::vector<Driver> drivers = design.drivers();
  const auto is_made_up = [](const DesignCell& cell, std::string_view type) {
    return cell.type == type && cell.id.find(":0$") != std::string_view::npos;
  };
  std::optional<std::string_view> unchecked;
  for (DesignCell& cell : design.cells) {
    if (!is_made_up(cell, "$add") || std::ranges::all_of(cell["B"], is_constant_net)) {
      continue;
    }
    const std::uint32_t start = drivers[cell.bit("A", 0)].cell;
    std::uint32_t size = row_sizes.size() == 1 ? *row_sizes.begin() : 0;
    if (start != Driver::none && is_made_up(design.cells[start], "$mul")) {
      size = design.cells[start].number("B");
    } else if (!std::ranges::all_of(cell["A"], is_constant_net)) {
      continue;
    }
    if (size == 0) {
      unchecked = cell.source;
      continue;
    }
    cell.type = "$row_address";
    for (Nets& bits = cell.field("ROW"); size != 0; size /= 2) {
      bits.push_back(size % 2 == 0 ? net_zero : net_one);
    }
  }
  return unchecked;
}

}  // namespace

// slang numbers ports in an order of its own, and marks none as signed.
void normalize_slang(Design& design, std::span<const DeclaredPort> ports) {
  std::map<std::string_view, std::size_t> positions;
  for (const DeclaredPort& port : ports) {
    positions.emplace(port.name, positions.size());
  }
  for (DesignWire& wire : design.wires) {
    if (wire.direction != Direction::none) {
      const auto found = positions.find(wire.id.substr(1));
      if (found == positions.end()) {
        fail_at(wire.source, fmt::format("port {} is not one plain signal of the module's header",
                                         in_quotes(wire.id.substr(1))));
      }
      wire.port = static_cast<std::int64_t>(found->second);
      wire.is_signed = ports[found->second].is_signed;
    }
  }
  infer_scopes(design);
  mark_indexing(design);
  cut_held_values(design);
  rewrite_cells(design);
}

std::optional<std::string_view> normalize_classic(Design& design,
                                                  const std::set<std::uint32_t>& row_sizes) {
  for (DesignCell& cell : design.cells) {
    cell.scope = cell.id.starts_with('$') ? scope_of(cell.id) : "";
  }
  extend_signed_addresses(design);
  rewrite_cells(design);
  return row_sizes.empty() ? std::nullopt : guard_rows(design, row_sizes);
}

}  // namespace relucc::verilog
