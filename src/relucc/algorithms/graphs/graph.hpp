#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace relucc {

/// A weighted graph as a file gives it, with its vertices numbered from 0.
struct GraphFile {
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    double weight = 0;
    std::size_t line = 0;
  };

  /// What the file calls each vertex.
  std::vector<std::string> vertices;
  std::vector<Edge> edges;
};

/// Texts come without a byte-order mark. Each reader refuses a graph that cannot have `vertices`
/// vertices, before it allocates for it.
[[nodiscard]] bool looks_like_tsplib(std::string_view text);
/// Gives an edge for each ordered pair.
[[nodiscard]] GraphFile read_tsplib(std::string_view text, std::string_view file,
                                    std::size_t vertices);
/// `heaviest` is the greatest weight that is expected, or empty where no weight has a fraction. It
/// helps to tell whether 1.250 has decimals or thousands.
[[nodiscard]] GraphFile read_edge_list(std::string_view text, std::string_view file,
                                       std::size_t vertices, std::optional<double> heaviest);

}  // namespace relucc
