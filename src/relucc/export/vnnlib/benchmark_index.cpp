#include "relucc/export/vnnlib/benchmark_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "relucc/core/error.hpp"
#include "relucc/export/text.hpp"
#include "relucc/export/vnnlib/vnnlib.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/text_bytes.hpp"

namespace relucc {
namespace {

constexpr std::string_view answers_format = "relucc.answers";

bool is_there(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

[[noreturn]] void refuse_index(const std::filesystem::path& path) {
  throw InputError({path.native()},
                   "relucc did not write this as it stands, so it cannot add to it; choose another "
                   "folder");
}

nlohmann::ordered_json listed_answers(const std::filesystem::path& path) {
  using Json = nlohmann::ordered_json;
  constexpr int deepest = 8;
  const auto is_shallow = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest) {
      refuse_index(path);
    }
    return true;
  };
  Json file = Json::parse(read_file(path), is_shallow, false);
  const auto names_model = [](const Json& instance) {
    return instance.contains("onnx") && instance["onnx"].is_string();
  };
  if (!file.is_object() || file["format"] != answers_format || file["version"] != 1 ||
      !file["instances"].is_array() || !std::ranges::all_of(file["instances"], names_model)) {
    refuse_index(path);
  }
  return std::move(file["instances"]);
}

}  // namespace

BenchmarkIndex::BenchmarkIndex(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (const std::filesystem::path path = folder_ / "answers.json"; is_there(path)) {
    for (const auto& instance : listed_answers(path)) {
      entries_.push_back({instance["onnx"].get<std::string>(), "", instance.dump()});
    }
  }
  const std::filesystem::path path = folder_ / "instances.csv";
  const std::string bytes = is_there(path) ? read_file(path) : "";
  std::string storage;
  for (std::string_view rows = decode_text(bytes, path.native(), storage); !rows.empty();) {
    const std::string row(take_line(rows).text);
    const auto entry = std::ranges::find(entries_, row.substr(0, row.find(',')), &Entry::model);
    if (entry != entries_.end()) {
      entry->row = row + '\n';
    } else if (!row.empty()) {
      refuse_index(path);
    }
  }
  std::erase_if(entries_, [&](const Entry& entry) { return !is_there(folder_ / entry.model); });
}

void BenchmarkIndex::add(const std::string& name, std::uint64_t timeout, std::string answer) {
  std::string model = name + ".onnx";
  std::erase_if(entries_, [&](const Entry& entry) { return entry.model == model; });
  entries_.push_back({std::move(model), fmt::format("{0}.onnx,{0}.vnnlib,{1}\n", name, timeout),
                      std::move(answer)});
}

void BenchmarkIndex::write() const {
  // The answers go first, so that no row is ever without one.
  write_file(folder_ / "answers.json",
             fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": 1,\n"
                         "  \"margin\": {},\n  \"instances\": {}\n}}\n",
                         answers_format, verifier_margin, json_lines(entries_.size(), [&](auto at) {
                           return entries_[at].answer;
                         })));
  std::string rows;
  for (const Entry& entry : entries_) {
    rows += entry.row;
  }
  write_file(folder_ / "instances.csv", rows);
}

}  // namespace relucc
