# Sets protozero_headers for a system that has no package of protozero: from the folder that
# RELUCC_PROTOZERO names, as a CMake or environment variable, or else from a pinned release.

set(RELUCC_PROTOZERO_URL https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz
    CACHE STRING "Where to download protozero, if it is not installed")
set(RELUCC_PROTOZERO_SHA256 27e0017d5b3ba06d646a3ec6391d5ccc8500db821be480aefd2e4ddc3de5ff99
    CACHE STRING "The checksum of that archive")

set(folder "${RELUCC_PROTOZERO}")
if(NOT folder)
  set(folder ${CMAKE_BINARY_DIR}/protozero-${RELUCC_PROTOZERO_SHA256})
  if(NOT EXISTS ${folder})
    message(NOTICE "protozero is not installed, so downloading ${RELUCC_PROTOZERO_URL}")
    file(DOWNLOAD ${RELUCC_PROTOZERO_URL} ${folder}.tar.gz STATUS status TLS_VERIFY ON TIMEOUT 120)
    list(POP_FRONT status failed)
    if(NOT failed)
      file(SHA256 ${folder}.tar.gz checksum)
      set(status "its SHA-256 is ${checksum}, not ${RELUCC_PROTOZERO_SHA256}")
    endif()
    if(failed OR NOT checksum STREQUAL RELUCC_PROTOZERO_SHA256)
      message(FATAL_ERROR "Could not download protozero: ${status}\n"
                          "Unpack a release of it anywhere, and name that folder:\n"
                          "  export RELUCC_PROTOZERO=/path/to/protozero\n"
                          "On Debian or Ubuntu, the package libprotozero-dev does as well.\n")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${folder}.tar.gz DESTINATION ${folder}.part)
    file(RENAME ${folder}.part ${folder})
  endif()
  file(GLOB folder ${folder}/*)
endif()

get_filename_component(folder "${folder}" ABSOLUTE)
find_path(protozero_headers protozero/pbf_writer.hpp PATHS "${folder}" PATH_SUFFIXES include
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(NOT protozero_headers)
  message(FATAL_ERROR "RELUCC_PROTOZERO must name a folder that holds protozero's headers, but "
                      "there is no include/protozero/pbf_writer.hpp in\n  ${folder}\n")
endif()
message(STATUS "Using protozero in ${protozero_headers}")
