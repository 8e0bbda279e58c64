// Touches each library that relucc links, so that one missing from the package fails the link.

#include <relucc/relucc.hpp>
#include <vector>

int main() {
  const relucc::Circuit circuit =
      relucc::read_circuit_bytes("INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = XOR(a, b)\n", "xor.bench");
  const relucc::Network network = relucc::compile(circuit);
  const std::vector<double> inputs{0, 0, 0, 1, 1, 0, 1, 1};
  const bool runs = relucc::Evaluator(network).run(inputs, 4) == std::vector<double>{0, 1, 1, 0};
  const bool is_proved = relucc::prove(network, circuit).verdict == relucc::Verdict::proved;
  return runs && is_proved ? 0 : 1;
}
