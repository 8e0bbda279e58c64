#pragma once

#include <string_view>

// A target takes any bytes. It may throw InputError; any other exception is a finding.

namespace relucc::fuzz {

/// A circuit in the format that `file` names.
void try_source(std::string_view bytes, std::string_view file);
/// Circuit text, which is then compiled and verified.
void try_compiler(std::string_view bytes, std::string_view file);
/// What Yosys makes of Verilog.
void try_rtlil(std::string_view bytes, std::string_view file);
/// A batch of inputs: NumPy or CSV.
void try_batch(std::string_view bytes, std::string_view file);
/// The same for a cell, whose arrays may have many streams.
void try_steps(std::string_view bytes, std::string_view file);
/// A CSV table whose columns are not known in advance.
void try_table(std::string_view bytes, std::string_view file);
/// TSPLIB or an edge list.
void try_graph(std::string_view bytes, std::string_view file);
void try_network(std::string_view bytes, std::string_view file);
/// A transformer in a GGUF file.
void try_model(std::string_view bytes, std::string_view file);
/// A model from outside.
void try_onnx(std::string_view bytes, std::string_view file);
void try_machine(std::string_view bytes, std::string_view file);

}  // namespace relucc::fuzz
