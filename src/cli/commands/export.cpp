#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/export/onnx.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/passes/layer.hpp"

namespace relucc::cli {
namespace {

/// Whether the model is in float32, which an engine may narrow to TF32, and is not exact in that.
bool is_open_to_tf32(const Network& network, bool dense) {
  if (!is_exact_in(network, NumberFormat::tf32)) {
    return is_exact_in(network, NumberFormat::float32);
  }
  return dense && !count(network).is_mlp &&
         !is_exact_in(to_layers(network, NumberFormat::float32), NumberFormat::tf32);
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write a network as an ONNX model",
          .footer =
              "The model has one input, \"input\" [batch, columns], and one output, \"output\".\n"
              "By default it is sparse: a Loop over layers, in float32 where the certificate\n"
              "allows and otherwise in float64. The model does not check its inputs.\n"
              "\n"
              "Examples:\n"
              "  relucc export aes.safetensors -o aes.onnx\n"
              "  relucc export c432.safetensors -o c432.onnx --dense",
          .options =
              {
                  network_option(),
                  output_option("The ONNX file to write", ".onnx"),
                  {.names = "--dense",
                   .help = "A plain float32 chain of Gemm and Relu, which network verifiers read",
                   .takes = Takes::nothing},
              },
          .run = [](const Arguments& arguments) {
            const std::string path = checked_output(arguments, FileKind::onnx);
            const Network network = read_network(arguments);
            expect_jobs({Job::convert});
            save_onnx(network, path, {.dense = arguments.has("--dense")});
            print_default_output(arguments);
            if (arguments.has("--dense") && !network.record.empty() && !count(network).is_mlp) {
              note(
                  "note: the model was layered anew, so its neurons are not those of `relucc key`; "
                  "with --layout mlp they are");
            }
            if (is_open_to_tf32(network, arguments.has("--dense"))) {
              note(
                  "note: the model may give wrong outputs in TF32, which ONNX Runtime's CUDA "
                  "provider uses by default; set that provider's option use_tf32 to 0, or compile "
                  "with --dtype tf32 (and for --dense, --layout mlp)");
            }
            return Status::done;
          }};
}

}  // namespace relucc::cli
