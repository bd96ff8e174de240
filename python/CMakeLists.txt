# Installing the component `python` lays out the whole package, as the wheel holds it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_lesto NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN lesto)
target_compile_options(nanobind-static PRIVATE -w)
lesto_sources(_lesto .)
target_link_libraries(_lesto PRIVATE lesto_engine)

# The package carries its libraries. An RPATH, unlike a RUNPATH, finds theirs too.
set_target_properties(_lesto PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(lesto PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
foreach(target _lesto lesto)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

set(only_if_asked COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY lesto DESTINATION . ${only_if_asked} PATTERN __pycache__ EXCLUDE)
install(TARGETS _lesto DESTINATION lesto ${only_if_asked})
install(TARGETS lesto DESTINATION lesto/bin ${only_if_asked})
if(TARGET lesto_mpi)  # MPI itself must be the machine's own, so it is not carried
  install(TARGETS lesto_mpi DESTINATION lesto/lib ${only_if_asked})
endif()
install(CODE "set(program [[$<TARGET_FILE:lesto>]])" ${only_if_asked})
install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bundle.cmake ${only_if_asked})
