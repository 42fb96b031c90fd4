add_subdirectory(dates)
add_subdirectory(embed-c)
add_subdirectory(embed-cpp)
