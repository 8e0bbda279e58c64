// The module itself: errors, types and the command line.

#include <system_error>

#include "cli/command.hpp"
#include "cli/programs.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/core/text.hpp"
#include "relucc/io/files.hpp"
#include "relucc/runtime/evaluator.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

// The classes are written in Python, where they can have two bases and can be pickled.
template <typename... Arguments>
void set_error(const char* maker, const Arguments&... arguments) {
  const nb::object error = nb::module_::import_("relucc._errors").attr(maker)(arguments...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const SampleError& error) {
    set_error("SampleError", error.row(), as_utf8(error.cause()));
  } catch (const InputError& error) {
    set_error("library_input_error", as_utf8(error.what()));
  } catch (const std::system_error& error) {
    set_error("InputError", as_utf8(error.what()));
  } catch (const InternalError& error) {
    set_error("InternalError", as_utf8(error.what()));
  }
}

nb::tuple describe_type(std::string_view text) {
  const Type type = parse_type(text);
  return nb::make_tuple(to_string(type), type.columns(), type.range().low, type.range().high,
                        type.fraction());
}

cli::Program read_program(const std::string& source) {
  const nb::gil_scoped_acquire acquire;
  const nb::object read = nb::module_::import_("relucc._programs.files").attr("read_source");
  try {
    auto [circuit, signature] =
        nb::cast<std::pair<std::string, std::string>>(read(to_bytes(source)));
    return {std::move(circuit), std::move(signature)};
  } catch (const nb::python_error& error) {
    const std::string message = nb::str(error.value()).c_str();
    if (error.matches(nb::module_::import_("relucc._errors").attr("InputError"))) {
      throw InputError(message);
    }
    throw InternalError(message);
  }
}

int run_command_line(const std::vector<nb::bytes>& words) {
  cli::program_reader() = read_program;
  std::vector<std::string> arguments;
  arguments.reserve(words.size());
  for (const nb::bytes& word : words) {
    arguments.emplace_back(word.c_str(), word.size());
  }
  const nb::gil_scoped_release release;
  return cli::run(arguments);
}

void bind_core(nb::module_& module) {
  // At exit, objects that a traceback or another library still holds are not leaks of ours.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = RELUCC_VERSION;
  module.attr("most_table_values") = limits::table_values;
  module.def("main", run_command_line);
  module.def("describe_type", describe_type);
  module.def("parse_value", [](std::string_view type, std::string_view text) {
    return parse_value(parse_type(type), text);
  });
  module.def("write_file", [](const std::filesystem::path& path, nb::handle bytes) {
    const Buffer buffer(bytes);
    released([&] { write_file(path, buffer.text()); });
  });
}

}  // namespace
}  // namespace relucc::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace relucc::python;
  bind_core(module);
  bind_circuits(module);
  bind_networks(module);
  bind_cells(module);
  bind_logic(module);
  bind_checks(module);
  bind_imported(module);
  bind_generators(module);
  bind_answer_keys(module);
  bind_transformers(module);
}
