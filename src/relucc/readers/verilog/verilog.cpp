#include <fmt/format.h>

#include "relucc/io/lines.hpp"
#include "relucc/readers/formats.hpp"
#include "relucc/readers/verilog/unroll.hpp"
#include "relucc/readers/verilog/yosys.hpp"

namespace relucc {

bool looks_like_verilog(std::string_view text) {
  const Words words = first_words(text);
  return !words.empty() && (words[0] == "module" || words[0].starts_with('`') ||
                            ((words[0].starts_with("//") || words[0].starts_with("/*") ||
                              words[0].starts_with("(*")) &&
                             text.find("endmodule") != std::string_view::npos));
}

Circuit read_verilog(const SourceText& source) {
  verilog::Yosys yosys(source);
  try {
    const std::string text = yosys.flatten();
    const std::vector<verilog::Design> modules = verilog::parse_rtlil(text);
    if (modules.size() != 1) {
      throw InputError(fmt::format(
          "Yosys left {} modules, not one flat design; is one a black box?", modules.size()));
    }
    return verilog::unroll(modules[0], source.options.steps);
  } catch (const InputError& error) {
    throw InputError(yosys.in_users_terms(error.what()));
  }
}

}  // namespace relucc
