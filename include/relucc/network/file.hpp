#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "relucc/network/network.hpp"

namespace relucc {

/// Writes a safetensors file, whole or not at all. The same network gives the same bytes.
void save_network(const Network& network, const std::filesystem::path& path);
[[nodiscard]] std::string serialize_network(const Network& network);

/// Throws InputError for a file that is not a well-formed network. An edited one loads uncertified,
/// with any claims that it has. Rows are kept as the file has them, so a foreign one may hold zero
/// weights, and sources that repeat or do not ascend. A record whose arrays are inconsistent is
/// dropped; one that is kept has every index in range, but may still be false.
[[nodiscard]] Network load_network(const std::filesystem::path& path);
[[nodiscard]] Network parse_network(std::string_view bytes, std::string_view file = "<bytes>");

}  // namespace relucc
