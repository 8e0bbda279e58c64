#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "relucc/mapping/words/leaves.hpp"
#include "relucc/mapping/words/peel/survey.hpp"

namespace relucc::mapping::words {

/// The value of a word that is being peeled, as a weighted sum of nodes. It leaves out constants,
/// and products of two shared bits.
class Ledger {
 public:
  /// The word's width is not known yet, so its top digit has the top place, and the rest wraps.
  using Weight = boost::multiprecision::uint256_t;
  static constexpr unsigned widest = 256;

  /// What is asked of a window.
  struct Request {
    /// The first node to define, and its weight if it is a new digit.
    Node node = 0;
    std::optional<Weight> weight{};
    /// One that must be defined too, and need not be in the window to be a function of its leaves.
    std::optional<Node> partner{};
    /// Whether the first node may be given other values where simulation never went.
    bool guesses = false;
    /// How many leaves may be left in products, for the next digit to cancel.
    unsigned most_factors = 0;
  };

  /// The survey must outlive it.
  Ledger(Survey& survey, Node top);

  /// Defines the nodes that are asked for, and any others that they need, as functions of the
  /// window's leaves, which take their place. False if the sum would not stay linear.
  bool replace(const Window& window, const Request& request);

  [[nodiscard]] const std::map<Node, Weight>& weights() const { return weights_; }
  /// The two deepest nodes whose weight is an odd multiple of 2^place, if none has a lower one.
  [[nodiscard]] std::vector<Node> deepest_at(unsigned place) const;
  /// Those of the products that are owed. They are defined only together with a new digit.
  [[nodiscard]] const std::set<Node>& factors() const { return factors_; }
  [[nodiscard]] bool is_free(Node node) const {
    return weights_.contains(node) && !factors_.contains(node);
  }
  /// Makes a node fresh once the weight of another changes.
  void wait(Node node, Node other) { waiting_[other].insert(node); }

  std::map<Node, Cut> definitions;
  /// The nodes that are worth trying to replace.
  std::set<Node> fresh;

 private:
  struct Term {
    Node node;  // 0 for a product
    Weight weight;
    Cut cut;
    /// Where the cut's truth is only a guess.
    Truth unseen = 0;
    std::array<int, 64> coefficients = coefficients_of(cut);
  };
  using Terms = std::vector<Term>;

  static Weight coefficient(const Terms& terms, unsigned inputs);
  /// The truth of one term, with those values where it is unseen that cancel the most products.
  static Truth filled(Terms terms, std::size_t at, unsigned origin);
  [[nodiscard]] std::optional<Term> term_of(const Window& window, Node node, bool guesses) const;
  [[nodiscard]] Terms terms_for(const Window& window, const Request& request) const;
  [[nodiscard]] std::vector<unsigned> products_of(const Terms& terms, std::size_t most) const;
  [[nodiscard]] unsigned count_factors(const Terms& terms, bool may_owe) const;
  [[nodiscard]] Terms completed(const Terms& terms, const Window& window, unsigned most_factors);
  void commit(const Terms& terms);
  void weigh(Node node, const Weight& more);

  Survey* survey_;
  std::map<Node, Weight> weights_;
  std::set<std::tuple<unsigned, std::uint32_t, Node>> by_place_;  // and then the deepest first
  std::map<std::vector<Node>, Weight> products_;
  std::set<Node> factors_;
  std::map<Node, std::set<Node>> waiting_;
};

}  // namespace relucc::mapping::words
