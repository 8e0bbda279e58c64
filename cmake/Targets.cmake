find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# relucc_add(LIBRARY|PROGRAM name sources...) adds a target with the project's flags.
function(relucc_add kind name)
  if(kind STREQUAL "LIBRARY")
    add_library(${name} STATIC ${ARGN})
  else()
    add_executable(${name} ${ARGN})
  endif()
  # Exactness checks read rounding errors, which a fused multiply-add would hide.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-semantic-interposition
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${RELUCC_WERROR}>:-Werror>
    # GCC 12 reports these inside the standard library, on correct code.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds
                             -Wno-stringop-overflow -Wno-stringop-overread>
    # Clang 19 reports this inside GCC 12's std::stable_sort.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

  # A unity build compiles a top-level folder at a time, which parses the heavy headers once.
  # Two large subfolders with namespaces of their own stay apart: beside the lean gadgets, a call in
  # the paper's could find a lean one of the same name.
  # So do the transformers and their files, and imported models, which little else uses.
  # Highway includes a kernel file again for each instruction set, so those stand alone.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    get_filename_component(folder ${source} ABSOLUTE)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REGEX MATCH "^src/.*/(paper|verilog|network/llama|transformer|imported)|^(src/relucc/)?[^/]+"
           folder ${folder})
    get_filename_component(folder ${folder} NAME)
    if(NOT source MATCHES "_simd\\.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
endfunction()
