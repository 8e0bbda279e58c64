#include "cli/commands/commands.hpp"
#include "cli/commands/export_forms.hpp"
#include "cli/commands/llama.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/export/forms/perceptron.hpp"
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

Status export_onnx(const Arguments& arguments) {
  const OnnxOptions options{.dense = arguments.has("--dense"), .form = read_form(arguments)};
  const bool is_other_form = options.form != DenseForm{};
  const std::string path = checked_output(arguments, FileKind::onnx);
  const Network network = read_network(arguments);
  expect_jobs({Job::convert});
  save_onnx(network, path, options);
  print_default_output(arguments);
  if (options.dense && !is_other_form && !network.record.empty() && !count(network).is_mlp) {
    note(
        "note: the model was layered anew, so its neurons are not those of `relucc key`; "
        "with --layout mlp they are");
  }
  if (options.form.logits
          ? is_open_to_tf32(perceptron_for(network, options.form, NumberFormat::float32), true)
          : is_open_to_tf32(network, options.dense || is_other_form)) {
    note(
        "note: the model may give wrong outputs in TF32, which ONNX Runtime's CUDA "
        "provider uses by default; set that provider's option use_tf32 to 0, or compile "
        "with --dtype tf32 (and for --dense, --layout mlp)");
  }
  return Status::done;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Write a network as a model for ONNX or another runtime",
      .footer =
          "An ONNX model has one input, \"input\" [batch, columns], and one output, \"output\".\n"
          "By default it is sparse: a Loop over layers, in float32 where the certificate\n"
          "allows and otherwise in float64. The model does not check its inputs.\n"
          "A cell's model runs a sequence, [batch, steps, columns], from reset or a \"state\".\n"
          "A NIR graph is a spiking network, in time-to-first-spike coding.\n"
          "A transformer is a Llama that reads the inputs as a prompt and writes the outputs: a\n"
          "folder for Hugging Face's transformers, or a GGUF file for llama.cpp.\n"
          "\n"
          "Examples:\n"
          "  relucc export aes.safetensors -o aes.onnx\n"
          "  relucc export c432.safetensors -o c432.onnx --dense\n"
          "  relucc export life.safetensors -o life.onnx --conv 3x3 --padding circular\n"
          "  relucc export adder.safetensors -o adder.nir\n"
          "  relucc export adder.safetensors --to llama -o adder\n"
          "  relucc export 1RB1LB_1LA1RZ --turing -o beaver.gguf",
      .options = with_llama_options(with_form_options({
          network_option(),
          output_option("The file to write", ".onnx"),
          {.names = "--to",
           .help = "The kind of model (default: by the output's name, or else onnx)",
           .choices = {"onnx", "nir", "llama", "gguf"}},
          {.names = "--dense",
           .help = "A plain float32 chain of Gemm and Relu, which network verifiers read",
           .takes = Takes::nothing},
          {.names = "--bare",
           .help = "One step of a cell, with its state among inputs and outputs",
           .takes = Takes::nothing},
      })),
      .run = [](const Arguments& arguments) {
        if (wants_llama(arguments)) {
          return export_llama(arguments);
        }
        refuse_llama_options(arguments);
        return wants_nir(arguments) ? export_nir(arguments) : export_onnx(arguments);
      }};
}

}  // namespace relucc::cli
