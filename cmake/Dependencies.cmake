# Finds every library first, so that one message can name all the packages that are missing.

find_package(Threads REQUIRED)
find_package(fmt CONFIG QUIET)
find_package(hwy CONFIG QUIET)
find_package(ZLIB QUIET)
# Debian's CaDiCaL has no CMake configuration, and the others are headers alone.
find_library(CADICAL_LIBRARY cadical)

# One installed file of each library, by which a wheel finds that library's licence notice.
set(RELUCC_LIBRARY_FILES ${fmt_CONFIG} ${hwy_CONFIG})
set(missing_packages "")
if(NOT fmt_FOUND)
  list(APPEND missing_packages libfmt-dev)
endif()
if(NOT hwy_FOUND)
  list(APPEND missing_packages libhwy-dev)
endif()
if(ZLIB_FOUND)
  list(APPEND RELUCC_LIBRARY_FILES ${ZLIB_INCLUDE_DIR}/zlib.h)
else()
  list(APPEND missing_packages zlib1g-dev)
endif()

foreach(pair
    "cadical.hpp=libcadical-dev"
    "CLI/CLI.hpp=libcli11-dev"
    "nlohmann/json.hpp=nlohmann-json3-dev"
    "protozero/pbf_writer.hpp=libprotozero-dev"
    "boost/multiprecision/cpp_int.hpp=libboost-dev"
    "xxhash.h=libxxhash-dev")
  string(REPLACE "=" ";" pair "${pair}")
  list(GET pair 0 header)
  list(GET pair 1 package)
  find_path(RELUCC_INCLUDE_${package} ${header})
  if(RELUCC_INCLUDE_${package})
    include_directories(SYSTEM ${RELUCC_INCLUDE_${package}})
    list(APPEND RELUCC_LIBRARY_FILES ${RELUCC_INCLUDE_${package}}/${header})
  else()
    list(APPEND missing_packages ${package})
  endif()
endforeach()

if(NOT CADICAL_LIBRARY)
  list(APPEND missing_packages libcadical-dev)
endif()
if(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "relucc needs libraries that are not installed. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n")
endif()
