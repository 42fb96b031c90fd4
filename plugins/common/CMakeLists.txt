# Code that several bundled plugins share, and that third parties do not need.
add_library(mortise_plugin_common STATIC sqlite.cpp web_api.cpp)
target_include_directories(mortise_plugin_common PUBLIC ..)
target_link_libraries(mortise_plugin_common PUBLIC mortise_plugin mortise_formats mortise_sqlite)
target_compile_options(mortise_plugin_common PRIVATE -ffunction-sections -fdata-sections)

if(MORTISE_HAS_HTML)
  target_sources(mortise_plugin_common PRIVATE html.cpp)
  target_link_libraries(mortise_plugin_common PRIVATE PkgConfig::xml2)
endif()
