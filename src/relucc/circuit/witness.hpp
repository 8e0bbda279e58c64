#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relucc/circuit/circuit.hpp"

namespace relucc {

/// One column of a wire of bits, or its complement.
struct WireBit {
  Wire wire{};
  std::uint32_t column = 0;
  bool negated = false;
  friend bool operator==(const WireBit&, const WireBit&) = default;
};

/// Why a circuit with recovered sums equals its source. The compiler writes it, and the prover
/// checks every part of it.
struct Witness {
  static constexpr std::size_t most_operands = 6;
  static constexpr std::size_t widest_sum = 4096;

  /// A bit of the source that equals an earlier one, or with none given, is always 0.
  struct Twin {
    WireBit later;
    std::optional<WireBit> earlier;
    friend bool operator==(const Twin&, const Twin&) = default;
  };

  /// A bit of the recovered circuit that equals one of the source.
  struct Match {
    WireBit recovered;
    WireBit source;
    friend bool operator==(const Match&, const Match&) = default;
  };

  /// A leaf of a sum, which is a bit of the recovered circuit, or else a small function of earlier
  /// signals, such as the sum or the carry of an adder.
  struct Signal {
    std::optional<WireBit> leaf;
    std::vector<std::uint32_t> operands;
    /// Bit p is its value where operand i is bit i of p.
    std::uint64_t truth = 0;
    /// A bit of the source that equals it.
    std::optional<WireBit> source;
    friend bool operator==(const Signal&, const Signal&) = default;
  };

  struct Digit {
    std::uint32_t signal = 0;
    bool negated = false;
    friend bool operator==(const Digit&, const Digit&) = default;
  };

  /// A gate that converts a total to bits, or for the last limb, one that adds words. Its lowest
  /// bits are the next digits of the sum, and the others are carried.
  struct Limb {
    Wire bits{};
    std::vector<Digit> digits;
    friend bool operator==(const Limb&, const Limb&) = default;
  };

  struct Sum {
    std::vector<Signal> signals;
    std::vector<Limb> limbs;
    friend bool operator==(const Sum&, const Sum&) = default;
  };

  /// Each in the order of its circuit's gates.
  std::vector<Twin> twins;
  std::vector<Match> matches;
  std::vector<Sum> sums;
  friend bool operator==(const Witness&, const Witness&) = default;
};

[[nodiscard]] std::string pack_witness(const Witness& witness);
/// Throws InputError unless every bit is in its circuit, every signal reads few and earlier ones,
/// and every sum has limbs and is not too wide. It does not check that anything is true.
[[nodiscard]] Witness unpack_witness(std::string_view bytes, const Circuit& recovered,
                                     const Circuit& source);

}  // namespace relucc
