mortise_bundle_plugin(sql SOURCES columns.cpp import.cpp reader.cpp sql.cpp totals.cpp)
target_link_libraries(sql_plugin PRIVATE mortise_plugin_common fmt::fmt-header-only)
