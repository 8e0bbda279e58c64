// The text of the Berkeley Logic Interchange Format, with the additions that Yosys writes.

#include <fmt/format.h>

#include <algorithm>

#include "relucc/core/text.hpp"
#include "relucc/io/lines.hpp"
#include "relucc/readers/netlist/blif.hpp"
#include "relucc/readers/netlist/cover.hpp"

namespace relucc {
namespace {

/// Timing, area and annotations, none of which bears on the logic.
bool is_blif_annotation(std::string_view keyword) {
  static const Words annotations = first_words(
      ".area .delay .wire_load_slope .wire .input_arrival .default_input_arrival .output_required "
      ".default_output_required .input_drive .default_input_drive .max_input_load "
      ".default_max_input_load .output_load .default_output_load .input_required .output_arrival "
      ".and_gate_delay .cycle .clock_event .attr .attrib .param .latch_order .code .no_merge");
  return std::ranges::find(annotations, keyword) != annotations.end();
}

class BlifParser {
 public:
  explicit BlifParser(const SourceText& source)
      : options_(source.options), lines_(source.text, source.file) {}

  std::vector<BlifModel> parse() && {
    next_statement();
    while (!words_.empty()) {
      if (words_[0] == ".model" || !open_) {
        open_model();
      }
      if (words_[0] == ".names") {
        read_cover();
      } else if (words_[0] == ".exdc") {
        skip_to({".end", ".model"});
      } else if (words_[0] == ".start_kiss" && has_cells()) {
        skip_to({".end_kiss"});  // a second description of the logic above it
      } else {
        read_directive();
        next_statement();
      }
    }
    if (models_.empty()) {
      lines_.fail("the file holds no model");
    }
    if (open_ && options_.warn) {
      options_.warn(fmt::format("{} has no .end; if it was cut short, it may mean another function",
                                lines_.where().file));
    }
    return std::move(models_);
  }

 private:
  /// Joins lines that end in a backslash. Leaves no words at the end of the file.
  void next_statement() {
    words_.clear();
    bool continued = false;
    while ((continued || words_.empty()) && lines_.next()) {
      line_ = words_.empty() ? lines_.where().line : line_;
      const std::string_view text = trim_blanks(lines_.line().substr(0, lines_.line().find('#')));
      continued = text.ends_with('\\');
      append_words(text.substr(0, text.size() - (continued ? 1 : 0)), words_);
    }
    if (continued) {
      lines_.fail("unexpected end of the file, after a backslash that continues the line");
    }
  }

  void skip_to(std::initializer_list<std::string_view> keywords) {
    while (!words_.empty() && std::ranges::find(keywords, words_[0]) == keywords.end()) {
      next_statement();
    }
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw InputError({lines_.where().file, line_}, message);
  }
  BlifModel& model() { return models_.back(); }
  Literal signal(std::string_view name) { return model().signals.get(model().netlist, name); }
  bool has_cells() { return model().netlist.cells().size() > model().netlist.inputs.size(); }

  void open_model() {
    const bool named = words_[0] == ".model";
    if (!named && !models_.empty()) {
      fail(fmt::format("expected .model after .end, but found {}", in_quotes(words_[0])));
    }
    models_.push_back({.name = named && words_.size() > 1 ? words_[1] : "",
                       .line = line_,
                       .netlist = Netlist(lines_.where().file)});
    open_ = true;
  }

  void read_directive() {
    const std::string_view keyword = words_[0];
    if (keyword == ".inputs" || keyword == ".outputs" || keyword == ".clock") {
      read_terminals(keyword);
    } else if (keyword == ".latch") {
      read_latch();
    } else if (keyword == ".subckt") {
      read_instance();
    } else if (keyword == ".conn" || keyword == ".barbuf") {
      if (words_.size() != 3) {
        fail(fmt::format("{} takes two signals", keyword));
      }
      const Literal from = signal(words_[1]);
      model().netlist.drive(signal(words_[2]), CellKind::buffer, {from}, line_);
    } else if (keyword == ".cname") {
      if (after_instance_ && words_.size() > 1) {
        model().instances.back().name = words_[1];
      }
    } else if (keyword == ".blackbox") {
      model().is_black_box = true;
    } else if (keyword == ".end") {
      open_ = false;
    } else if (keyword != ".model" && keyword != ".end_kiss" && !is_blif_annotation(keyword)) {
      refuse(keyword);
    }
    after_instance_ = keyword == ".subckt" || (after_instance_ && is_blif_annotation(keyword));
  }

  [[noreturn]] void refuse(std::string_view keyword) const {
    if (keyword == ".gate" || keyword == ".mlatch") {
      fail(
          fmt::format("{} names a cell of a library that the file does not hold; write the "
                      "netlist unmapped, as ABC does after 'unmap'",
                      keyword));
    }
    fail(
        keyword.starts_with('.')
            ? fmt::format("the directive {} is not supported", in_quotes(keyword))
            : fmt::format("expected a directive such as .names, but found {}", in_quotes(keyword)));
  }

  void read_terminals(std::string_view keyword) {
    for (const std::string_view name : std::span(words_).subspan(1)) {
      if (keyword == ".inputs") {
        model().netlist.add_input(signal(name), line_);
      } else if (keyword == ".outputs") {
        model().netlist.outputs.push_back({signal(name), line_});
      } else {
        model().clocks.push_back(signal(name));
      }
    }
  }

  // .latch INPUT OUTPUT [TYPE CONTROL] [RESET]
  void read_latch() {
    if (words_.size() < 3 || words_.size() > 6) {
      fail("expected .latch INPUT OUTPUT [TYPE CONTROL] [RESET]");
    }
    const std::string_view reset = words_.size() % 2 == 0 ? words_.back() : "3";
    if (reset.size() != 1 || reset[0] < '0' || reset[0] > '3') {
      fail(fmt::format("a latch's reset value is 0, 1, 2 or 3, not {}", in_quotes(reset)));
    }
    if (words_.size() > 4) {
      if (words_[3] != "re" && words_[3] != "fe") {
        fail(
            fmt::format("the latch's type is {}, but only latches on a clock edge (re or fe) "
                        "can be unrolled",
                        in_quotes(words_[3])));
      }
      if (words_[4] != "NIL") {
        model().controls.push_back({signal(words_[4]) ^ (words_[3] == "fe"), line_});
      }
    }
    const Literal next = signal(words_[1]);
    model().netlist.drive(signal(words_[2]), CellKind::latch,
                          {next, Literal::constant(reset == "1")}, line_);
  }

  void read_instance() {
    if (words_.size() < 2) {
      fail("expected .subckt MODEL PIN=SIGNAL ...");
    }
    BlifModel::Instance instance{.model = words_[1], .line = line_};
    for (const std::string_view word : std::span(words_).subspan(2)) {
      const std::size_t equals = word.find('=');
      if (equals == 0 || equals >= word.size() - 1) {
        fail(fmt::format("expected PIN=SIGNAL, but found {}", in_quotes(word)));
      }
      instance.bindings.push_back({word.substr(0, equals), signal(word.substr(equals + 1))});
    }
    model().instances.push_back(std::move(instance));
  }

  /// Appends this row's input columns to `rows_`, and returns its output.
  bool read_row() {
    const std::size_t start = rows_.size();
    for (const std::string_view word : std::span(words_).first(words_.size() - 1)) {
      rows_ += word;
    }
    if (words_.back() != "0" && words_.back() != "1") {
      fail(fmt::format("a row of a cover ends in a blank and then 0 or 1, but this one ends in {}",
                       in_quotes(words_.back())));
    }
    if (const std::size_t at = rows_.find_first_not_of("01-", start); at != std::string::npos) {
      fail(fmt::format("{} cannot stand in a row of a cover, whose inputs are 0, 1 or -",
                       in_quotes(rows_.substr(at, 1))));
    }
    if (rows_.size() - start != inputs_.size()) {
      fail(fmt::format("the row has {}, where .names declares {}",
                       counted(rows_.size() - start, "input column"), inputs_.size()));
    }
    return words_.back() == "1";
  }

  void read_cover() {
    if (words_.size() < 2) {
      fail(".names needs at least the signal that it drives");
    }
    inputs_.clear();
    for (const std::string_view name : std::span(words_).subspan(1, words_.size() - 2)) {
      inputs_.push_back(signal(name));
    }
    const Literal output = signal(words_.back());
    const std::size_t line = line_;
    Cover cover{inputs_};
    rows_.clear();
    for (next_statement(); !words_.empty() && words_[0][0] != '.'; next_statement()) {
      const bool value = read_row();
      if (cover.row_count++ > 0 && value != cover.value) {
        fail("a cover lists where its output is 1 or where it is 0, but this one mixes the two");
      }
      cover.value = value;
    }
    // With .end, a cover of no rows is the constant 0. Without, they have more likely been lost.
    if (words_.empty() && cover.row_count == 0) {
      fail("unexpected end of the file, before the rows of this .names; add .end if it has none");
    }
    cover.rows = rows_;
    drive_cover(model().netlist, output, cover, line);
    after_instance_ = false;
  }

  const ReadOptions& options_;
  Lines lines_;
  Words words_;
  std::size_t line_ = 0;  // where the statement starts
  std::vector<BlifModel> models_;
  bool open_ = false;
  bool after_instance_ = false;
  std::vector<Literal> inputs_;
  std::string rows_;
};

}  // namespace

bool looks_like_blif(std::string_view text) {
  const Words words = first_words(text, '#');
  return !words.empty() && (words[0] == ".model" || words[0] == ".inputs" ||
                            words[0] == ".outputs" || words[0] == ".names");
}

std::vector<BlifModel> parse_blif_models(const SourceText& source) {
  return BlifParser(source).parse();
}

}  // namespace relucc
