# Runs a script on a payload at build time. Set TRANSFORMD_SERVER to use a service.
cmake_minimum_required(VERSION 3.20)
project(schedules LANGUAGES NONE)
find_program(TRANSFORMD transformd REQUIRED)

function(transform_mlir output payload script)
  cmake_path(ABSOLUTE_PATH payload NORMALIZE)
  cmake_path(ABSOLUTE_PATH script NORMALIZE)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${TRANSFORMD} run "${payload}" "${script}" --pass canonicalize -o "${output}"
    DEPENDS "${payload}" "${script}"
    VERBATIM)
endfunction()

transform_mlir(matmul.tiled.mlir ../matmul.mlir ../tile.mlir)
add_custom_target(schedules ALL DEPENDS matmul.tiled.mlir)
