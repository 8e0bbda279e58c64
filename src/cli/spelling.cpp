#include "cli/spelling.hpp"

#include <algorithm>

#include "relucc/core/error.hpp"
#include "relucc/io/table_numbers.hpp"

namespace relucc::cli {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t slips_between(const std::string& a, const std::string& b) {
  std::vector slips(b.size() + 1, std::vector<std::size_t>(a.size() + 1));
  for (std::size_t i = 0; i <= b.size(); ++i) {
    for (std::size_t j = 0; j <= a.size(); ++j) {
      slips[i][j] = i == 0 || j == 0
                        ? i + j
                        : std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1,
                                    slips[i - 1][j - 1] + (b[i - 1] == a[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && b[i - 1] == a[j - 2] && b[i - 2] == a[j - 1]) {
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips.back().back();
}

std::string letters_of(const std::string& word) {
  return fold_case(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

}  // namespace

std::string suggestion(const std::string& typed, const std::vector<std::string>& known) {
  const std::string letters = letters_of(typed);
  std::string nearest;
  std::size_t least = std::min<std::size_t>((letters.size() + 1) / 3, 3) + 1;
  for (const std::string& word : known) {
    const std::string other = letters_of(word);
    const bool is_cut_short = letters.size() >= 3 && other.starts_with(letters);
    const std::size_t slips = std::min(slips_between(letters, other), is_cut_short ? 1 : least);
    if (slips < least) {
      least = slips;
      nearest = word;
    }
  }
  return nearest.empty() ? "" : "; did you mean " + in_quotes(nearest) + "?";
}

}  // namespace relucc::cli
