find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "relucc needs Python 3.10 or newer, with its headers. On Debian or Ubuntu:\n"
                      "  sudo apt-get install python3-dev\n")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(relucc_python NB_SUPPRESS_WARNINGS ${binding_sources})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
set_target_properties(relucc_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(relucc_python PRIVATE relucc_cli)
target_compile_definitions(relucc_python PRIVATE RELUCC_VERSION="${PROJECT_VERSION}")
target_compile_options(relucc_python PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                             $<$<BOOL:${RELUCC_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Other extensions in the process may carry their own CaDiCaL.
  target_link_options(relucc_python PRIVATE -Wl,--exclude-libs,ALL)
endif()

if(SKBUILD)
  install(TARGETS relucc_python LIBRARY DESTINATION relucc)

  option(RELUCC_REQUIRE_NOTICES "Refuse to build a wheel that lacks a licence notice" OFF)
  set(notices ${CMAKE_CURRENT_BINARY_DIR}/third-party)
  file(REMOVE_RECURSE ${notices})
  execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/collect_notices.py
                          ${notices} ${RELUCC_LIBRARY_FILES}
                  RESULT_VARIABLE notices_failed)
  if(notices_failed AND RELUCC_REQUIRE_NOTICES)
    message(FATAL_ERROR "A wheel that is given to others must carry every library's notice.")
  elseif(notices_failed)
    message(WARNING "This build lacks some licence notices, so it is for this machine only.")
  endif()
  install(DIRECTORY ${notices} DESTINATION ${SKBUILD_METADATA_DIR}/licenses
          COMPONENT notices OPTIONAL)
else()
  # Stages the package in the build folder, as the extension beside links to the Python files.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/relucc)
  set_target_properties(relucc_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 EXCLUDE_FROM_ALL ON)
  file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       relucc/*.py relucc/*.pyi relucc/py.typed)
  file(GLOB_RECURSE staged ${package}/*.py)
  file(REMOVE ${package}/py.typed ${staged})  # some may have moved
  foreach(file ${python_files})
    get_filename_component(folder ${CMAKE_CURRENT_BINARY_DIR}/${file} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
  endforeach()
endif()
