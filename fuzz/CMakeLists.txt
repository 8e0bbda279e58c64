file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
relucc_add(PROGRAM fuzzer ${fuzz_sources})
target_link_libraries(fuzzer PRIVATE relucc fmt::fmt)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

if(RELUCC_TESTS)
  add_test(NAME fuzz.EveryTargetTakesItsSeeds COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run 0)
  set_tests_properties(fuzz.EveryTargetTakesItsSeeds PROPERTIES
                       ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
endif()
