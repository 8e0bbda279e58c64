# Installs the build in BUILD, moves it, and builds and runs the project in this folder against it.
set(work ${BUILD}/tests/package)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/installed)
file(RENAME ${work}/installed ${work}/moved)
run(${work}/moved/bin/relucc --version)
# As an active conda environment does, this puts other builds of relucc's libraries first in line.
foreach(name fmt hwy ZLIB)
  file(WRITE ${work}/other/lib/cmake/${name}/${name}Config.cmake "message(FATAL_ERROR ${name})")
endforeach()
set(ENV{CMAKE_PREFIX_PATH} ${work}/other)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/build -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${work}/moved)
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/consumer)
