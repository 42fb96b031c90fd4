mortise_bundle_plugin(skills SOURCES catalog.cpp skills.cpp)
target_link_libraries(skills_plugin PRIVATE mortise_plugin_common PkgConfig::yaml)
