mortise_bundle_plugin(mask SOURCES kinds.cpp mask.cpp masker.cpp)
target_link_libraries(mask_plugin PRIVATE PkgConfig::pcre2)
