#pragma once

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "relucc/io/input_file.hpp"
#include "relucc/network/network.hpp"
#include "relucc/runtime/evaluator.hpp"

namespace relucc::cli {

/// The sample that `run` was given as a TSPLIB file or an edge list, by --input or as its only
/// value. Empty if the network takes no graph, or was given a batch or name=value texts.
/// `input` is the file of --input, of which a batch is left unread.
[[nodiscard]] std::optional<std::vector<double>> read_graph_sample(const Arguments& arguments,
                                                                   std::optional<InputFile>& input,
                                                                   const Network& network,
                                                                   InputHandling handling);

}  // namespace relucc::cli
