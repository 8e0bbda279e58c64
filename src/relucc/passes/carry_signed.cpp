#include <algorithm>
#include <map>

#include "relucc/network/certificate.hpp"
#include "relucc/passes/carry.hpp"

namespace relucc {
namespace {

enum class Carrier : std::uint8_t { none, shift, pair };

class SignedInputs {
 public:
  SignedInputs(EditableNetwork& network, std::span<const NumberFormat> formats)
      : network_(network), formats_(formats), carriers_(network.inputs()) {
    // Without claims nothing shows that a shifted bias is exact, and a pair needs no arithmetic.
    const Carrier first = network.shell().certified ? Carrier::shift : Carrier::pair;
    for (const std::uint32_t row : network.rows_by_layer()) {
      for (const Term& term : network[row].row.terms()) {
        if (network[row].layer > 1 && network.is_input(term.source) &&
            network.range(term.source).low < 0) {
          carriers_[term.source] = first;
          if (readers_.empty() || readers_.back() != row) {
            readers_.push_back(row);
          }
        }
      }
    }
  }

  void run() {
    const std::uint32_t size = network_.size();
    do {
      network_.truncate(size);
      add_carriers();
    } while (give_up_shifts());

    if (std::ranges::count(carriers_, Carrier::pair) > 0) {
      if (network_.shell().certified && network_.has_record()) {
        record_pairs();
      } else {
        network_.drop_record();
      }
    }
    for (const std::uint32_t row : readers_) {
      network_[row].row = carried(network_[row].row);
    }
  }

 private:
  void add_carriers() {
    forms_.assign(network_.inputs(), {});
    for (std::uint32_t column = 0; column < network_.inputs(); ++column) {
      const Range range = network_.range(column);
      const Affine x = Affine::of(column);
      if (carriers_[column] == Carrier::shift && sum_error(range.high, -range.low) != 0) {
        carriers_[column] = Carrier::pair;
      }
      if (carriers_[column] == Carrier::shift) {
        const Reading reading{column, 1, -range.low};
        const Node node{x - range.low, mapped(range, 1, -range.low), reading, Role::copy, 1};
        forms_[column] = Affine::of(network_.add(node)) + range.low;
      } else if (carriers_[column] == Carrier::pair) {
        // Each half has a relu step of its own, and the record calls only the other kind a copy.
        const std::uint32_t above = network_.add({x, range, {}, Role::logic, 1});
        const std::uint32_t below = network_.add({-x, mapped(range, -1, 0), {}, Role::logic, 1});
        forms_[column] = Affine::of(above) - Affine::of(below);
      }
    }
  }

  [[nodiscard]] Carrier carrier(std::uint32_t source) const {
    return network_.is_input(source) ? carriers_[source] : Carrier::none;
  }

  [[nodiscard]] Affine carried(const Affine& row) const {
    return substitute(row, [&](std::uint32_t source) {
      return carrier(source) == Carrier::none ? nullptr : &forms_[source];
    });
  }

  [[nodiscard]] bool stays_exact(std::uint32_t row) const {
    try {
      return network_.is_exact(carried(network_[row].row), network_[row].claim, formats_);
    } catch (const InexactError&) {
      return false;
    }
  }

  /// Turns to a pair wherever a shift fails and a pair can do better. True if anything changed.
  bool give_up_shifts() {
    std::vector<std::uint32_t> failed;
    for (std::uint32_t column = 0; column < network_.inputs(); ++column) {
      if (carriers_[column] == Carrier::shift) {
        const Node& copy = network_[forms_[column].terms()[0].source];
        if (!network_.is_exact(copy.row, copy.claim, formats_)) {
          failed.push_back(column);
        }
      }
    }
    for (const std::uint32_t row : readers_) {
      if (!stays_exact(row)) {
        for (const Term& term : network_[row].row.terms()) {
          failed.push_back(term.source);
        }
      }
    }
    std::erase_if(failed, [&](std::uint32_t source) {
      return carrier(source) != Carrier::shift ||
             !network_.is_exact(-Affine::of(source), mapped(network_.range(source), -1, 0),
                                formats_);
    });
    for (const std::uint32_t column : failed) {
      carriers_[column] = Carrier::pair;
    }
    return !failed.empty();
  }

  /// r(x) - r(-x) - x is zero, but not as a linear identity, so it becomes a step, which the steps
  /// of x's late readers gain as a term. A copy or an output reads a new sum step instead.
  void record_pairs() {
    StepRewriter rewriter(network_);
    Steps& steps = rewriter.new_steps();
    std::vector<Affine> gained(network_.size());
    std::map<std::uint32_t, std::uint32_t> halves;
    for (std::uint32_t column = 0; column < network_.inputs(); ++column) {
      if (carriers_[column] != Carrier::pair) {
        continue;
      }
      Affine zero = -Affine::of(column);
      for (const Term& half : forms_[column].terms()) {
        const Node& node = network_[half.source];
        halves[half.source] =
            steps.append(StepKind::relu, node.row, node.claim, steps.gate[column]);
        zero.add(Affine::of(halves[half.source]), half.weight);
      }
      gained[column] = Affine::of(steps.append(StepKind::sum, zero, {}, steps.gate[column]));
    }

    std::vector<Affine> extras(rewriter.old_steps().size());
    find_gains(gained, extras);
    for (std::uint32_t step = network_.inputs(); step < extras.size(); ++step) {
      rewriter.copy(step, extras[step]);
    }
    rewriter.finish();

    for (const auto& [node, step] : halves) {
      network_[node].reading.step = step;
    }
    for (std::uint32_t id = network_.inputs(); id < network_.size(); ++id) {
      Node& node = network_[id];
      if (!gained[id].is_constant()) {
        node.reading = {network_.shell().record.steps.append(
            StepKind::sum, node.reading.form() + gained[id], node.claim, network_.gate_of(id))};
      }
    }
  }

  void find_gains(std::vector<Affine>& gained, std::vector<Affine>& extras) const {
    for (const std::uint32_t id : network_.rows_by_layer()) {
      const Node& node = network_[id];
      if (node.layer == 1) {
        continue;
      }
      Affine gain = substitute(node.row - node.row.bias(),
                               [&](std::uint32_t source) { return &gained[source]; });
      if (network_.is_output(id) || node.role == Role::copy) {
        gained[id] = std::move(gain);
      } else if (!gain.is_constant()) {
        extras[node.reading.step] = (1 / node.reading.scale) * std::move(gain);
      }
    }
  }

  EditableNetwork& network_;
  std::span<const NumberFormat> formats_;
  std::vector<Carrier> carriers_;
  std::vector<Affine> forms_;
  std::vector<std::uint32_t> readers_;
};

}  // namespace

void carry_signed_inputs(EditableNetwork& network, std::span<const NumberFormat> formats) {
  SignedInputs(network, formats).run();
}

}  // namespace relucc
