// Cells: their registers, stepping them, and waveforms.

#include "relucc/core/lists.hpp"
#include "relucc/core/registers.hpp"
#include "relucc/network/cell.hpp"
#include "relucc/runtime/stepper.hpp"
#include "relucc/runtime/steps/step_writer.hpp"
#include "support.hpp"

namespace relucc::python {
namespace {

Stepper make_stepper(const Network& cell) {
  return released([&] { return Stepper(cell); });
}

// Reads [steps, streams, columns] where it lies, whatever its type and strides.
std::size_t run_stepper(Stepper& stepper, nb::handle inputs, char kind, nb::handle outputs) {
  const Buffer from(inputs, PyBUF_STRIDES);
  const Buffer to(outputs, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  const Py_buffer& view = from.view();
  if (view.ndim != 3) {
    throw InputError("a cell's inputs must be [steps, streams, columns]");
  }
  const Sequences sequences{last_two_axes(view, kind), static_cast<std::size_t>(view.shape[0]),
                            view.strides[0]};
  return released([&] {
    return to.view().itemsize == 1 ? stepper.run(sequences, to.as<std::uint8_t>())
                                   : stepper.run(sequences, to.as<double>());
  });
}

void bind_stepper(nb::module_& module) {
  nb::class_<Stepper>(module, "Stepper")
      .def("another",
           [](const Stepper& stepper, const nb::kwargs& given) {
             return Stepper(stepper, run_options(Keywords(given)));
           })
      .def("gives_bits", &Stepper::gives_bits)
      .def("output_columns", &Stepper::output_columns)
      .def("set_state",
           [](Stepper& stepper, nb::handle states, char kind) {
             const Buffer from(states, PyBUF_STRIDES);
             released([&] { stepper.set_state(last_two_axes(from.view(), kind)); });
           })
      .def("state", [](const Stepper& stepper) { return to_bytes(stepper.state()); })
      .def("outputs", [](const Stepper& stepper) { return to_bytes(stepper.outputs()); })
      .def("steps",
           [](const Stepper& stepper) {
             return to_bytes(list_of(stepper.streams(),
                                     [&](std::size_t stream) { return stepper.steps(stream); }));
           })
      .def("stop_at", &Stepper::stop_at)
      .def("running", &Stepper::running)
      .def("run", run_stepper);
  module.def("stepper", make_stepper);
}

}  // namespace

void bind_cells(nb::module_& module) {
  bind_stepper(module);
  module.def("register_count", [](const Network& cell) { return register_count(cell.inputs); });
  module.def("reset_columns",
             [](const Network& cell) { return to_bytes(reset_columns(cell.inputs)); });
  module.def("bare", [](const Network& cell) { return released([&] { return bare_cell(cell); }); });
  module.def("with_probes",
             [](const Network& cell) { return released([&] { return with_probes(cell); }); });
  nb::class_<StepWriter>(module, "Waveform")
      .def("__init__",
           [](StepWriter* writer, const Network& cell, const std::filesystem::path& path) {
             new (writer) StepWriter({BatchFormat::vcd, path}, {}, {}, VcdFormatter(cell));
           })
      .def("write",
           [](StepWriter& writer, nb::handle rows) {
             const Buffer from(rows);
             released([&] { writer.write(0, 0, 0, from.as<const double>()); });
           })
      .def("finish", &StepWriter::finish);
}

}  // namespace relucc::python
