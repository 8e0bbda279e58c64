#include "support.hpp"

namespace relucc::python {
namespace {

// NumPy's kind of type, such as 'f', and its size in bytes.
Element element_of(char kind, std::size_t size) {
  using enum Element;
  const auto of_that_size = [size](std::initializer_list<Element> elements) {
    for (const Element element : elements) {
      if (size_of(element) == size) {
        return element;
      }
    }
    throw InputError("a batch cannot hold numbers of " + std::to_string(size) + " bytes");
  };
  switch (kind) {
    case 'b':
      return of_that_size({boolean});
    case 'i':
      return of_that_size({int8, int16, int32, int64});
    case 'u':
      return of_that_size({uint8, uint16, uint32, uint64});
    default:
      return of_that_size({float16, float32, float64, long_double});
  }
}

}  // namespace

void check_signals(std::string_view stage, std::size_t done, std::size_t total) {
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
  nb::module_::import_("relucc._progress").attr("report")(stage, done, total);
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

RunOptions run_options(const Keywords& keywords) {
  RunOptions options;
  keywords.choose("handling", options.inputs, {"checked", "real", "round"});
  keywords.read("threads", options.threads);
  keywords.choose("engine", options.engine,
                  {"auto", "native", "lanes", "interpreter", "avx2", "avx512"});
  return options;
}

Batch last_two_axes(const Py_buffer& view, char kind) {
  if (view.ndim < 2) {
    throw InputError("a batch must be [samples, columns]");
  }
  const int rows = view.ndim - 2;
  return {view.buf,
          element_of(kind, static_cast<std::size_t>(view.itemsize)),
          static_cast<std::size_t>(view.shape[rows]),
          static_cast<std::size_t>(view.shape[rows + 1]),
          view.strides[rows],
          view.strides[rows + 1]};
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
