#include <gmock/gmock.h>

#include <utility>

#include "relucc/core/assignments.hpp"

namespace relucc {
namespace {

TEST(Port, IsStillAPairOfNameAndType) {
  Port port{"a", Type::bits(8), true};
  EXPECT_EQ(port, (Port{"a", Type::bits(8)}));
  EXPECT_NE(port, (Port{"b", Type::bits(8), true}));

  auto& [name, type] = port;
  name = "b";
  const auto& [seen_name, seen_type] = std::as_const(port);
  const auto [copied_name, copied_type] = port;
  static_assert(std::is_same_v<decltype(name), std::string>);
  static_assert(std::is_same_v<decltype(seen_type), const Type>);
  EXPECT_EQ(&seen_name, &port.name);
  EXPECT_EQ(copied_name, "b");
  EXPECT_EQ(copied_type, type);
}

TEST(Port, ASignedOneTakesBothNotationsAndNothingBeyond) {
  for (const int width : {1, 2, 7}) {
    const Port port{"a", Type::bits(static_cast<std::size_t>(width)), true};
    const int count = 1 << width;
    for (int value = -count / 2; value < count; ++value) {
      const std::vector<double> columns = parse_port_value(port, std::to_string(value));
      EXPECT_EQ(columns, parse_value(port.type, std::to_string((value + count) % count)));
      EXPECT_EQ(format_port_value(port, columns),
                std::to_string(value < count / 2 ? value : value - count));
    }
    for (const int value : {-count / 2 - 1, count}) {
      EXPECT_THROW(static_cast<void>(parse_port_value(port, std::to_string(value))), InputError);
    }
    EXPECT_THROW(static_cast<void>(parse_port_value({"a", port.type}, "-1")), InputError);
  }
}

}  // namespace
}  // namespace relucc
