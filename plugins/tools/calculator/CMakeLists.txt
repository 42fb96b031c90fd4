mortise_bundle_plugin(calculator SOURCES calculator.cpp expression.cpp number.cpp)
target_link_libraries(calculator_plugin PRIVATE fmt::fmt-header-only)
