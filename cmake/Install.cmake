include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS relucc EXPORT relucc-targets)
install(TARGETS relucc_program)

# The umbrella header is the one list of public headers.
set(umbrella ${PROJECT_SOURCE_DIR}/src/relucc/relucc.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${umbrella})
file(STRINGS ${umbrella} includes REGEX "^#include \"")
list(TRANSFORM includes REPLACE "#include \"(.*)\"" "\\1")
foreach(header ${includes} relucc/relucc.hpp)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES src/${header} DESTINATION include/${folder})
endforeach()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/relucc)
install(EXPORT relucc-targets NAMESPACE relucc:: DESTINATION ${config_folder})
write_basic_package_version_file(relucc-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/relucc-config.cmake ${PROJECT_BINARY_DIR}/relucc-config-version.cmake
        DESTINATION ${config_folder})
