#include "cli/generate/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>

#include "relucc/core/error.hpp"
#include "relucc/core/limits.hpp"
#include "relucc/io/lines.hpp"

namespace relucc::cli {
namespace {

using UnaryFunction = double (*)(double);
using BinaryFunction = double (*)(double, double);

const std::map<std::string_view, UnaryFunction>& unary_functions() {
  static const std::map<std::string_view, UnaryFunction> functions{
      {"abs", std::fabs},  {"acos", std::acos}, {"asin", std::asin}, {"atan", std::atan},
      {"ceil", std::ceil}, {"cos", std::cos},   {"exp", std::exp},   {"floor", std::floor},
      {"log", std::log},   {"sin", std::sin},   {"sqrt", std::sqrt}, {"tan", std::tan},
      {"tanh", std::tanh}};
  return functions;
}

const std::map<std::string_view, BinaryFunction>& binary_functions() {
  static const std::map<std::string_view, BinaryFunction> functions{
      {"max", std::fmax},
      {"min", std::fmin},
      {"^", std::pow},
      {"+", [](double a, double b) { return a + b; }},
      {"-", [](double a, double b) { return a - b; }},
      {"*", [](double a, double b) { return a * b; }},
      {"/", [](double a, double b) { return a / b; }}};
  return functions;
}

std::optional<std::size_t> coordinate_of(std::string_view name) {
  if (name == "x" || name == "y" || name == "z") {
    return static_cast<std::size_t>(name[0] - 'x');
  }
  return name.starts_with('x') && name.size() <= 3 ? parse_whole(name.substr(1)) : std::nullopt;
}

}  // namespace

class Expression::Parser {
 public:
  Parser(std::string_view text, Expression& expression)
      : text_(text), rest_(trim_blanks(text)), expression_(&expression) {}

  void parse() {
    sum();
    if (!rest_.empty()) {
      fail("an operator");
    }
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    throw InputError(fmt::format("in the formula {}, expected {} at {}", in_quotes(text_), expected,
                                 rest_.empty() ? "the end" : in_quotes(rest_)));
  }

  bool take(std::string_view token) {
    const bool is_next = rest_.starts_with(token);
    rest_ = trim_blanks(rest_.substr(is_next ? token.size() : 0));
    return is_next;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      fail(in_quotes(token));
    }
  }

  void push_number(double value) {
    expression_->postfix_.emplace_back([value](auto& stack, auto) { stack.push_back(value); });
  }

  void push_unary(UnaryFunction function) {
    expression_->postfix_.emplace_back(
        [function](auto& stack, auto) { stack.back() = function(stack.back()); });
  }

  void push_binary(std::string_view name) {
    expression_->postfix_.emplace_back([function = binary_functions().at(name)](auto& stack, auto) {
      const double second = stack.back();
      stack.pop_back();
      stack.back() = function(stack.back(), second);
    });
  }

  void chain(std::string_view operators, void (Parser::*operand)()) {
    (this->*operand)();
    while (!rest_.empty() && operators.find(rest_[0]) != std::string_view::npos) {
      const std::string_view name = rest_.substr(0, 1);
      take(name);
      (this->*operand)();
      push_binary(name);
    }
  }

  void sum() { chain("+-", &Parser::product); }
  void product() { chain("*/", &Parser::power); }

  // -x^2 is -(x^2), and x^y^z is x^(y^z).
  void power() {
    if (++depth_ > limits::nesting) {
      fail("less nesting");
    }
    if (take("-")) {
      power();
      push_unary([](double x) { return -x; });
    } else {
      atom();
      if (take("^") || take("**")) {
        power();
        push_binary("^");
      }
    }
    --depth_;
  }

  void atom() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc() && std::isfinite(value)) {
      take(rest_.substr(0, static_cast<std::size_t>(end - rest_.data())));
      push_number(value);
    } else if (take("(")) {
      sum();
      expect(")");
    } else {
      named({rest_.begin(), std::ranges::find_if(rest_, [](unsigned char letter) {
               return std::isalnum(letter) == 0;
             })});
    }
  }

  void named(std::string_view name) {
    if (const std::optional<std::size_t> axis = coordinate_of(name)) {
      take(name);
      expression_->dimensions_ = std::max(expression_->dimensions_, *axis + 1);
      expression_->postfix_.emplace_back(
          [axis](auto& stack, auto point) { stack.push_back(point[*axis]); });
    } else if (name == "pi" || name == "e") {
      take(name);
      push_number(name == "pi" ? std::numbers::pi : std::numbers::e);
    } else if (unary_functions().contains(name) || binary_functions().contains(name)) {
      take(name);
      call(name);
    } else {
      fail("a number, a coordinate or a function that --help lists");
    }
  }

  void call(std::string_view name) {
    expect("(");
    sum();
    if (unary_functions().contains(name)) {
      push_unary(unary_functions().at(name));
    } else {
      expect(",");
      sum();
      push_binary(name);
    }
    expect(")");
  }

  std::string_view text_;
  std::string_view rest_;
  Expression* expression_;
  std::size_t depth_ = 0;
};

Expression::Expression(std::string_view text) { Parser(text, *this).parse(); }

double Expression::operator()(std::span<const double> point) const {
  std::vector<double> stack;
  for (const Operation& operation : postfix_) {
    operation(stack, point);
  }
  return stack.back();
}

}  // namespace relucc::cli
