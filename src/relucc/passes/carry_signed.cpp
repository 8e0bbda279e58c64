#include "relucc/passes/amend.hpp"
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

    for (const std::uint32_t row : readers_) {
      network_[row].row = carried(network_[row].row);
    }

    Substitutes substitutes;
    for (std::uint32_t column = 0; column < network_.inputs(); ++column) {
      if (carriers_[column] == Carrier::pair) {
        substitutes[forms_[column].terms().back().source] = Affine::of(column) - forms_[column];
      }
    }
    if (substitutes.empty()) {
      return;
    }
    if (network_.shell().certified && network_.has_record()) {
      amend_record(network_, size, substitutes);
    } else {
      network_.drop_record();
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
