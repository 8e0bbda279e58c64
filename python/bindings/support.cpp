#include "support.hpp"

namespace relucc::python {

void check_signals(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) {
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

bool Keywords::has(const char* name) const {
  return values_.contains(name) && !values_[name].is_none();
}

void Keywords::read(const char* name, std::optional<NumberFormat>& field) const {
  if (has(name)) {
    field = parse_number_format(require<std::string>(name));
  }
}

std::size_t Keywords::position(const char* name,
                               std::initializer_list<std::string_view> names) const {
  std::string given;
  static_cast<void>(nb::try_cast(values_[name], given));
  const auto* const found = std::ranges::find(names, given);
  if (found == names.end()) {
    std::string wanted = "one of";
    for (const std::string_view choice : names) {
      wanted += (choice == *names.begin() ? " " : ", ") + in_quotes(choice);
    }
    refuse(name, wanted);
  }
  return static_cast<std::size_t>(found - names.begin());
}

void Keywords::refuse(const char* name, std::string_view wanted) const {
  throw InputError(std::string(name) + " must be " + std::string(wanted) + ", not " +
                   (has(name) ? nb::repr(values_[name]).c_str() : "None"));
}

CompileOptions compile_options(const Keywords& keywords) {
  CompileOptions options;
  keywords.choose("gates", options.gates, {"lean", "paper"});
  keywords.choose("optimize", options.optimize, {"size", "depth", "none"});
  keywords.choose("layout", options.layout, {"dag", "mlp"});
  keywords.read("dtype", options.format);
  keywords.read("restore", options.restore);
  keywords.read("patchable", options.patchable);
  return options;
}

Buffer::Buffer(nb::handle object, int flags) {
  if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) {
    throw nb::python_error();
  }
}

nb::list list_ports(std::span<const Port> ports) {
  nb::list list;
  for (const Port& port : ports) {
    list.append(nb::make_tuple(port.name, to_string(port.type), port.is_signed));
  }
  return list;
}

}  // namespace relucc::python
