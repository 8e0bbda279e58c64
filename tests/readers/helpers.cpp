#include "readers/helpers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "relucc/circuit/interpreter.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/lines.hpp"
#include "support/circuits.hpp"

namespace relucc::testing {

std::vector<double> columns_of(std::string_view bits) {
  return list_of(bits, [](char bit) -> double { return bit == '1' ? 1 : 0; });
}

std::string bits_of(std::span<const double> columns) {
  std::string bits;
  for (const double column : columns) {
    bits += column == 1 ? '1' : column == 0 ? '0' : '?';
  }
  return bits;
}

std::string answer(const Circuit& circuit, std::string_view inputs) {
  return bits_of(interpret(circuit, columns_of(inputs)));
}

std::string truth_table(const Circuit& circuit) {
  const std::size_t columns = column_count(circuit.inputs());
  std::vector<std::string> rows(std::size_t{1} << columns);
  for (std::size_t point = 0; point < rows.size(); ++point) {
    rows[point] = answer(circuit, columns == 0 ? "" : fmt::format("{:0{}b}", point, columns));
  }
  return fmt::to_string(fmt::join(rows, " "));
}

std::string port_list(std::span<const Port> ports) {
  const auto item = [](const Port& port) {
    return fmt::format("{}:{}", port.name, port.type.columns());
  };
  return fmt::to_string(fmt::join(list_of(ports, item), " "));
}

std::string gate_list(const Circuit& circuit) {
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k < circuit.size(); ++k) {
    if (circuit.kind(wire_at(k)) != GateKind::input) {
      names.push_back(definition(circuit.kind(wire_at(k))).name);
    }
  }
  return fmt::to_string(fmt::join(names, " "));
}

std::string refusal(std::string_view text, std::string_view file, const ReadOptions& options) {
  return error_of([&] { (void)read_circuit_bytes(text, file, options); });
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files(std::filesystem::recursive_directory_iterator(folder),
                                           {});
  std::erase_if(files, [](const auto& path) { return std::filesystem::is_directory(path); });
  std::ranges::sort(files);
  return files;
}

void expect_vectors(const Circuit& circuit, const std::filesystem::path& file) {
  const Network network = compile(circuit, {.optimize = Optimize::none});
  const std::string text = read_file(file);
  std::string inputs;
  std::string outputs;
  std::size_t samples = 0;
  for (Lines lines(text, ""); lines.next_words(); ++samples) {
    std::string expected(lines.words().back());
    std::ranges::replace(expected, '-', '0');
    ASSERT_EQ(bits_of(plain_outputs(network, columns_of(lines.words()[0]))), expected) << file;
    inputs += lines.words()[0];
    outputs += expected;
  }
  ASSERT_GT(samples, 0) << file;
  EXPECT_EQ(bits_of(interpret(circuit, columns_of(inputs), samples)), outputs) << file;
}

}  // namespace relucc::testing
