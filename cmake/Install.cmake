# The installed tree, and its packages. The build tree has the same layout, so that it can be used
# in place. The host finds its files from its own location, so the names of the folders are fixed.
include(CMakePackageConfigHelpers)

set(programs mortise-gen)
if(MORTISE_HAS_CLI)
  list(APPEND programs mortise)
endif()
set(archives mortise_sdk mortise_plugin mortise_host_cpp)
set_target_properties(${archives} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# All that is installed, and what the manual needs beside it.
add_custom_target(mortise_product)
add_dependencies(mortise_product ${programs} ${archives} libmortise mortise-worker plugins)

# What a project builds through FetchContent must find the bundled plugins when it runs.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_dependencies(libmortise mortise-worker plugins)
endif()

function(mortise_install_folder source destination component)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${source}/ DESTINATION ${destination} COMPONENT ${component}
          PATTERN __pycache__ EXCLUDE)
endfunction()

mortise_install_folder(manifests share/mortise/manifests runtime)
mortise_install_folder(sdk/include/mortise include/mortise development)
mortise_install_folder(sdk/src share/mortise/sdk/src development)
mortise_install_folder(sdk/templates share/mortise/templates development)
mortise_install_folder(sdk/python/mortise lib/python3/dist-packages/mortise python)

install(TARGETS libmortise LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development)
install(TARGETS ${programs} RUNTIME DESTINATION bin COMPONENT programs)
install(TARGETS ${archives} ARCHIVE DESTINATION lib COMPONENT development)
install(DIRECTORY docs examples DESTINATION share/doc/mortise COMPONENT documentation)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/mortise COMPONENT documentation)

if(MORTISE_HAS_CLI)
  install(FILES host/cli/completion/mortise.bash DESTINATION share/bash-completion/completions
          RENAME mortise COMPONENT programs)
  install(FILES host/cli/completion/mortise.zsh DESTINATION share/zsh/vendor-completions
          RENAME _mortise COMPONENT programs)
  install(FILES host/cli/completion/mortise.fish DESTINATION share/fish/vendor_completions.d
          COMPONENT programs)
endif()

block()
  string(REGEX MATCH "^[0-9]+" major ${CMAKE_CXX_COMPILER_VERSION})
  string(REGEX MATCH " -stdlib=libc\\+\\+" library " ${CMAKE_CXX_FLAGS}")
  set(toolchain "${CMAKE_CXX_COMPILER_ID} ${major} ${Boost_VERSION}${library}")
  foreach(name sdk plugin host_cpp)
    get_target_property(${name}_sources mortise_${name} SOURCES)
  endforeach()

  set(config ${PROJECT_BINARY_DIR}/lib/cmake/Mortise)
  configure_file(sdk/cmake/MortiseConfig.cmake.in ${config}/MortiseConfig.cmake @ONLY)
  configure_file(sdk/cmake/MortisePlugin.cmake ${config} COPYONLY)
  configure_file(sdk/cmake/plugin.version ${config} COPYONLY)
  write_basic_package_version_file(${config}/MortiseConfigVersion.cmake
                                   COMPATIBILITY AnyNewerVersion)
  configure_file(sdk/cmake/mortise.pc.in lib/pkgconfig/mortise.pc @ONLY)
  configure_file(sdk/cmake/mortise-cpp.pc.in lib/pkgconfig/mortise-cpp.pc @ONLY)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig
          DESTINATION lib COMPONENT development)
endblock()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME mortise)
  set(CPACK_PACKAGE_CONTACT "The Mortise maintainers" CACHE STRING "Who maintains the packages")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME mortise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION "The program, libmortise, the bundled plugins and the SDK.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, poppler-data, tzdata")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libboost1.81-dev | libboost-dev (>= 1.81), python3")
  include(CPack)
endif()
