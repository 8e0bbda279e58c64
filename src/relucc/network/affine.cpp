#include "relucc/network/affine.hpp"

#include <algorithm>

#include "relucc/core/exact.hpp"

namespace relucc {

Affine::Affine(std::vector<Term> terms, double bias) : terms_(std::move(terms)), bias_(bias + 0.0) {
  if (!std::ranges::is_sorted(terms_, {}, &Term::source)) {
    std::ranges::sort(terms_, {}, &Term::source);
  }
  std::size_t kept = 0;
  for (std::size_t next = 0; next < terms_.size();) {
    Term merged = terms_[next++];
    while (next < terms_.size() && terms_[next].source == merged.source) {
      merged.weight = exact_sum(merged.weight, terms_[next++].weight);
    }
    if (merged.weight != 0) {
      terms_[kept++] = merged;
    }
  }
  terms_.resize(kept);
}

Affine& Affine::add(const Affine& other, double scale) {
  const double bias = exact_sum(bias_, exact_product(scale, other.bias_));
  if (other.terms_.empty()) {
    bias_ = bias;
    return *this;
  }
  std::vector<Term> merged;
  merged.reserve(terms_.size() + other.terms_.size());
  auto mine = terms_.begin();
  for (const Term& term : other.terms_) {
    while (mine != terms_.end() && mine->source < term.source) {
      merged.push_back(*mine++);
    }
    double weight = exact_product(scale, term.weight);
    if (mine != terms_.end() && mine->source == term.source) {
      weight = exact_sum(weight, (mine++)->weight);
    }
    if (weight != 0) {
      merged.push_back({term.source, weight});
    }
  }
  merged.insert(merged.end(), mine, terms_.end());
  terms_ = std::move(merged);
  bias_ = bias;
  return *this;
}

Affine& Affine::operator*=(double scale) {
  if (scale == 0) {
    terms_.clear();
  }
  for (Term& term : terms_) {
    term.weight = exact_product(scale, term.weight);
  }
  bias_ = exact_product(scale, bias_) + 0.0;
  return *this;
}

Affine sum(std::span<const Affine> parts) {
  std::vector<Term> terms;
  terms.reserve(parts.size());
  double bias = 0;
  for (const Affine& part : parts) {
    terms.insert(terms.end(), part.terms().begin(), part.terms().end());
    bias = exact_sum(bias, part.bias());
  }
  return {std::move(terms), bias};
}

Affine Rows::form(std::size_t row) const {
  std::vector<Term> terms;
  terms.reserve(start[row + 1] - start[row]);
  for (std::size_t entry = start[row]; entry < start[row + 1]; ++entry) {
    terms.push_back({source[entry], weight[entry]});
  }
  return {std::move(terms), bias[row]};
}

void Rows::append(std::span<const Term> terms, double constant) {
  for (const Term& term : terms) {
    source.push_back(term.source);
    weight.push_back(term.weight);
  }
  start.push_back(source.size());
  bias.push_back(constant);
}

}  // namespace relucc
