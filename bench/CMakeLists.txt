# One program for each file: bench/throughput.cpp makes the target bench_throughput, which lands in
# the build folder as bench/throughput. The Python sections beside them do the reporting.
file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_custom_target(benchmarks DEPENDS relucc_program)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  relucc_add(PROGRAM bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE relucc fmt::fmt hwy::hwy)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} UNITY_BUILD OFF)
  add_dependencies(benchmarks bench_${name})
endforeach()
