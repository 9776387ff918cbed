#include "runtime/support/Formula.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace graupel::runtime {

template <typename Operation>
static Numbers combine(const Numbers &a, const Numbers &b, Operation operation) {
  Numbers result(std::max(a.size(), b.size()));
  for (size_t i = 0; i < result.size(); ++i)
    result[i] = operation(a[a.size() == 1 ? 0 : i], b[b.size() == 1 ? 0 : i]);
  return result;
}

namespace {

/// Evaluates as it parses, by recursive descent.
class Evaluator {
public:
  Evaluator(const std::string &text, const std::function<Numbers(const std::string &)> &valueOf)
      : text(text), valueOf(valueOf) {}

  Numbers whole() {
    // This also bounds the depth of the recursion.
    constexpr size_t longest = 4000;
    if (text.size() > longest)
      throw Error("a formula has more than ", longest,
                  " characters; use definitions for its parts");
    Numbers value = sum();
    if (peek() != '\0')
      refuse("an operator");
    return value;
  }

private:
  [[noreturn]] void refuse(const std::string &wanted) const {
    throw Error("the formula '", text, "' needs ", wanted, " at character ", at + 1);
  }

  char peek() {
    at = std::min(text.find_first_not_of(' ', at), text.size());
    return text[at];
  }

  bool take(char symbol) {
    bool isNext = peek() == symbol;
    at += isNext;
    return isNext;
  }

  Numbers sumUpTo(char symbol) {
    Numbers value = sum();
    if (!take(symbol))
      refuse(concat("'", symbol, "'"));
    return value;
  }

  Numbers sum() {
    Numbers value = product();
    while (peek() == '+' || peek() == '-')
      value = text[at++] == '+' ? combine(value, product(), std::plus())
                                : combine(value, product(), std::minus());
    return value;
  }

  Numbers product() {
    Numbers value = factor();
    while (peek() == '*' || peek() == '/')
      value = text[at++] == '*' ? combine(value, factor(), std::multiplies())
                                : combine(value, factor(), std::divides());
    return value;
  }

  Numbers factor() {
    if (take('-'))
      return combine({0}, factor(), std::minus());
    if (take('('))
      return sumUpTo(')');
    if (std::isalpha(static_cast<unsigned char>(peek())))
      return nameOrCall();
    double number = 0;
    auto [end, problem] = std::from_chars(&text[at], text.data() + text.size(), number);
    if (problem != std::errc())
      refuse("a number or a name");
    at = end - text.data();
    return {number};
  }

  Numbers nameOrCall() {
    std::string name;
    while (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_' || text[at] == '.')
      name += text[at++];
    name = lowerCase(name);
    if (!isAmong(name, "int min max") || !take('('))
      return valueOf(name);
    if (name == "int")
      return combine(sumUpTo(')'), {0}, [](long double x, long double) { return std::trunc(x); });
    Numbers first = sumUpTo(',');
    return combine(first, sumUpTo(')'), [isMax = name == "max"](long double a, long double b) {
      return isMax ? std::max(a, b) : std::min(a, b);
    });
  }

  const std::string &text;
  const std::function<Numbers(const std::string &)> &valueOf;
  size_t at = 0;
};

} // namespace

Numbers evaluate(const std::string &formula,
                 const std::function<Numbers(const std::string &)> &valueOf) {
  return Evaluator(formula, valueOf).whole();
}

} // namespace graupel::runtime
