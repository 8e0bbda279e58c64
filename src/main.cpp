#include "cli/command.hpp"

int main(int count, char** arguments) {
  return relucc::cli::run({arguments + (count > 0 ? 1 : 0), arguments + count});
}
