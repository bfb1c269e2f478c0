cmake_minimum_required(VERSION 3.20...4.0)
project(swiftshap LANGUAGES CXX)

option(SWIFTSHAP_WERROR "Treat compiler warnings as errors" OFF)
option(SWIFTSHAP_PLAIN_VECTORS "Use plain loops in place of the compiler's vector types" OFF)
set(SWIFTSHAP_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation could move one instruction set's code into another's callers.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

include_directories(cpp)
if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi -Wno-missing-field-initializers
                      $<$<BOOL:${SWIFTSHAP_WERROR}>:-Werror>)
endif()
if(SWIFTSHAP_PLAIN_VECTORS)
  add_compile_definitions(SWIFTSHAP_PLAIN_VECTORS)
endif()
if(SWIFTSHAP_SANITIZE)
  add_compile_options(-fsanitize=${SWIFTSHAP_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SWIFTSHAP_SANITIZE})
endif()

pybind11_add_module(_core NO_EXTRAS
  cpp/bindings/arrays.cpp
  cpp/bindings/explainers.cpp
  cpp/bindings/forest.cpp
  cpp/bindings/module.cpp
  cpp/bindings/sampler.cpp
  cpp/explain/background/background.cpp
  cpp/explain/background/background_method.cpp
  cpp/explain/background/descent.cpp
  cpp/explain/background/key_counter.cpp
  cpp/explain/background/leaf_group.cpp
  cpp/explain/background/leaf_solver.cpp
  cpp/explain/background/passing_tables.cpp
  cpp/explain/background/row_pairs.cpp
  cpp/explain/blocks.cpp
  cpp/explain/explainer.cpp
  cpp/explain/fragments.cpp
  cpp/explain/line_tables.cpp
  cpp/explain/pairs.cpp
  cpp/explain/path_method.cpp
  cpp/explain/predict.cpp
  cpp/explain/quadrature.cpp
  cpp/explain/results.cpp
  cpp/explain/sampling/output.cpp
  cpp/explain/sampling/sampler.cpp
  cpp/explain/scalar_forest.cpp
  cpp/explain/sweep_plan.cpp
  cpp/explain/walker.cpp
  cpp/forest/forest.cpp
  cpp/forest/router.cpp
  cpp/formats/text.cpp
  cpp/formats/ubjson.cpp
  cpp/kernels/dispatch.cpp
  cpp/parallel/cpu_count.cpp
  cpp/parallel/tasks.cpp
  cpp/simd/buffer.cpp
  cpp/simd/target.cpp
)
target_link_libraries(_core PRIVATE Threads::Threads)
target_compile_definitions(_core PRIVATE SWIFTSHAP_VERSION="${SKBUILD_PROJECT_VERSION_FULL}")

# Compiles the one kernel source into namespace swiftshap::<name>, with the given flags.
function(add_kernels name)
  add_library(kernels_${name} OBJECT cpp/kernels/kernels.cpp)
  target_compile_definitions(kernels_${name} PRIVATE SWIFTSHAP_TARGET=${name})
  if(NOT MSVC)
    target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast -fno-trapping-math ${ARGN})
  endif()
  target_link_libraries(_core PRIVATE kernels_${name})
endfunction()

add_kernels(baseline)
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) || !defined(__GNUC__)
  #error
  #endif
  int main() {}" SWIFTSHAP_X86)
if(SWIFTSHAP_X86 AND NOT SWIFTSHAP_PLAIN_VECTORS)
  # cpp/simd/target.cpp asks the CPU for these same features.
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  add_kernels(avx2 ${avx2_flags})
  add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl
              -mprefer-vector-width=512)
  target_compile_definitions(_core PRIVATE SWIFTSHAP_X86_TARGETS)
endif()

install(TARGETS _core LIBRARY DESTINATION swiftshap)
