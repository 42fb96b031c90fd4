# Files as people save them, for the host and for the bundled plugins.
add_library(mortise_formats STATIC csv.cpp encoding.cpp)
target_include_directories(mortise_formats PUBLIC ..)
target_link_libraries(mortise_formats PUBLIC mortise_sdk PRIVATE PkgConfig::uchardet)
