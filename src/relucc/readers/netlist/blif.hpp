#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "relucc/readers/formats.hpp"
#include "relucc/readers/netlist/netlist.hpp"
#include "relucc/readers/netlist/signals.hpp"

namespace relucc {

/// One `.model` of a BLIF file, with its subcircuits not yet filled in.
struct BlifModel {
  struct Binding {
    std::string_view pin;
    Literal signal;
  };
  struct Instance {
    std::string_view model;
    std::string_view name;  // from .cname, if any
    std::vector<Binding> bindings;
    std::size_t line = 0;
  };

  std::string_view name;
  std::size_t line = 0;
  bool is_black_box = false;
  Netlist netlist;
  NamedSignals signals;
  std::vector<Instance> instances;
  /// The signals that `.clock` declares.
  std::vector<Literal> clocks;
  /// For each latch that names one, the signal on whose rising edge it steps.
  std::vector<Netlist::Terminal> controls;
};

[[nodiscard]] std::vector<BlifModel> parse_blif_models(const SourceText& source);

}  // namespace relucc
