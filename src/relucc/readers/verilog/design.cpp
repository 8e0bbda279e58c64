#include "relucc/readers/verilog/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <unordered_map>

#include "relucc/core/limits.hpp"
#include "relucc/io/lines.hpp"

namespace relucc::verilog {
namespace {

/// "file:3", from "file:3.5-3.9" in quotes. That may list several places, some with line 0.
std::string_view last_place(std::string_view quoted) {
  std::string_view best;
  for (std::size_t at = 1; at < quoted.size();) {
    const std::size_t end = std::min(quoted.find('|', at), quoted.size() - 1);
    const std::string_view place = quoted.substr(at, end - at);
    const std::size_t colon = place.rfind(':');
    if (colon != std::string_view::npos && !place.substr(colon).starts_with(":0")) {
      best = place.substr(0, place.find('.', colon));
    }
    at = end + 1;
  }
  return best;
}

/// Gives a cell with no place of its own that of a wire that it touches, and the other way round.
void borrow_places(Design& design) {
  for (DesignCell& cell : design.cells) {
    for (const auto& [name, nets] : cell.fields) {
      if (!nets.empty() && nets[0] >= first_wire_net) {
        std::string_view& wire =
            design.wires[&design.wire_of(nets[0]) - design.wires.data()].source;
        cell.source = cell.source.empty() ? wire : cell.source;
        wire = wire.empty() ? cell.source : wire;
      }
    }
  }
}

class RtlilParser {
 public:
  explicit RtlilParser(std::string_view text) : lines_(text, "Yosys's output") {}

  std::vector<Design> parse() && {
    while (lines_.next_words()) {
      next_ = 0;
      const std::string_view keyword = take();
      if (keyword == "attribute") {
        read_attribute();
      } else if (keyword == "module") {
        designs_.push_back({.id = take()});
        wires_.clear();
      } else if (!designs_.empty()) {
        read_member(keyword);
      }
      if (keyword != "attribute") {
        pending_ = {};
      }
    }
    std::ranges::for_each(designs_, borrow_places);
    return std::move(designs_);
  }

 private:
  struct Attributes {
    std::string_view source;
    Nets initial;
  };

  [[nodiscard]] std::string_view peek() const {
    return next_ < lines_.words().size() ? lines_.words()[next_] : std::string_view();
  }

  std::string_view take() {
    if (peek().empty()) {
      lines_.fail("the line ends too soon");
    }
    return lines_.words()[next_++];
  }

  [[nodiscard]] std::int64_t integer(std::string_view word) const {
    std::int32_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) {
      lines_.fail(fmt::format("expected a number, but found {}", in_quotes(word)));
    }
    return value;
  }

  /// Counts bits that are about to be stored.
  std::size_t admit(std::int64_t bits) {
    admitted_ += static_cast<std::size_t>(bits);
    if (bits < 0 || static_cast<std::size_t>(bits) > limits::columns || admitted_ > limits::gates) {
      fail_at(pending_.source, fmt::format("the design passes the limit of {} bits in a vector or "
                                           "memory, or of {} in all",
                                           limits::columns, limits::gates));
    }
    return static_cast<std::size_t>(bits);
  }

  /// "8'0101", with the top digit repeated where some are left out, or a 32-bit integer.
  Nets constant(std::string_view word) {
    const std::size_t mark = word.find('\'');
    Nets nets(admit(mark == std::string_view::npos ? 32 : integer(word.substr(0, mark))));
    if (mark == std::string_view::npos) {
      const auto value = static_cast<std::uint32_t>(integer(word));
      for (std::size_t k = 0; k < nets.size(); ++k) {
        nets[k] = (value >> k) & 1U;
      }
      return nets;
    }
    const std::string_view digits =
        word.substr(mark + (word.substr(mark).starts_with("'s") ? 2 : 1));
    for (std::size_t k = 0; k < nets.size() && !digits.empty(); ++k) {
      const char digit = k < digits.size() ? digits[digits.size() - 1 - k] : digits[0];
      nets[k] = digit != '0' && digit != '1'        ? net_unknown
                : digit == '1' && k < digits.size() ? net_one
                                                    : net_zero;
    }
    return nets;
  }

  /// A constant, "\wire", "\wire [3]" or "\wire [7:4]".
  Nets chunk() {
    const std::string_view word = take();
    if (word[0] != '\\' && word[0] != '$') {
      return constant(word);
    }
    const auto found = wires_.find(word);
    if (found == wires_.end()) {
      lines_.fail(fmt::format("the wire {} is not declared", in_quotes(word)));
    }
    const DesignWire& wire = designs_.back().wires[found->second];
    std::int64_t low = 0;
    auto end = static_cast<std::int64_t>(wire.width);
    if (peek().starts_with('[') && peek().ends_with(']')) {
      const std::string_view range = peek().substr(1, peek().size() - 2);
      const std::size_t colon = range.find(':');
      low = integer(colon == std::string_view::npos ? range : range.substr(colon + 1));
      end = integer(range.substr(0, colon)) + 1;
      if (low < 0 || end > static_cast<std::int64_t>(wire.width)) {
        lines_.fail(fmt::format("{} is outside the wire", in_quotes(peek())));
      }
      take();
    }
    Nets nets(admit(end - low));
    std::iota(nets.begin(), nets.end(), static_cast<Net>(wire.first + low));
    return nets;
  }

  /// A chunk, or "{ high ... low }".
  Nets signal() {
    if (peek() != "{") {
      return chunk();
    }
    Nets nets;
    for (take(); peek() != "}";) {
      const Nets part = chunk();
      nets.insert(nets.end(), part.rbegin(), part.rend());
    }
    take();
    std::ranges::reverse(nets);
    return nets;
  }

  void read_attribute() {
    const std::string_view name = take();
    if (name == "\\src") {
      pending_.source = last_place(take());
    } else if (name == "\\init" && !peek().starts_with('"')) {
      pending_.initial = signal();
    }
  }

  /// The options of a wire or memory, up to its id.
  std::map<std::string_view, std::int64_t> options() {
    std::map<std::string_view, std::int64_t> found{{"width", 1}};
    while (next_ + 1 < lines_.words().size()) {
      const std::string_view option = take();
      found[option] = option == "upto" || option == "signed" ? 1 : integer(take());
    }
    return found;
  }

  void read_wire(Design& design) {
    auto given = options();
    DesignWire wire{.id = take(),
                    .source = pending_.source,
                    .first = static_cast<Net>(design.net_count),
                    .width = admit(given["width"]),
                    .offset = given["offset"],
                    .upto = given.contains("upto"),
                    .initial = std::move(pending_.initial),
                    .is_signed = given.contains("signed")};
    for (const auto& [option, direction] : {std::pair{"input", Direction::input},
                                            {"output", Direction::output},
                                            {"inout", Direction::inout}}) {
      if (given.contains(option)) {
        wire.direction = direction;
        wire.port = given[option];
      }
    }
    design.net_count += wire.width;
    wires_[wire.id] = design.wires.size();
    design.wires.push_back(std::move(wire));
  }

  void read_field(DesignCell& cell) {
    while (peek() == "signed" || peek() == "real" || peek() == "unsized") {
      take();
    }
    const std::string_view name = take().substr(1);
    if (name == "MEMID") {
      const std::string_view quoted = take();
      for (std::size_t k = 1; k + 1 < quoted.size(); ++k) {
        cell.memory += quoted[quoted[k] == '\\' ? ++k : k];
      }
    } else if (!peek().starts_with('"')) {
      cell.fields.emplace_back(name, signal());
    }
  }

  void read_member(std::string_view keyword) {
    Design& design = designs_.back();
    if (keyword == "end") {
      in_cell_ = false;
    } else if (in_cell_ && !design.cells.empty()) {
      read_field(design.cells.back());
    } else if (keyword == "wire") {
      read_wire(design);
    } else if (keyword == "memory") {
      auto given = options();
      admit(given["width"] * given["size"]);
      const std::string_view id = take();
      design.memories[id] = {id, admit(given["width"]), admit(given["size"]), given["offset"]};
    } else if (keyword == "cell") {
      design.cells.push_back({take(), take(), pending_.source});
      in_cell_ = true;
    } else if (keyword == "connect") {
      design.cells.push_back({.type = "$buf", .fields = {{"Y", signal()}, {"A", signal()}}});
    } else if (keyword != "parameter") {
      lines_.fail(fmt::format("{} was not expected here", in_quotes(keyword)));
    }
  }

  Lines lines_;
  std::size_t next_ = 0;  // among the line's words
  std::vector<Design> designs_;
  std::unordered_map<std::string_view, std::size_t> wires_;
  Attributes pending_;
  bool in_cell_ = false;
  std::size_t admitted_ = 0;
};

}  // namespace

Nets DesignWire::nets() const {
  Nets all(width);
  std::iota(all.begin(), all.end(), first);
  return all;
}

std::string DesignWire::bit_name(std::size_t bit) const {
  const std::int64_t position = offset + static_cast<std::int64_t>(upto ? width - 1 - bit : bit);
  return width == 1 ? std::string(id.substr(1)) : fmt::format("{}[{}]", id.substr(1), position);
}

std::span<const Net> DesignCell::operator[](std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &std::pair<std::string_view, Nets>::first);
  return found == fields.end() ? std::span<const Net>() : found->second;
}

Net DesignCell::bit(std::string_view field, std::size_t k) const {
  const std::span<const Net> nets = (*this)[field];
  return nets.size() == 1 ? nets[0] : k < nets.size() ? nets[k] : net_zero;
}

std::uint32_t DesignCell::number(std::string_view parameter) const {
  const std::span<const Net> bits = (*this)[parameter];
  std::uint32_t value = 0;
  for (std::size_t k = 0; k < std::min<std::size_t>(bits.size(), 32); ++k) {
    value |= (bits[k] == net_one ? 1U : 0U) << k;
  }
  return value;
}

Nets& DesignCell::field(std::string_view name) {
  const auto found = std::ranges::find(fields, name, &std::pair<std::string_view, Nets>::first);
  return found == fields.end() ? fields.emplace_back(name, Nets()).second : found->second;
}

std::span<const Net> DesignCell::result() const {
  return (*this)[type.starts_with("$memrd") ? "DATA" : (*this)["Q"].empty() ? "Y" : "Q"];
}

const DesignWire& Design::wire_of(Net net) const {
  return *std::prev(std::ranges::upper_bound(wires, net, {}, &DesignWire::first));
}

std::string Design::describe(Net net) const {
  return net < first_wire_net ? "a constant"
                              : in_quotes(wire_of(net).bit_name(net - wire_of(net).first));
}

std::vector<Driver> Design::drivers() const {
  std::vector<Driver> found(net_count);
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    const std::span<const Net> nets = cells[cell].result();
    for (std::uint32_t bit = 0; bit < nets.size(); ++bit) {
      if (const Net net = nets[bit]; net >= first_wire_net) {
        found[net] = {
            cell, bit,
            found[net].cell != Driver::none || wire_of(net).direction == Direction::input};
      }
    }
  }
  return found;
}

std::vector<Design> parse_rtlil(std::string_view text) { return RtlilParser(text).parse(); }

void fail_at(std::string_view source, std::string_view message) {
  throw source.empty() ? InputError(std::string(message)) : InputError({source}, message);
}

}  // namespace relucc::verilog
