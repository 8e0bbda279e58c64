#pragma once

#include <array>
#include <string>
#include <string_view>

#include "relucc/io/safetensors.hpp"
#include "relucc/network/network.hpp"

/// What saving and loading must agree on. docs/reference/network-file.md describes the format.
namespace relucc::file_layout {

inline constexpr std::string_view format_name = "relucc.network";
inline constexpr int version = 1;

inline constexpr std::array<std::string_view, 7> hashed_tensors{
    "row_start", "source", "weight", "bias", "claim.low", "claim.high", "claim.exponent"};

/// The metadata "ports", which is JSON.
[[nodiscard]] std::string ports_text(const Network& network);
/// A network that has those ports, and nothing else. Throws InputError.
[[nodiscard]] Network with_ports(std::string_view text);

/// XXH3-128, in hex, of the ports, the flag `restores` and `hashed_tensors`, in that order.
/// It detects edits; it is no signature.
[[nodiscard]] std::string certificate_hash(const safetensors::Metadata& metadata,
                                           std::span<const safetensors::Source> tensors);

}  // namespace relucc::file_layout
