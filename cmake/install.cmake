# `cmake --install`: the program, the public headers, two static libraries and their package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lesto)
set_target_properties(lesto_kernels PROPERTIES EXPORT_NAME kernels)
set_target_properties(lesto_engine PROPERTIES EXPORT_NAME lesto)
foreach(half kernels engine)
  install(TARGETS lesto_${half} EXPORT lesto-${half} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT lesto-${half} NAMESPACE lesto:: DESTINATION ${package_folder})
endforeach()
install(TARGETS lesto)
install(DIRECTORY include/lesto TYPE INCLUDE)

write_basic_package_version_file(lesto-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/lesto-config.cmake ${PROJECT_BINARY_DIR}/lesto-config-version.cmake
        DESTINATION ${package_folder})
