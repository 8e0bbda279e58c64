#include "relucc/algorithms/machine_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "relucc/io/lines.hpp"

namespace relucc {
namespace {

using MachineRule = TuringMachine::Rule;

constexpr double most_machine_cases = 1 << 20;

std::optional<int> parse_move(char letter) {
  switch (std::toupper(static_cast<unsigned char>(letter))) {
    case 'L':
      return -1;
    case 'R':
      return 1;
    case 'S':
    case 'N':
      return 0;
    default:
      return std::nullopt;
  }
}

// A case with no rule halts where it stands, in the last state.
MachineRule halting_rule(const TuringMachine& machine, std::size_t symbol) {
  return {.write = symbol, .next = machine.states.size() - 1};
}

MachineRule parse_beaver_rule(const Lines& lines, const TuringMachine& machine,
                              std::string_view text, std::size_t symbol) {
  if (text == "---") {
    return halting_rule(machine, symbol);
  }
  const std::optional<int> move = parse_move(text[1]);
  const auto write = static_cast<std::size_t>(text[0] - '0');
  const int next = std::toupper(static_cast<unsigned char>(text[2])) - 'A';
  if (!is_digit(text[0]) || write >= machine.symbols || !move || next < 0 || next > 'Z' - 'A') {
    lines.fail(
        fmt::format("{} is not a rule: expected a symbol from 0 to {}, L or R, and a state's "
                    "letter, as in 1RB",
                    in_quotes(text), machine.symbols - 1));
  }
  return {write, *move, std::min(static_cast<std::size_t>(next), machine.states.size() - 1)};
}

// Three characters for each symbol, and an underscore between states. Any later letter halts.
TuringMachine parse_beaver(const Lines& lines, std::string_view text) {
  const std::size_t row = std::min(text.find('_'), text.size());
  const std::size_t states = (text.size() + 1) / (row + 1);
  bool is_regular = row >= 6 && row % 3 == 0 && (text.size() + 1) % (row + 1) == 0;
  for (std::size_t end = row; end < text.size(); end += row + 1) {
    is_regular = is_regular && text[end] == '_';
  }
  if (!is_regular || states > 25 || row > 30) {
    lines.fail(
        fmt::format("{} is not a machine: expected up to 25 states joined by _, each with a rule "
                    "of three characters for each of 2 to 10 symbols, as in 1RB1LB_1LA1RZ",
                    in_quotes(text)));
  }
  TuringMachine machine{.symbols = row / 3};
  for (std::size_t state = 0; state < states; ++state) {
    machine.states.emplace_back(1, static_cast<char>('A' + state));
  }
  machine.states.emplace_back("halt");
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t symbol = 0; symbol < machine.symbols; ++symbol) {
      machine.rules.push_back(parse_beaver_rule(
          lines, machine, text.substr(state * (row + 1) + 3 * symbol, 3), symbol));
    }
  }
  return machine;
}

// Names, numbered in the order of their declaration.
class NameList {
 public:
  void declare(const Lines& lines, std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
      if (name == "*" || !numbers_.emplace(name, names_.size()).second) {
        lines.fail(fmt::format("{} is declared twice, or is the wildcard", in_quotes(name)));
      }
      names_.emplace_back(name);
    }
  }

  [[nodiscard]] std::size_t find(const Lines& lines, std::string_view name,
                                 std::string_view list) const {
    const auto found = numbers_.find(name);
    if (found == numbers_.end()) {
      lines.fail(fmt::format("{} is not declared in the {} line", in_quotes(name), list));
    }
    return found->second;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return names_.size(); }

 private:
  std::vector<std::string> names_;
  std::map<std::string_view, std::size_t> numbers_;
};

class MachineFile {
 public:
  // `lines` stands at the first line.
  explicit MachineFile(Lines lines) : lines_(std::move(lines)) {}

  TuringMachine parse() && {
    bool more = true;
    for (; more && !is_rule(); more = lines_.next_words('#')) {
      read_declaration();
    }
    if (!more) {
      lines_.fail("the machine has no rules; a rule reads as 'A 0 -> 1 R B'");
    }
    start_rules();
    for (; more; more = lines_.next_words('#')) {
      read_rule();
    }
    return std::move(machine_);
  }

 private:
  [[nodiscard]] bool is_rule() const {
    return std::ranges::find(lines_.words(), "->") != lines_.words().end();
  }

  void read_declaration() {
    static constexpr std::array keywords{"states", "halt", "symbols", "blank", "input", "output"};
    const Words& words = lines_.words();
    if (std::ranges::find(keywords, words[0]) == keywords.end()) {
      lines_.fail(fmt::format("expected a rule, as 'A 0 -> 1 R B', or one of {}, but found {}",
                              fmt::join(keywords, ", "), in_quotes(words[0])));
    }
    if (words.size() == 1 || lists_.contains(words[0])) {
      lines_.fail(fmt::format("'{}' must come once, with at least one name", words[0]));
    }
    lists_[words[0]].declare(lines_, std::span(words).subspan(1));
  }

  void default_list(std::string_view keyword, const Words& names) {
    if (!lists_.contains(keyword)) {
      lists_[keyword].declare(lines_, names);
    }
  }

  void start_rules() {
    if (!lists_.contains("states")) {
      lines_.fail("a line 'states A B ...' must come before the rules");
    }
    default_list("halt", {"halt"});
    default_list("symbols", {"0", "1"});
    NameList& states = lists_["states"];
    const std::size_t working = states.size();
    const std::vector<std::string>& halting = lists_["halt"].names();
    states.declare(lines_, Words(halting.begin(), halting.end()));
    const NameList& symbols = lists_["symbols"];
    const NameList& blank = lists_["blank"];
    if (symbols.size() < 2 || blank.size() > 1) {
      lines_.fail("a machine has at least 2 symbols, and one of them is the blank");
    }
    machine_ = {.states = states.names(),
                .halting = halting.size(),
                .symbols = symbols.size(),
                .blank = blank.size() == 0 ? 0 : symbols.find(lines_, blank.names()[0], "symbols"),
                .input_symbols = std::max<std::size_t>(lists_["input"].size(), 1),
                .output_symbols = std::max<std::size_t>(lists_["output"].size(), 1)};
    const double cases = static_cast<double>(working) * static_cast<double>(machine_.symbols) *
                         static_cast<double>(machine_.input_symbols);
    if (cases > most_machine_cases) {
      lines_.fail(fmt::format("the machine has {} cases of state and symbols; the limit is {}",
                              cases, most_machine_cases));
    }
    for (std::size_t k = 0; k < static_cast<std::size_t>(cases); ++k) {
      machine_.rules.push_back(halting_rule(machine_, k % machine_.symbols));
    }
    has_rule_.resize(machine_.rules.size());
  }

  // The numbers that a name or the wildcard stands for, from the first to one past the last.
  std::pair<std::size_t, std::size_t> matches(std::string_view name, std::string_view list) {
    if (name == "*") {
      return {0, std::max<std::size_t>(lists_[list].size(), 1)};
    }
    const std::size_t number = lists_[list].find(lines_, name, list);
    return {number, number + 1};
  }

  void read_rule() {
    const bool reads = lists_["input"].size() > 0;
    const bool writes = lists_["output"].size() > 0;
    const Words& words = lines_.words();
    const std::size_t arrow = reads ? 3 : 2;
    if (words.size() != arrow + (writes ? 5 : 4) || words[arrow] != "->") {
      lines_.fail(fmt::format("expected a rule, as 'STATE {}SYMBOL -> SYMBOL MOVE STATE{}'",
                              reads ? "INPUT " : "", writes ? " OUTPUT" : ""));
    }
    const std::size_t state = lists_["states"].find(lines_, words[0], "states");
    if (state >= machine_.states.size() - machine_.halting) {
      lines_.fail(fmt::format("{} halts, so it can have no rule", in_quotes(words[0])));
    }
    const std::optional<int> move = parse_move(words[arrow + 2][0]);
    if (!move || words[arrow + 2].size() != 1) {
      lines_.fail(fmt::format("a move is L, R or S, not {}", in_quotes(words[arrow + 2])));
    }
    const bool keeps = words[arrow + 1] == "*";
    const MachineRule rule{
        .write = keeps ? 0 : lists_["symbols"].find(lines_, words[arrow + 1], "symbols"),
        .move = *move,
        .next = lists_["states"].find(lines_, words[arrow + 3], "states or halt"),
        .output = writes ? lists_["output"].find(lines_, words[arrow + 4], "output") : 0};
    fill_cases(state, reads ? words[1] : "*", words[arrow - 1], rule, keeps);
  }

  // The first rule that matches a case is its rule.
  void fill_cases(std::size_t state, std::string_view input_name, std::string_view symbol_name,
                  MachineRule rule, bool keeps_symbol) {
    const auto [first_input, end_input] = matches(input_name, "input");
    const auto [first_symbol, end_symbol] = matches(symbol_name, "symbols");
    bool is_used = false;
    for (std::size_t input = first_input; input < end_input; ++input) {
      for (std::size_t symbol = first_symbol; symbol < end_symbol; ++symbol) {
        const std::size_t k = (state * machine_.input_symbols + input) * machine_.symbols + symbol;
        if (!has_rule_[k]) {
          rule.write = keeps_symbol ? symbol : rule.write;
          machine_.rules[k] = rule;
          has_rule_[k] = true;
          is_used = true;
        }
      }
    }
    if (!is_used) {
      lines_.fail("earlier rules already cover every case of this one");
    }
  }

  Lines lines_;
  std::map<std::string_view, NameList> lists_;
  TuringMachine machine_;
  std::vector<bool> has_rule_;
};

}  // namespace

TuringMachine parse_turing_machine(std::string_view text, std::string_view file) {
  std::string storage;
  Lines lines(decode_text(text, file, storage), file);
  if (!lines.next_words('#')) {
    throw InputError({file}, "the file holds no machine");
  }
  if (Lines rest = lines; lines.words().size() == 1 && !rest.next_words('#')) {
    return parse_beaver(lines, lines.words()[0]);
  }
  return MachineFile(std::move(lines)).parse();
}

}  // namespace relucc
