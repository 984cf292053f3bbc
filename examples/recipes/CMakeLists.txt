# Runs a script on payloads at build time. One command does all that are out of date, since starting
# it costs more than a kernel does. Set TRANSFORMD_SERVER to use a service.
cmake_minimum_required(VERSION 3.20)
project(schedules LANGUAGES NONE)
find_program(TRANSFORMD transformd REQUIRED)

# Adds `target`, which writes NAME.tiled.mlir in the build folder for each payload NAME.mlir.
function(transform_mlir target script)
  cmake_path(ABSOLUTE_PATH script NORMALIZE)
  set(payloads "")
  set(outputs "")
  foreach(payload IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH payload NORMALIZE)
    cmake_path(GET payload STEM LAST_ONLY name)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.tiled.mlir")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "two payloads have the same file name, so they would share ${output}")
    endif()
    list(APPEND payloads "${payload}")
    list(APPEND outputs "${output}")
  endforeach()

  # CMake cannot tell a command which of its inputs changed, so this script looks.
  set(update "${CMAKE_CURRENT_BINARY_DIR}/${target}.update.cmake")
  file(CONFIGURE OUTPUT "${update}" @ONLY CONTENT [[
    set(payloads "@payloads@")
    set(outputs "@outputs@")
    foreach(payload output IN ZIP_LISTS payloads outputs)
      foreach(input "${payload}" "@script@" "${CMAKE_CURRENT_LIST_FILE}")
        if("${input}" IS_NEWER_THAN "${output}")
          list(APPEND stale "${payload}")
          break()
        endif()
      endforeach()
    endforeach()
    if(stale)
      execute_process(
        COMMAND "@TRANSFORMD@" run ${stale} --script "@script@" --pass canonicalize
                --output-dir "@CMAKE_CURRENT_BINARY_DIR@" --output-suffix .tiled.mlir
        COMMAND_ERROR_IS_FATAL ANY)
    endif()
  ]])
  add_custom_target(${target} ALL
    COMMAND "${CMAKE_COMMAND}" -P "${update}"
    DEPENDS ${payloads} "${script}"
    BYPRODUCTS ${outputs}
    VERBATIM)
endfunction()

set(SCRIPT ../tile.mlir CACHE STRING "The schedule")
set(PAYLOADS ../matmul.mlir CACHE STRING "The files to run it on")
transform_mlir(schedules "${SCRIPT}" ${PAYLOADS})
