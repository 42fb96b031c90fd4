cmake_minimum_required(VERSION 3.25)
project(@name@ LANGUAGES CXX)
find_package(Mortise REQUIRED)

# The folder to ship is build/@name@/.
mortise_add_plugin(@name@_plugin SOURCES plugin.cpp)

enable_testing()
mortise_add_plugin_test(@name@_test PLUGIN @name@_plugin SOURCES test.cpp)
