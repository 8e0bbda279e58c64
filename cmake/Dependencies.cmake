# Finds every library first, so that one message can name all the packages that are missing.

# The libraries must go with the compiler. So a conda environment's compiler takes them from there,
# and any other ignores an environment that is merely on the PATH.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
get_filename_component(compiler_prefix ${CMAKE_CXX_COMPILER}/../.. ABSOLUTE)
if(EXISTS ${compiler_prefix}/conda-meta)
  set(in_conda ON)
  list(APPEND CMAKE_PREFIX_PATH ${compiler_prefix})
  set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
endif()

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

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(x86_headers "xbyak/xbyak.h=libxbyak-dev")
endif()
foreach(pair
    "cadical.hpp=libcadical-dev"
    "CLI/CLI.hpp=libcli11-dev"
    "nlohmann/json.hpp=nlohmann-json3-dev"
    "boost/multiprecision/cpp_int.hpp=libboost-dev"
    "xxhash.h=libxxhash-dev"
    ${x86_headers})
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
if(missing_packages AND in_conda)
  message(FATAL_ERROR "The compiler is that of the conda environment ${compiler_prefix}, which "
                      "lacks what Debian calls ${missing_packages}. To complete it:\n"
                      "  conda env update --prefix ${compiler_prefix} --file environment.yml\n")
elseif(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "relucc needs libraries that are not installed. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n"
                      "Elsewhere, or without root, use environment.yml: see docs/guide/install.md.")
endif()

set(RELUCC_PROTOZERO "" CACHE PATH "A folder that holds protozero")
if(NOT RELUCC_PROTOZERO)
  set(RELUCC_PROTOZERO "$ENV{RELUCC_PROTOZERO}")
endif()
if(NOT RELUCC_PROTOZERO)
  find_path(protozero_headers protozero/pbf_writer.hpp NO_CACHE)
endif()
if(NOT protozero_headers)
  include(${CMAKE_CURRENT_LIST_DIR}/Protozero.cmake)
endif()
include_directories(SYSTEM ${protozero_headers})
list(APPEND RELUCC_LIBRARY_FILES ${protozero_headers}/protozero/pbf_writer.hpp)

unset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH)
unset(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH)

# The installed package names the very files that were linked here, since a search on its user's
# behalf might find another version. A name without the full version outlives an update.
set(RELUCC_LIBRARIES Threads::Threads ${CADICAL_LIBRARY})
foreach(library fmt::fmt hwy::hwy ZLIB::ZLIB)
  get_target_property(file ${library} LOCATION)
  string(REGEX REPLACE "\\.so[.0-9]+$" ".so" file ${file})
  list(APPEND RELUCC_LIBRARIES $<BUILD_INTERFACE:${library}> $<INSTALL_INTERFACE:${file}>)
endforeach()
