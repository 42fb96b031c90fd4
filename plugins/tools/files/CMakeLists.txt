mortise_bundle_plugin(files SOURCES files.cpp search.cpp)
target_link_libraries(files_plugin PRIVATE mortise_plugin_common fmt::fmt-header-only)
