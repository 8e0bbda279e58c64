include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS relucc EXPORT relucc-targets)
install(TARGETS relucc_program)
install(DIRECTORY include/relucc DESTINATION include)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/relucc)
install(EXPORT relucc-targets NAMESPACE relucc:: DESTINATION ${config_folder})
write_basic_package_version_file(relucc-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/relucc-config.cmake ${PROJECT_BINARY_DIR}/relucc-config-version.cmake
        DESTINATION ${config_folder})
