#include <fmt/format.h>

#include <filesystem>

#include "cli/commands/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/source.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/table_numbers.hpp"
#include "relucc/verify/verify.hpp"

namespace relucc::cli {
namespace {

Status run_lift(const Arguments& arguments) {
  const std::filesystem::path path = arguments.text("--output");
  const std::string extension = fold_case(path.extension().string());
  if (!extension.empty() && extension != ".aig" && extension != ".aag") {
    throw InputError({path.string()},
                     "lift writes AIGER; end the name in .aig, or in .aag for text");
  }
  checked_output(arguments, FileKind::aiger);
  expect_jobs({Job::lift});
  const LiftOptions options{arguments.number("--budget", LiftOptions().budget),
                            extension == ".aag"};
  const std::optional<std::string> bytes = lift(read_network(arguments), options);
  if (!bytes) {
    print_summary(arguments, fmt::format("undecided: the budget of {} s ran out", options.budget));
    return Status::undecided;
  }
  write_file(path, *bytes);
  print_default_output(arguments);
  return Status::done;
}

}  // namespace

Command lift_command() {
  return {
      "lift",
      "Derive a Boolean circuit from a network's weights, for another tool to check",
      "Bits keep the order of the ports, least significant first. A fixed<q> becomes its "
      "magnitude\n"
      "in 2q+1 bits and then its sign; a num becomes the count of steps above its lowest value.\n"
      "Exit status 3 means that the budget ran out.\n\n"
      "  relucc lift adder.safetensors -o lifted.aig\n"
      "  berkeley-abc -c 'cec -n adder.aig lifted.aig'",
      {network_option(),
       output_option("The AIGER file to write: .aig, or .aag for text", ".lifted.aig"),
       {"--budget", "Time limit (default 600)", Takes::one, false, "SECONDS"}},
      run_lift};
}

}  // namespace relucc::cli
