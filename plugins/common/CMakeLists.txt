# Code that several bundled plugins share, and that third parties do not need.
add_library(mortise_plugin_common STATIC permissions.cpp reading.cpp root.cpp sqlite.cpp web_api.cpp)
target_include_directories(mortise_plugin_common PUBLIC ..)
target_link_libraries(mortise_plugin_common PUBLIC mortise_plugin mortise_base mortise_formats mortise_sqlite)
target_compile_options(mortise_plugin_common PRIVATE -ffunction-sections -fdata-sections)

# The plugins that read files start this program.
if(MORTISE_HAS_HTML)
  add_dependencies(mortise_plugin_common mortise-reader)
endif()
