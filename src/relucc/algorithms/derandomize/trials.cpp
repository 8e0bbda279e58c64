#include "relucc/algorithms/derandomize/trials.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "relucc/core/progress.hpp"
#include "relucc/logic/truth.hpp"

namespace relucc {
namespace {

double chance_of_bits(std::size_t value, std::size_t bits, double bias) {
  const int ones = std::popcount(value);
  return std::pow(bias, ones) * std::pow(1 - bias, static_cast<int>(bits) - ones);
}

}  // namespace

SeedSet::SeedSet(std::size_t bits, std::size_t size, const std::array<double, 64>& lane_chances)
    : bits_(bits), size_(size), byte_chances_(std::size_t{8} * 256) {
  for (std::size_t entry = 0; entry < byte_chances_.size(); ++entry) {
    for (std::size_t bit = 0; bit < 8; ++bit) {
      byte_chances_[entry] +=
          ((entry >> bit) & 1U) != 0 ? lane_chances.at(entry / 256 * 8 + bit) : 0;
    }
  }
}

SeedSet SeedSet::all(std::size_t bits, double bias) {
  const std::size_t low = std::min<std::size_t>(bits, truth_inputs);
  std::array<double, 64> lane_chances{};
  for (std::size_t lane = 0; lane >> low == 0; ++lane) {
    lane_chances.at(lane) = chance_of_bits(lane, low, bias);
  }
  SeedSet seeds(bits, std::size_t{1} << bits, lane_chances);
  for (std::size_t block = 0; block >> (bits - low) == 0; ++block) {
    seeds.block_chances_.push_back(chance_of_bits(block, bits - low, bias));
  }
  return seeds;
}

SeedSet SeedSet::sample(std::size_t bits, double bias, std::size_t count, std::mt19937_64& random) {
  std::array<double, 64> lane_chances{};
  lane_chances.fill(1 / static_cast<double>(count));
  SeedSet seeds(bits, count, lane_chances);
  seeds.block_chances_.assign(count / 64, 1);
  seeds.drawn_.resize(count / 64 * bits);
  for (std::uint64_t& word : seeds.drawn_) {
    for (int lane = 0; lane < 64; ++lane) {
      word = 2 * word + (std::ldexp(static_cast<double>(random() >> 11U), -53) < bias ? 1 : 0);
    }
  }
  return seeds;
}

std::uint64_t SeedSet::word(std::size_t block, std::size_t bit) const {
  return drawn_.empty() ? input_word(bit, block) : drawn_[block * bits_ + bit];
}

std::vector<double> SeedSet::columns(std::size_t seed) const {
  std::vector<double> result(bits_);
  for (std::size_t bit = 0; bit < bits_; ++bit) {
    result[bit] = static_cast<double>((word(seed / 64, bit) >> (seed % 64)) & 1U);
  }
  return result;
}

double SeedSet::chance(std::span<const std::uint64_t> marks) const {
  double total = 0;
  for (std::size_t block = 0; block < marks.size(); ++block) {
    double lanes = 0;
    for (std::size_t byte = 0; byte < 8; ++byte) {
      lanes += byte_chances_[256 * byte + ((marks[block] >> (8 * byte)) & 0xffU)];
    }
    total += block_chances_[block] * lanes;
  }
  return total;
}

Trials::Trials(const Circuit& circuit, const std::vector<bool>& is_random)
    : circuit_(&circuit), simulator_(circuit), outputs_(column_count(circuit.outputs())) {
  for (std::size_t port = 0; port < is_random.size(); ++port) {
    (is_random[port] ? random_ : given_).push_back(circuit.input_wires()[port]);
  }
}

void Trials::set_input(std::span<const double> columns) {
  for (const Wire wire : given_) {
    const Type& type = circuit_->type(wire);
    const std::span<std::uint64_t> words = simulator_.words(wire);
    for (std::size_t k = 0; k < words.size(); ++k) {
      words[k] = type.is_bits() ? flip(columns[k] != 0) : std::bit_cast<std::uint64_t>(columns[0]);
    }
    columns = columns.subspan(type.columns());
  }
}

void Trials::run(const SeedSet& seeds) {
  for (std::vector<std::uint64_t>& column : outputs_) {
    column.clear();
  }
  for (std::size_t block = 0; block < seeds.blocks(); ++block) {
    report_turn("trying seeds", block, seeds.blocks());
    std::size_t bit = 0;
    for (const Wire wire : random_) {
      for (std::uint64_t& word : simulator_.words(wire)) {
        word = seeds.word(block, bit++);
      }
    }
    simulator_.run(std::min(seeds.size(), Simulator::lanes));
    auto column = outputs_.begin();
    for (const Wire wire : circuit_->output_wires()) {
      for (const std::uint64_t word : simulator_.words(wire)) {
        (column++)->push_back(word);
      }
    }
  }
  used_lanes_ = seeds.size() < 64 ? (std::uint64_t{1} << seeds.size()) - 1 : ~std::uint64_t{0};
}

std::vector<std::uint64_t> Trials::differences(std::span<const double> answer) const {
  std::vector<std::uint64_t> marks(outputs_[0].size());
  for (std::size_t column = 0; column < outputs_.size(); ++column) {
    for (std::size_t block = 0; block < marks.size(); ++block) {
      marks[block] |= (outputs_[column][block] ^ flip(answer[column] != 0)) & used_lanes_;
    }
  }
  return marks;
}

}  // namespace relucc
