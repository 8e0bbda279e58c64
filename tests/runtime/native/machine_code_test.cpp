#include "relucc/runtime/native/machine_code.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "runtime/random_network.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {
namespace {

/// From now on, this process's requests for pages with all these rights meet with that outcome.
void restrict_pages(std::uint32_t rights, std::uint32_t outcome) {
  std::array<sock_filter, 8> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mmap, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND, rights),
      BPF_JUMP(BPF_JMP | BPF_JEQ, rights, 0, 1),
      BPF_STMT(BPF_RET, outcome),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    std::_Exit(2);
  }
}

NetworkCase case_on_bits() {
  return random_network(1, {.inputs = {{"w", Type::bits(20)}}, .samples = 300, .limit = 6});
}

TEST(MachineCodeDeathTest, NoPageIsWritableAndExecutableAtOnce) {
  const NetworkCase test = case_on_bits();
  const auto run_all = [&] {
    restrict_pages(PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS);
    std::_Exit(std::ranges::count_if(plane_engines(), [&](Engine engine) {
                 return Evaluator(test.network).run(test.inputs, 300, {.engine = engine}) !=
                        test.outputs;
               }) != 0);
  };
  EXPECT_EXIT(run_all(), ::testing::ExitedWithCode(0), "");
}

TEST(MachineCodeDeathTest, TheInterpreterStandsInWhereExecutableMemoryIsDenied) {
  const NetworkCase test = case_on_bits();
  const auto run_denied = [&] {
    restrict_pages(PROT_EXEC, SECCOMP_RET_ERRNO | EACCES);
    const Evaluator evaluator(test.network);
    std::fputs(
        error_of([&] { (void)evaluator.run(test.inputs, 300, {.engine = Engine::avx2}); }).c_str(),
        stderr);
    std::_Exit(evaluator.run(test.inputs, 300, {.engine = Engine::native}) != test.outputs);
  };
  EXPECT_EXIT(run_denied(), ::testing::ExitedWithCode(0),
              planes::can_run(false) ? "does not allow executable memory" : "has no AVX2");
}

}  // namespace
}  // namespace relucc::testing
