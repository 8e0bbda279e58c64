#include "relucc/network/imported/onnx_file.hpp"

#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/core/exact.hpp"
#include "relucc/io/files.hpp"

// The numbers of fields are those of onnx.proto.

namespace relucc::imported::onnx {
namespace {

using protozero::pbf_wire_type;

/// A field as it stands in the file: a number's bits, or some bytes.
struct Entry {
  std::uint32_t tag = 0;
  std::uint64_t bits = 0;
  std::optional<std::string_view> bytes;
};

class Message {
 public:
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      Entry& entry = entries_.emplace_back(Entry{reader.tag()});
      if (reader.wire_type() == pbf_wire_type::varint) {
        entry.bits = reader.get_uint64();
      } else if (reader.wire_type() == pbf_wire_type::fixed32) {
        entry.bits = reader.get_fixed32();
      } else if (reader.wire_type() == pbf_wire_type::fixed64) {
        entry.bits = reader.get_fixed64();
      } else {
        const protozero::data_view view = reader.get_view();
        entry.bytes.emplace(view.data(), view.size());
      }
    }
  }

  [[nodiscard]] bool has(std::uint32_t tag) const {
    return std::ranges::count(entries_, tag, &Entry::tag) != 0;
  }
  [[nodiscard]] std::vector<std::string_view> texts(std::uint32_t tag) const {
    std::vector<std::string_view> list;
    for (const Entry& entry : entries_) {
      if (entry.tag == tag && entry.bytes) {
        list.push_back(*entry.bytes);
      }
    }
    return list;
  }
  [[nodiscard]] std::string_view text(std::uint32_t tag) const {
    const std::vector<std::string_view> list = texts(tag);
    if (list.size() > 1) {
      throw InputError("it is not an ONNX model, or is damaged: a field is repeated");
    }
    return list.empty() ? "" : list[0];
  }
  [[nodiscard]] Message part(std::uint32_t tag) const { return Message(text(tag)); }

  /// A repeated field, packed or not, of numbers that have `size` bytes, or 0 for varints.
  [[nodiscard]] std::vector<std::uint64_t> numbers(std::uint32_t tag, std::size_t size = 0) const {
    std::vector<std::uint64_t> list;
    for (const Entry& entry : entries_) {
      if (entry.tag == tag && entry.bytes) {
        unpack(*entry.bytes, size, list);
      } else if (entry.tag == tag) {
        list.push_back(entry.bits);
      }
    }
    return list;
  }
  [[nodiscard]] std::int64_t number(std::uint32_t tag, std::int64_t fallback = 0) const {
    const std::vector<std::uint64_t> list = numbers(tag);
    return list.empty() ? fallback : static_cast<std::int64_t>(list.back());
  }

  static void unpack(std::string_view bytes, std::size_t size, std::vector<std::uint64_t>& list) {
    if (size != 0 && bytes.size() % size != 0) {
      throw InputError("a tensor's bytes do not make whole elements");
    }
    const char* const end = bytes.data() + bytes.size();
    for (const char* at = bytes.data(); at != end; at += size) {
      list.push_back(size == 0 ? protozero::decode_varint(&at, end) : 0);
      std::memcpy(&list.back(), at, size);
    }
  }

 private:
  std::vector<Entry> entries_;
};

struct ElementType {
  std::int64_t code;
  std::size_t bytes;
  /// The field that holds the elements, if the raw bytes do not.
  std::uint32_t field;
  bool is_signed;
  std::optional<NumberFormat> format;
};

const ElementType& element_type(std::int64_t code) {
  static constexpr std::array<ElementType, 10> types{{{1, 4, 4, true, NumberFormat::float32},
                                                      {2, 1, 5, false, {}},
                                                      {3, 1, 5, true, {}},
                                                      {5, 2, 5, true, {}},
                                                      {6, 4, 5, true, {}},
                                                      {7, 8, 7, true, {}},
                                                      {9, 1, 5, false, {}},
                                                      {10, 2, 5, true, NumberFormat::float16},
                                                      {11, 8, 10, true, NumberFormat::float64},
                                                      {16, 2, 5, true, NumberFormat::bfloat16}}};
  const auto* const found = std::ranges::find(types, code, &ElementType::code);
  if (found == types.end()) {
    throw InputError(fmt::format(
        "ONNX's element type {} is not supported; weights may be float16, bfloat16, float32 or "
        "float64",
        code));
  }
  return *found;
}

double decode_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto digits = static_cast<double>((bits & 1023U) + (exponent == 0 ? 0 : 1024));
  const double size = exponent == 31 ? std::numeric_limits<double>::infinity()
                                     : std::ldexp(digits, std::max(exponent, 1) - 25);
  return (bits >> 15U & 1U) != 0 ? -size : size;
}

double decode_element(std::uint64_t bits, const ElementType& type) {
  if (!type.format) {
    const std::size_t spare = 64 - 8 * type.bytes;
    return type.is_signed ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                          : static_cast<double>(bits << spare >> spare);
  }
  if (type.format == NumberFormat::float64) {
    return std::bit_cast<double>(bits);
  }
  if (type.format == NumberFormat::float16) {
    return decode_half(bits);
  }
  return std::bit_cast<float>(static_cast<std::uint32_t>(type.bytes == 2 ? bits << 16U : bits));
}

Constant make_constant(Shape shape, std::int64_t code, const std::vector<std::uint64_t>& elements) {
  if (size_of(shape) != elements.size()) {
    throw InputError(fmt::format("a tensor has {} elements, where its shape needs {}",
                                 elements.size(), size_of(shape)));
  }
  const ElementType& type = element_type(code);
  Constant constant{std::move(shape), code, {}};
  for (const std::uint64_t bits : elements) {
    constant.values.push_back(decode_element(bits, type));
  }
  return constant;
}

std::map<std::string_view, std::string_view> read_pairs(const Message& owner, std::uint32_t tag) {
  std::map<std::string_view, std::string_view> pairs;
  for (const std::string_view bytes : owner.texts(tag)) {
    pairs[Message(bytes).text(1)] = Message(bytes).text(2);
  }
  return pairs;
}

class TensorParser {
 public:
  explicit TensorParser(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Constant parse(const Message& tensor) {
    const std::vector<std::uint64_t> sides = tensor.numbers(1);
    const ElementType& type = element_type(tensor.number(2));
    std::vector<std::uint64_t> elements;
    if (const bool is_external = tensor.number(14) == 1; is_external || tensor.has(9)) {
      Message::unpack(is_external ? external_bytes(tensor) : tensor.text(9), type.bytes, elements);
    } else {
      elements = tensor.numbers(type.field, type.format && type.bytes > 2 ? type.bytes : 0);
    }
    return make_constant({sides.begin(), sides.end()}, type.code, elements);
  }

 private:
  std::string_view external_bytes(const Message& tensor) {
    auto pairs = read_pairs(tensor, 13);
    const std::filesystem::path place(pairs["location"]);
    const std::filesystem::path path = folder_ / place;
    std::error_code failure;
    if (place.is_absolute() || std::count(place.begin(), place.end(), "..") != 0 ||
        !std::filesystem::is_regular_file(path, failure)) {
      throw InputError(fmt::format("its weights are in {}, which is no file in the model's folder",
                                   in_quotes(pairs["location"])));
    }
    if (!files_.contains(path)) {
      files_[path] = read_file(path);
    }
    const std::string_view bytes = files_[path];
    const auto size = static_cast<double>(bytes.size());
    const double offset = pairs.contains("offset") ? parse_exact(pairs["offset"]).value_or(-1) : 0;
    const double length =
        pairs.contains("length") ? parse_exact(pairs["length"]).value_or(-1) : size - offset;
    if (offset < 0 || length < 0 || offset + length > size) {
      throw InputError(fmt::format("a tensor lies outside {}", in_quotes(pairs["location"])));
    }
    return bytes.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
  }

  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::string> files_;
};

Constant parse_attribute(const Message& attribute, TensorParser& tensors) {
  const auto list = [](std::int64_t type, const std::vector<std::uint64_t>& elements) {
    return make_constant({std::ssize(elements)}, type, elements);
  };
  switch (attribute.number(20)) {
    case 1:
      return make_constant({}, float_type, {static_cast<std::uint64_t>(attribute.number(2))});
    case 2:
      return make_constant({}, int64_type, {static_cast<std::uint64_t>(attribute.number(3))});
    case 4:
      return tensors.parse(attribute.part(5));
    case 6:
      return list(float_type, attribute.numbers(7, 4));
    case 7:
      return list(int64_type, attribute.numbers(8));
    default:
      return {};
  }
}

Node parse_node(const Message& message, TensorParser& tensors) {
  const std::string_view domain = message.text(7);
  const std::vector<std::string_view> inputs = message.texts(1);
  const std::vector<std::string_view> outputs = message.texts(2);
  Node node{std::string(message.text(3)),
            (domain.empty() || domain == "ai.onnx" ? "" : std::string(domain) + '.') +
                std::string(message.text(4)),
            {inputs.begin(), inputs.end()},
            {outputs.begin(), outputs.end()},
            {}};
  for (const std::string_view bytes : message.texts(5)) {
    const Message attribute(bytes);
    node.attributes[std::string(attribute.text(1))] = parse_attribute(attribute, tensors);
  }
  return node;
}

Input parse_input(const Message& message) {
  const Message type = message.part(2).part(1);
  Input input{std::string(message.text(1)), type.number(1), {}};
  if (type.has(2)) {
    Shape& shape = input.shape.emplace();
    for (const std::string_view side : type.part(2).texts(1)) {
      shape.push_back(Message(side).number(1, -1));
    }
  }
  return input;
}

}  // namespace

std::size_t size_of(const Shape& shape) {
  constexpr double most = 100'000'000;
  constexpr std::size_t most_axes = 16;
  double room = 1;
  for (const std::int64_t side : shape) {
    room *= static_cast<double>(std::max<std::int64_t>(side, 1));
    if (side < 0 || room > most || shape.size() > most_axes) {
      throw InputError(fmt::format(
          "a tensor has a negative side, or more than {} elements or {} axes", most, most_axes));
    }
  }
  return std::ranges::count(shape, 0) != 0 ? 0 : static_cast<std::size_t>(room);
}

std::optional<NumberFormat> format_of(std::int64_t type) { return element_type(type).format; }

File parse_file(std::string_view bytes, const std::filesystem::path& folder) try {
  const Message model(bytes);
  if (!model.has(7)) {
    throw InputError("it is not an ONNX model, or is damaged: it has no graph");
  }
  const Message graph = model.part(7);
  if (graph.has(15)) {
    throw InputError("sparse initializers are not supported");
  }
  TensorParser tensors(folder);
  File file{.ports = std::string(read_pairs(model, 14)["ports"])};
  for (const std::string_view each : graph.texts(5)) {
    const Message tensor(each);
    file.initializers[std::string(tensor.text(8))] = tensors.parse(tensor);
  }
  for (const std::string_view each : graph.texts(1)) {
    file.nodes.push_back(parse_node(Message(each), tensors));
  }
  for (const std::string_view each : graph.texts(11)) {
    if (Input input = parse_input(Message(each)); !file.initializers.contains(input.name)) {
      file.inputs.push_back(std::move(input));
    }
  }
  for (const std::string_view each : graph.texts(12)) {
    file.outputs.emplace_back(Message(each).text(1));
  }
  return file;
} catch (const protozero::exception& error) {
  throw InputError(fmt::format("it is not an ONNX model, or is damaged: {}", error.what()));
}

}  // namespace relucc::imported::onnx
