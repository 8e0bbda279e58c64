#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <initializer_list>
#include <span>

#include "relucc/core/number_format.hpp"
#include "relucc/core/port.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/runtime/evaluator.hpp"

// The extension is private to the package, and kept plain: types cross as their text, arrays as
// bytes, and options as keywords. python/relucc/_core.pyi describes it.

namespace relucc::python {

namespace nb = nanobind;

void bind_circuits(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_cells(nb::module_& module);
void bind_logic(nb::module_& module);
void bind_checks(nb::module_& module);
void bind_imported(nb::module_& module);
void bind_generators(nb::module_& module);
void bind_answer_keys(nb::module_& module);
void bind_transformers(nb::module_& module);

/// Runs Python's signal handlers, and throws what they raise. Then shows the progress.
void check_signals(std::string_view stage, std::size_t done, std::size_t total);

/// Does long work without the GIL. Ctrl-C stops it at its next report of progress.
template <typename Work>
auto released(Work work) {
  const nb::gil_scoped_release release;
  const ProgressScope progress(check_signals);
  return work();
}

/// Keyword arguments. One that is absent or None leaves its default, and one of the wrong form is
/// an InputError that names it.
class Keywords {
 public:
  explicit Keywords(nb::dict values) : values_(std::move(values)) {}

  template <typename Value>
  void read(const char* name, Value& field) const {
    if (has(name) && !nb::try_cast(values_[name], field)) {
      refuse(name, describe<Value>());
    }
  }
  template <typename Value>
  void read(const char* name, std::optional<Value>& field) const {
    if (has(name)) {
      read(name, field.emplace());
    }
  }
  void read(const char* name, std::optional<NumberFormat>& field) const;

  template <typename Value>
  [[nodiscard]] Value require(const char* name) const {
    if (!has(name)) {
      refuse(name, describe<Value>());
    }
    Value value{};
    read(name, value);
    return value;
  }

  /// `names` are those of the enumeration's values, in order.
  template <typename Enumeration>
  void choose(const char* name, Enumeration& field,
              std::initializer_list<std::string_view> names) const {
    if (has(name)) {
      field = static_cast<Enumeration>(position(name, names));
    }
  }

 private:
  template <typename Value>
  static constexpr std::string_view describe() {
    if (std::is_same_v<Value, bool>) {
      return "True or False";
    }
    if (std::is_integral_v<Value>) {
      return std::is_signed_v<Value> ? "a small whole number" : "a whole number from 0 up";
    }
    if (std::is_floating_point_v<Value>) {
      return "a number";
    }
    if (std::is_same_v<Value, std::vector<std::size_t>>) {
      return "a list of whole numbers from 0 up";
    }
    return std::is_same_v<Value, std::string> ? "a string" : "a list of strings";
  }

  [[nodiscard]] bool has(const char* name) const;
  [[nodiscard]] std::size_t position(const char* name,
                                     std::initializer_list<std::string_view> names) const;
  [[noreturn]] void refuse(const char* name, std::string_view wanted) const;

  nb::dict values_;
};

[[nodiscard]] CompileOptions compile_options(const Keywords& keywords);
[[nodiscard]] RunOptions run_options(const Keywords& keywords);

/// A view of an array's last two axes. `kind` is NumPy's letter for its kind of type.
[[nodiscard]] Batch last_two_axes(const Py_buffer& view, char kind);

/// An object's memory, held through the buffer protocol. Make and destroy it with the GIL.
class Buffer {
 public:
  /// The default flags ask for contiguous memory in row-major order.
  explicit Buffer(nb::handle object, int flags = PyBUF_C_CONTIGUOUS);
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] const Py_buffer& view() const { return view_; }
  template <typename Element>
  [[nodiscard]] std::span<Element> as() const {
    return {static_cast<Element*>(view_.buf),
            static_cast<std::size_t>(view_.len) / sizeof(Element)};
  }
  [[nodiscard]] std::string_view text() const {
    return {static_cast<const char*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

/// A copy of a string's or vector's memory.
template <typename Array>
[[nodiscard]] nb::bytes to_bytes(const Array& array) {
  return nb::bytes(array.data(), array.size() * sizeof(array[0]));
}

/// (name, type, is_signed) for each.
[[nodiscard]] nb::list list_ports(std::span<const Port> ports);

}  // namespace relucc::python
