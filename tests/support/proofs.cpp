#include "support/proofs.hpp"

#include "relucc/verify/verify.hpp"

namespace relucc::testing {

::testing::AssertionResult proves(const Network& network, const Circuit& circuit) {
  const ProveResult result = prove(network, circuit, {.test_first = false});
  if (result.verdict == Verdict::proved) {
    return ::testing::AssertionSuccess() << result.explanation;
  }
  return ::testing::AssertionFailure()
         << (result.counterexample ? "refuted on " + result.counterexample->description
                                   : "undecided: " + result.explanation);
}

}  // namespace relucc::testing
