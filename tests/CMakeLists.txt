find_package(GTest CONFIG REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
relucc_add(LIBRARY test_support ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC relucc fmt::fmt hwy::hwy GTest::gmock)
target_compile_definitions(test_support PRIVATE RELUCC_ROOT="${PROJECT_SOURCE_DIR}"
                                                RELUCC_PROGRAM="$<TARGET_FILE:relucc_program>")

# One program for each folder: the files under tests/network make network_tests. Each program parses
# GoogleTest anew, so the smallest folders join a neighbour's.
set(joins_core io logic)
set(joins_export explain)
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders ${joins_core} ${joins_export})
foreach(folder ${folders})
  set(patterns ${folder} ${joins_${folder}})
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  relucc_add(PROGRAM ${folder}_tests ${sources})
  # The work is done in the library; optimising the tests themselves would only slow the build.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE test_support GTest::gmock_main)
  add_dependencies(${folder}_tests relucc_program)
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60)
endforeach()
target_compile_definitions(cli_tests PRIVATE RELUCC_PROGRAM="$<TARGET_FILE:relucc_program>")

# The runtime's tests under ThreadSanitizer. Only the folders whose code runs on several threads are
# compiled again; the linker takes the rest from the library.
set(threaded core io runtime)
list(TRANSFORM threaded REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/relucc/\\0/*.cpp")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${threaded})
relucc_add(PROGRAM thread_tests ${sources} runtime/evaluator_test.cpp runtime/random_network.cpp
           runtime/stream_test.cpp runtime/workers_test.cpp)
set_target_properties(thread_tests PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(thread_tests PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(thread_tests PRIVATE -fsanitize=thread)
target_link_libraries(thread_tests PRIVATE test_support GTest::gmock_main)

add_test(NAME package.FindPackageWorksAfterInstall
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
set_tests_properties(package.FindPackageWorksAfterInstall PROPERTIES LABELS package)
# The test builds this against the installed library; the target here is for clang-tidy.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL package/consumer.cpp)
target_link_libraries(package_consumer PRIVATE relucc)
