#pragma once

#include <string>

#include "cli/command.hpp"
#include "relucc/verify/verify.hpp"

namespace relucc::cli {

/// The outcome of a test or a proof.
struct Finding {
  Status status = Status::done;
  /// The first word of the text.
  std::string verdict;
  /// The rest of it, with no line end.
  std::string details;
  /// What --json adds to the verdict and the text: members, each after a comma.
  std::string members = {};
};

[[nodiscard]] Option budget_option();
/// Throws InputError for a bad --budget, or one without --prove.
[[nodiscard]] ProveOptions read_prove_options(const Arguments& arguments);
[[nodiscard]] Finding find_by_proof(const Network& network, const Circuit& source,
                                    const Arguments& arguments);

}  // namespace relucc::cli
