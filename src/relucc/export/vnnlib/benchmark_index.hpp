#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace relucc {

/// What a folder's instances.csv and answers.json list.
class BenchmarkIndex {
 public:
  /// Starts from the instances that the folder already holds. Throws InputError if it has an index
  /// that relucc did not write, and that writing would therefore destroy.
  explicit BenchmarkIndex(std::filesystem::path folder);

  /// Lists NAME.onnx and NAME.vnnlib, in place of any instance of that name. `answer` is JSON.
  void add(const std::string& name, std::uint64_t timeout, std::string answer);
  void write() const;

 private:
  struct Entry {
    std::string model;
    std::string row;  // of instances.csv; empty if someone has taken it out
    std::string answer;
  };

  std::filesystem::path folder_;
  std::vector<Entry> entries_;
};

}  // namespace relucc
