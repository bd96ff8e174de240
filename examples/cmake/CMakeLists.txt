# cmake -S examples/cmake -B example -DCMAKE_PREFIX_PATH=<where Lesto was installed>
cmake_minimum_required(VERSION 3.22)
project(lesto_example LANGUAGES CXX)

find_package(lesto 0.1 REQUIRED)

add_executable(covariance covariance.cpp)
target_link_libraries(covariance PRIVATE lesto::kernels)

if(TARGET lesto::lesto)  # it needs SentencePiece and ICU
  add_executable(translate translate.cpp)
  target_link_libraries(translate PRIVATE lesto::lesto)
endif()
