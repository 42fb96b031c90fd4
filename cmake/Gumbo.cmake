# Makes the target mortise_gumbo.
#
# Gumbo's assertions fail on some tangled pages, and would abort the host. So where there is an
# archive that a plugin can link, a copy of it is made to call plugins/common/html_tree.cpp instead.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

find_library(MORTISE_GUMBO_ARCHIVE libgumbo.a HINTS ${gumbo_LIBRARY_DIRS})
if(MORTISE_GUMBO_ARCHIVE AND CMAKE_OBJCOPY)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared LINKER:--exclude-libs,ALL)
  set(CMAKE_REQUIRED_LIBRARIES ${MORTISE_GUMBO_ARCHIVE})
  check_c_source_compiles([[void* gumbo_parse(const char*); int main(void) { return !gumbo_parse(""); }]]
                          MORTISE_GUMBO_ARCHIVE_LINKS)
  cmake_pop_check_state()
endif()

add_library(mortise_gumbo INTERFACE)
if(MORTISE_GUMBO_ARCHIVE_LINKS)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/libgumbo.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym __assert_fail=mortise_gumbo_assert_fail
            ${MORTISE_GUMBO_ARCHIVE} ${archive}
    DEPENDS ${MORTISE_GUMBO_ARCHIVE})
  add_custom_target(mortise_gumbo_archive DEPENDS ${archive})
  add_dependencies(mortise_gumbo mortise_gumbo_archive)
  target_include_directories(mortise_gumbo SYSTEM INTERFACE ${gumbo_INCLUDE_DIRS})
  target_link_libraries(mortise_gumbo INTERFACE ${archive})
else()
  message(WARNING "There is no libgumbo.a that a plugin can link, so a page may abort the host. "
                  "Give documents, fetch and web isolation = \"process\".")
  target_link_libraries(mortise_gumbo INTERFACE PkgConfig::gumbo)
endif()
