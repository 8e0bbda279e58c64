#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "relucc/core/limits.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/file_layout.hpp"

namespace relucc {
namespace {

constexpr Range any_finite{-std::numeric_limits<double>::max(), std::numeric_limits<double>::max(),
                           -1074};

Range indexes(double first, std::size_t count) {
  return {first, static_cast<double>(count) - 1, 0};
}

// Reads tensors into arrays, checking the length and every value of each.
class TensorReader {
 public:
  explicit TensorReader(const safetensors::Contents& contents) : contents_(&contents) {}

  [[nodiscard]] const safetensors::View& view(std::string_view name) const {
    const auto found = contents_->tensors.find(name);
    if (found == contents_->tensors.end()) {
      throw InputError(fmt::format("the tensor '{}' is missing", name));
    }
    return found->second;
  }

  void expect_dtype(std::string_view name, std::string_view one, std::string_view other) const {
    if (const std::string& dtype = view(name).dtype; dtype != one && dtype != other) {
      throw InputError(fmt::format("the tensor '{}' is {}, and must be {}{}", name,
                                   in_quotes(dtype), one,
                                   one == other ? "" : fmt::format(" or {}", other)));
    }
  }

  // `field` gives the part of an element that the tensor fills.
  template <typename Element, typename Field = std::identity>
  void read(const std::string& name, std::size_t count, const Range& allowed,
            std::vector<Element>& elements, Field field = {}) const {
    if (view(name).count != count) {
      throw InputError(fmt::format("the tensor '{}' has {} elements, where {} are needed", name,
                                   view(name).count, count));
    }
    elements.resize(count);
    each_block(name, allowed, [&](std::size_t first, std::span<const double> block) {
      for (const double value : block) {
        auto& target = std::invoke(field, elements[first++]);
        using Target = std::remove_reference_t<decltype(target)>;
        if constexpr (std::is_floating_point_v<Target>) {
          target = value;
        } else {
          target = static_cast<Target>(static_cast<std::int64_t>(value));
        }
      }
    });
  }

  void read_ranges(const std::string& prefix, std::size_t count, std::vector<Range>& ranges) const {
    read(prefix + ".low", count, any_finite, ranges, &Range::low);
    read(prefix + ".high", count, any_finite, ranges, &Range::high);
    read(prefix + ".exponent", count, {-1074, coarsest_exponent, 0}, ranges, &Range::exponent);
  }

  template <typename Element, typename Field = std::identity>
  void read_readings(const std::string& prefix, std::size_t count, std::size_t steps,
                     std::vector<Element>& elements, Field field = {}) const {
    const auto part = [field](auto member) {
      return [field, member](Element& e) -> auto& { return std::invoke(field, e).*member; };
    };
    read(prefix + ".step", count, indexes(-1, steps), elements, part(&Reading::step));
    read(prefix + ".scale", count, any_finite, elements, part(&Reading::scale));
    read(prefix + ".offset", count, any_finite, elements, part(&Reading::offset));
  }

  // Row r may read the sources below first + min(r, readable).
  [[nodiscard]] Rows read_rows(const std::string& prefix, const std::string& start_name,
                               std::size_t first, std::size_t readable) const {
    Rows rows;
    const std::size_t count = view(prefix + "bias").count;
    const std::size_t entries = view(prefix + "source").count;
    read(start_name, count + 1, indexes(0, entries + 1), rows.start);
    if (rows.start.front() != 0 || rows.start.back() != entries ||
        !std::ranges::is_sorted(rows.start)) {
      throw InputError(fmt::format("'{}' must ascend from 0 to {}", start_name, entries));
    }
    read(prefix + "source", entries, indexes(0, first + readable), rows.source);
    read(prefix + "weight", entries, any_finite, rows.weight);
    read(prefix + "bias", count, any_finite, rows.bias);
    for (std::size_t row = 0; row < count; ++row) {
      for (const std::uint32_t source : rows.sources(row)) {
        if (source >= first + row) {
          throw InputError(
              fmt::format("row {} reads value {}, which does not come before it", row, source));
        }
      }
    }
    return rows;
  }

 private:
  void each_block(const std::string& name, const Range& allowed,
                  const std::function<void(std::size_t, std::span<const double>)>& take) const {
    safetensors::read_blocks(view(name), [&](std::size_t first, std::span<const double> block) {
      for (std::size_t k = 0; k < block.size(); ++k) {
        if (!allowed.contains(block[k])) {
          throw InputError(
              fmt::format("{}[{}] is {}, which is {}", name, first + k,
                          std::isnan(block[k]) ? "NaN" : fmt::format("{}", block[k]),
                          std::isfinite(block[k]) ? "out of range" : "not a finite number"));
        }
      }
      take(first, block);
    });
  }

  const safetensors::Contents* contents_;
};

std::string metadata_text(const safetensors::Contents& contents, std::string_view key) {
  const auto found = contents.metadata.find(key);
  return found == contents.metadata.end() ? "" : found->second;
}

void check_version(const safetensors::Contents& contents) {
  if (metadata_text(contents, "format") != file_layout::format_name) {
    throw InputError(fmt::format("not a relucc network: its metadata lack the format '{}'",
                                 file_layout::format_name));
  }
  const std::string version = metadata_text(contents, "version");
  if (version != std::to_string(file_layout::version)) {
    const bool is_newer = parse_exact(version).value_or(0) > file_layout::version;
    throw InputError(fmt::format("its format version is {}, and this relucc reads version {}{}",
                                 in_quotes(version), file_layout::version,
                                 is_newer ? "; a newer relucc wrote it" : ""));
  }
}

std::vector<Port> read_ports(const nlohmann::json& ports, const char* side) {
  if (!ports.is_object() || !ports.contains(side) || !ports[side].is_array()) {
    throw InputError(fmt::format("its 'ports' must be JSON with a list '{}'", side));
  }
  std::vector<Port> list;
  std::unordered_set<std::string> names;
  for (const nlohmann::json& entry : ports[side]) {
    const auto has_text = [&](const char* key) {
      return entry.contains(key) && entry[key].is_string();
    };
    if (!has_text("name") || !has_text("type") || !entry.contains("columns")) {
      throw InputError(fmt::format("one of its {} lacks a name, a type or columns", side));
    }
    Port port{entry["name"].get<std::string>(), parse_type(entry["type"].get<std::string>())};
    if (!entry["columns"].is_number() || entry["columns"] != port.type.columns()) {
      throw InputError(fmt::format("the columns of the port {} disagree with its type {}",
                                   in_quotes(port.name), to_string(port.type)));
    }
    port.is_signed = port.type.is_bits() && entry.contains("signed") && entry["signed"] == true;
    if (!names.insert(port.name).second) {
      throw InputError(fmt::format("two of its {} are named {}", side, in_quotes(port.name)));
    }
    list.push_back(std::move(port));
  }
  if (column_count(list) > limits::columns) {
    throw InputError(fmt::format("its {} pass the limit of {} columns", side, limits::columns));
  }
  return list;
}

void read_register(const nlohmann::json& entry, Port& port, const Port& next) {
  const auto says = [&](const char* key, const nlohmann::json& value) {
    return entry.contains(key) && entry[key] == value;
  };
  if (!says("name", port.name) || !says("columns", port.type.columns()) ||
      !entry.contains("type") || !entry["type"].is_string() ||
      parse_type(entry["type"].get<std::string>()) != port.type) {
    throw InputError(
        fmt::format("its 'state' must describe its last inputs, but differs from {} : {}",
                    in_quotes(port.name), to_string(port.type)));
  }
  if (next.type != port.type) {
    throw InputError(fmt::format("the register {} is {}, but its next value, the output {}, is {}",
                                 in_quotes(port.name), to_string(port.type), in_quotes(next.name),
                                 to_string(next.type)));
  }
  const auto is_column = [&](const nlohmann::json& column) {
    return column.is_number() && port.type.range().contains(column.get<double>());
  };
  const auto reset = entry.find("reset");
  if (reset == entry.end() || !reset->is_array() || reset->size() != port.type.columns() ||
      !std::all_of(reset->begin(), reset->end(), is_column)) {
    throw InputError(fmt::format("the reset value of the register {} must list the columns of a {}",
                                 in_quotes(port.name), to_string(port.type)));
  }
  reset->get_to(port.reset);
}

// Without its state a cell would be another function, so damage here is refused, not left out.
void read_state(const std::string& text, Network& network) {
  const auto state = nlohmann::json::parse(text, nullptr, false);
  if (!state.is_array() || state.size() > std::min(network.inputs.size(), network.outputs.size())) {
    throw InputError("its 'state' must be a JSON list, with an input and an output for each entry");
  }
  for (std::size_t left = state.size(); const nlohmann::json& entry : state) {
    read_register(entry, network.inputs[network.inputs.size() - left],
                  network.outputs[network.outputs.size() - left]);
    --left;
  }
}

void read_function(const TensorReader& reader, Network& network) {
  reader.expect_dtype("row_start", "I64", "I64");
  reader.expect_dtype("source", "I32", "I32");
  reader.expect_dtype("weight", "F32", "F64");
  reader.expect_dtype("bias", "F32", "F64");
  const std::size_t rows = reader.view("bias").count;
  const std::size_t outputs = network.output_columns();
  if (rows < outputs) {
    throw InputError(fmt::format("it has {} rows, too few for {} outputs", rows, outputs));
  }
  if (rows - outputs > limits::neurons || reader.view("source").count > limits::weights) {
    throw InputError(fmt::format("it passes the limit of {} neurons or {} weights", limits::neurons,
                                 limits::weights));
  }
  network.rows = reader.read_rows("", "row_start", network.input_columns(), rows - outputs);
}

bool hash_matches(const safetensors::Contents& contents) {
  std::vector<safetensors::Source> tensors;
  for (const std::string_view name : file_layout::hashed_tensors) {
    const safetensors::View& view = TensorReader(contents).view(name);
    tensors.push_back({std::string(name), view.dtype, 0, view.count,
                       [&view](const safetensors::Sink& sink) { sink(view.bytes); }});
  }
  return file_layout::certificate_hash(contents.metadata, tensors) ==
         metadata_text(contents, "hash");
}

std::vector<WireRecord> read_labels(const TensorReader& reader, const std::string& prefix,
                                    std::size_t steps) {
  std::vector<WireRecord> wires;
  const std::size_t count = reader.view(prefix + ".gate").count;
  reader.read(prefix + ".gate", count, indexes(0, limits::gates), wires, &WireRecord::gate);
  reader.read(prefix + ".column", count, indexes(0, limits::columns), wires, &WireRecord::column);
  reader.read_readings(prefix, count, steps, wires, &WireRecord::value);
  return wires;
}

// Most files have none, and the rest of the record stands without it.
WordRecord read_word_record(const TensorReader& reader, std::size_t steps) try {
  return {std::string(reader.view("words.circuit").bytes), read_labels(reader, "words.wire", steps),
          std::string(reader.view("words.witness").bytes)};
} catch (const InputError&) {
  return {};
}

Record read_record(const TensorReader& reader, const Network& network) {
  Record record;
  Steps& steps = record.steps;
  const std::size_t count = reader.view("step.bias").count;
  const std::size_t inputs = network.input_columns();
  steps.form = reader.read_rows("step.", "step.start", 0, count);
  reader.read("step.kind", count, {0, static_cast<double>(StepKind::relu), 0}, steps.kind);
  const auto is_input = [](StepKind kind) { return kind == StepKind::input; };
  if (count < inputs || !std::ranges::all_of(std::span(steps.kind).first(inputs), is_input) ||
      std::ranges::any_of(std::span(steps.kind).subspan(inputs), is_input)) {
    throw InputError("the first steps, and no others, must be the inputs");
  }
  reader.read_ranges("step", count, steps.range);
  reader.read("step.gate", count, indexes(-1, limits::gates), steps.gate);
  reader.read_readings("neuron", network.neuron_count(), count, record.neurons);
  reader.read("neuron.role", network.neuron_count(), {0, static_cast<double>(Role::decoy), 0},
              record.roles);
  reader.read_readings("output", network.output_columns(), count, record.outputs);
  record.wires = read_labels(reader, "wire", count);
  record.source = reader.view("circuit").bytes;
  record.words = read_word_record(reader, count);
  return record;
}

Network read_network_bytes(std::string_view bytes) {
  const safetensors::Contents contents = safetensors::read(bytes);
  check_version(contents);
  Network network = file_layout::with_ports(metadata_text(contents, "ports"));
  if (contents.metadata.contains("state")) {
    read_state(metadata_text(contents, "state"), network);
  }
  network.restores = metadata_text(contents, "restores") == "true";
  network.signature = metadata_text(contents, "signature");
  const TensorReader reader(contents);
  read_function(reader, network);
  // The function stands without the rest, so what is missing or broken there is only left out.
  try {
    reader.read_ranges("claim", network.rows.size(), network.claims);
    network.certified = hash_matches(contents);
  } catch (const InputError&) {
    network.claims.clear();
  }
  try {
    network.record = read_record(reader, network);
    network.record.patchable = metadata_text(contents, "patchable") == "true";
  } catch (const InputError&) {
    network.record = {};
  }
  return network;
}

}  // namespace

Network file_layout::with_ports(std::string_view text) {
  const auto ports = nlohmann::json::parse(text, nullptr, false);
  return {.inputs = read_ports(ports, "inputs"), .outputs = read_ports(ports, "outputs")};
}

Network parse_network(std::string_view bytes, std::string_view file) {
  try {
    return read_network_bytes(bytes);
  } catch (const InputError& error) {
    throw InputError({file}, error.what());
  }
}

Network load_network(const std::filesystem::path& path) {
  return parse_network(read_file(path), path.native());
}

}  // namespace relucc
