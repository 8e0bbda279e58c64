#include "relucc/runtime/workers.hpp"

#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "relucc/core/error.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

constexpr int pieces = 200;

struct FailingPieces {
  int take = pieces + 1;
  int work = pieces;
  int deliver = pieces;
};

/// Streams the numbers below `pieces`. Each stage throws from its failing piece on.
std::string stream_numbers(std::size_t workers, FailingPieces failing,
                           std::vector<int>& delivered) {
  std::vector<int> held(workers);
  int next = 0;
  const auto check = [&](std::size_t worker, int first_failing, const std::string& stage) {
    if (held[worker] >= first_failing) {
      throw InputError(stage + " " + std::to_string(held[worker]));
    }
  };
  const auto take = [&](std::size_t worker) {
    held[worker] = next++;
    check(worker, failing.take, "take");
    return held[worker] < pieces;
  };
  const auto work = [&](std::size_t worker) {
    if (held[worker] % 10 == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));  // so that others overtake it
    }
    check(worker, failing.work, "work");
  };
  const auto deliver = [&](std::size_t worker) {
    check(worker, failing.deliver, "deliver");
    delivered.push_back(held[worker]);
  };
  return error_of([&] { share_stream(workers, {take, work, deliver}); });
}

TEST(ShareStream, DeliversInOrderUpToTheEarliestFailure) {
  struct Case {
    FailingPieces failing;
    std::string error;
    std::size_t delivered;
  };
  const std::vector<Case> cases{{{}, "no error", pieces},
                                {{.take = 0}, "take 0", 0},
                                {{.take = 31}, "take 31", 31},
                                {{.take = 32, .work = 30}, "work 30", 30},
                                {{.work = 41, .deliver = 40}, "deliver 40", 40}};
  for (const std::size_t workers : {1, 4}) {
    for (const Case& expected : cases) {
      std::vector<int> delivered;
      EXPECT_EQ(stream_numbers(workers, expected.failing, delivered), expected.error);
      std::vector<int> in_order(expected.delivered);
      std::iota(in_order.begin(), in_order.end(), 0);
      EXPECT_EQ(delivered, in_order);
    }
  }
}

}  // namespace
}  // namespace relucc::testing
