#include "relucc/network/file_layout.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace relucc::file_layout {

std::string certificate_hash(const safetensors::Metadata& metadata,
                             std::span<const safetensors::Source> tensors) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  const safetensors::Sink add = [&state](std::string_view bytes) {
    XXH3_128bits_update(&state, bytes.data(), bytes.size());
  };
  for (const std::string_view key : {"ports", "restores"}) {
    const auto found = metadata.find(key);
    add(fmt::format("{} {}\n", key, found == metadata.end() ? "" : found->second));
  }
  for (const safetensors::Source& tensor : tensors) {
    add(fmt::format("{} {} {}\n", tensor.name, tensor.dtype, tensor.count));
    tensor.emit(add);
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace relucc::file_layout
