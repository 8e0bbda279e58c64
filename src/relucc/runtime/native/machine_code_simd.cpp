#include "relucc/runtime/native/machine_code.hpp"

#if defined(__x86_64__)

#include <xbyak/xbyak.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>

#include "relucc/core/progress.hpp"

namespace relucc::planes {
namespace {

using Kind = Instruction::Kind;

/// An AVX-512 instruction is three bytes shorter if its plane is among the 256 around the address
/// in some register. Fetching instructions limits the speed, so the busiest such *spans* get one.
constexpr std::uint32_t span_planes = 256;

class Encoder : public Xbyak::CodeGenerator {
 public:
  Encoder(std::size_t room, bool has_ternary, std::size_t plane_bytes)
      : CodeGenerator(room, Xbyak::DontSetProtectRWE),
        has_ternary_(has_ternary),
        plane_bytes_(plane_bytes) {}

  /// By the System V convention, the planes come in rdi and the scratch in rsi.
  void write(const Assembly& assembly) {
    const std::array saved{rbx, rbp, r13, r14, r15};
    std::ranges::for_each(saved, [&](const auto& each) { push(each); });
    point_at_spans(assembly);
    write(assembly.instructions);
    std::for_each(saved.rbegin(), saved.rend(), [&](const auto& each) { pop(each); });
    vzeroupper();
    ret();
    for (Detour& detour : detours_) {
      L(detour.start);
      write(detour.code);
      jmp(detour.back, T_NEAR);
    }
    detours_.clear();
  }

 private:
  void write(std::span<const Instruction> code) {
    for (std::size_t step = 0; step < code.size(); ++step) {
      report_turn("generating code", step, code.size());
      const Instruction& instruction = code[step];
      if (instruction.kind == Kind::skip) {
        write_skippable(vector(instruction.target), code.subspan(step + 1, instruction.last.index));
        step += instruction.last.index;
      } else if (instruction.last.area == Area::registers) {
        write(instruction, vector(instruction.last.index));
      } else if (instruction.kind != Kind::store) {
        write(instruction, address(instruction.last));
      } else if (has_ternary_) {
        vmovdqa32(address(instruction.last), vector(instruction.target));
      } else {
        vmovdqa(address(instruction.last), vector(instruction.target));
      }
    }
  }

  /// What is seldom run lies after the end, so that it is not even fetched.
  void write_skippable(const Xbyak::Xmm& enable, std::span<const Instruction> code) {
    Detour& detour = detours_.emplace_back();
    detour.code = code;
    vptestmd(k1, enable, enable);
    kortestw(k1, k1);
    jnz(detour.start, T_NEAR);
    L(detour.back);
  }

  [[nodiscard]] static std::size_t span_of(Operand operand) {
    return operand.index / span_planes * 2 + (operand.area == Area::scratch ? 1 : 0);
  }

  [[nodiscard]] std::size_t middle_of(std::size_t span) const {
    return (span / 2 * span_planes + span_planes / 2) * plane_bytes_;
  }

  void point_at_spans(const Assembly& assembly) {
    std::vector<std::size_t> uses;
    for (const Instruction& instruction : assembly.instructions) {
      if (instruction.last.area != Area::registers) {
        uses.resize(std::max(uses.size(), span_of(instruction.last) + 1));
        ++uses[span_of(instruction.last)];
      }
    }
    bases_.resize(uses.size());
    for (const auto& base : {rax, rcx, rdx, rbx, rbp, r8, r9, r10, r11, r13, r14, r15}) {
      const auto busiest = std::ranges::max_element(uses);
      if (busiest != uses.end() && std::exchange(*busiest, 0) != 0) {
        const auto span = static_cast<std::size_t>(busiest - uses.begin());
        lea(base, ptr[(span % 2 == 0 ? rdi : rsi) + middle_of(span)]);
        bases_[span] = base;
      }
    }
  }

  [[nodiscard]] Xbyak::Address address(Operand operand) const {
    const std::size_t offset = operand.index * plane_bytes_;
    const std::optional<Xbyak::Reg64>& base = bases_[span_of(operand)];
    return base ? ptr[*base + offset - middle_of(span_of(operand))]
                : ptr[(operand.area == Area::planes ? rdi : rsi) + offset];
  }

  [[nodiscard]] Xbyak::Xmm vector(std::uint32_t index) const {
    const auto kind = plane_bytes_ == 64   ? Xbyak::Operand::ZMM
                      : plane_bytes_ == 32 ? Xbyak::Operand::YMM
                                           : Xbyak::Operand::XMM;
    return Xbyak::Xmm(static_cast<int>(index), kind, static_cast<int>(8 * plane_bytes_));
  }

  void write(const Instruction& instruction, const Xbyak::Operand& last) {
    const Xbyak::Xmm target = vector(instruction.target);
    const Xbyak::Xmm middle = vector(instruction.middle);
    switch (instruction.kind) {
      case Kind::conjunction:
        return has_ternary_ ? vpandd(target, middle, last) : vpand(target, middle, last);
      case Kind::disjunction:
        return has_ternary_ ? vpord(target, middle, last) : vpor(target, middle, last);
      case Kind::parity:
        return has_ternary_ ? vpxord(target, middle, last) : vpxor(target, middle, last);
      case Kind::inhibition:
        return has_ternary_ ? vpandnd(target, middle, last) : vpandn(target, middle, last);
      case Kind::ternary:
        return vpternlogd(target, middle, last, instruction.table);
      case Kind::set_all:
        return has_ternary_ ? vpternlogd(target, target, target, 0xff)
                            : vpcmpeqd(target, target, target);
      default:
        return has_ternary_ ? vmovdqa32(target, last) : vmovdqa(target, last);
    }
  }

  struct Detour {
    std::span<const Instruction> code;
    Xbyak::Label start;
    Xbyak::Label back;
  };

  bool has_ternary_;
  std::size_t plane_bytes_;
  std::vector<std::optional<Xbyak::Reg64>> bases_;  // by span
  std::deque<Detour> detours_;
};

}  // namespace

bool can_run(bool has_ternary) {
  return has_ternary ? __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl")
                     : __builtin_cpu_supports("avx2");
}

MachineCode encode(const Assembly& assembly, bool has_ternary, std::size_t plane_bytes) {
  constexpr std::size_t longest_instruction = 21;  // a skip, with its way back
  constexpr std::size_t entry_and_exit = 256;
  const std::size_t room = assembly.instructions.size() * longest_instruction + entry_and_exit;
  const auto encoder = std::make_shared<Encoder>(room, has_ternary, plane_bytes);
  // Clang's sanitizer looks for a function's type just before it, which must not be off the page.
  encoder->nop(16);
  const auto entry = encoder->getCurr<void (*)(std::uint8_t*, std::uint8_t*)>();
  encoder->write(assembly);
  if (!encoder->setProtectModeRE(false)) {
    return nullptr;
  }
  // The encoder owns the pages.
  return [encoder, entry](std::uint8_t* planes, std::uint8_t* scratch) { entry(planes, scratch); };
}

}  // namespace relucc::planes

#else

namespace relucc::planes {

bool can_run(bool /*has_ternary*/) { return false; }

MachineCode encode(const Assembly& /*assembly*/, bool /*has_ternary*/,
                   std::size_t /*plane_bytes*/) {
  return nullptr;
}

}  // namespace relucc::planes

#endif
