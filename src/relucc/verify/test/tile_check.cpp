#include "relucc/verify/test/tile_check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace relucc::verification {
namespace {

static_assert(Simulator::lanes == tile_lanes);

/// The bits of each byte, as the representations of 0.0 and 1.0.
constexpr auto spread_bytes = [] {
  std::array<std::array<std::uint64_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit) {
      table[byte][bit] = std::bit_cast<std::uint64_t>(static_cast<double>(byte >> bit & 1U));
    }
  }
  return table;
}();

bool is_represented_by(std::span<const double> lanes, std::span<const std::uint64_t> words) {
  return std::memcmp(std::as_bytes(lanes).data(), words.data(), words.size_bytes()) == 0;
}

bool spells_word(std::span<const double> lanes, std::uint64_t word) {
  for (std::size_t lane = 0; lane < tile_lanes; lane += 8) {
    if (!is_represented_by(lanes.subspan(lane), spread_bytes[word >> lane & 0xffU])) {
      return false;
    }
  }
  return true;
}

}  // namespace

TileCheck::TileCheck(const Circuit& source, Evaluator& network)
    : source_(&source),
      network_(&network),
      simulator_(source),
      columns_(EnumeratedColumn::of(column_ranges(source.inputs()))) {}

bool TileCheck::passes(std::uint64_t first) {
  load(first);
  simulator_.run();
  const Evaluator::Doubts doubts = network_->run();
  return doubts.rounded == 0 && doubts.outside_claim == 0 && outputs_agree();
}

void TileCheck::load(std::uint64_t first) {
  for (std::size_t column = 0; const Wire wire : source_->input_wires()) {
    const std::span<std::uint64_t> words = simulator_.words(wire);
    if (source_->type(wire).is_bits()) {
      for (std::uint64_t& word : words) {
        word = columns_[column].fill(first, network_->input(column));
        ++column;
      }
    } else {
      const std::span<double> lanes = network_->input(column);
      columns_[column++].fill(first, lanes);
      std::memcpy(words.data(), lanes.data(), lanes.size_bytes());
    }
  }
}

bool TileCheck::outputs_agree() {
  for (std::size_t column = 0; const Wire wire : source_->output_wires()) {
    const std::span<const std::uint64_t> words = simulator_.words(wire);
    const auto agrees = [&](std::uint64_t word) {
      return spells_word(network_->output(column++), word);
    };
    if (source_->type(wire).is_bits() ? !std::ranges::all_of(words, agrees)
                                      : !is_represented_by(network_->output(column++), words)) {
      return false;
    }
  }
  return true;
}

}  // namespace relucc::verification
