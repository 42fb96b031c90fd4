mortise_bundle_plugin(code FILES prompts SOURCES code.cpp program.cpp)
target_link_libraries(code_plugin PRIVATE mortise_base)
add_dependencies(code_plugin mortise-js)

# The only program that links SpiderMonkey, so nothing else pays to load it.
file(READ engine/driver.js driver)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engine/driver.js)
file(CONFIGURE OUTPUT engine/driver.hpp @ONLY CONTENT [[
#pragma once
inline constexpr const char* driver_source = R"js(@driver@)js";
]])
add_executable(mortise-js engine/confinement.cpp engine/main.cpp)
target_include_directories(mortise-js PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/engine)
target_link_libraries(mortise-js PRIVATE PkgConfig::mozjs PkgConfig::seccomp Threads::Threads)
set_target_properties(mortise-js PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mortise)
install(TARGETS mortise-js RUNTIME DESTINATION lib/mortise COMPONENT runtime)

# A sanitizer could not work within its limits. GCC takes the engine's rooting for dangling pointers.
target_compile_options(mortise-js PRIVATE -fno-sanitize=all
                                          $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
target_link_options(mortise-js PRIVATE -fno-sanitize=all)
