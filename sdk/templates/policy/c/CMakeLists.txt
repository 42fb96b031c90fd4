cmake_minimum_required(VERSION 3.25)
project(@name@ LANGUAGES C)
find_package(Mortise REQUIRED)

# The folder to ship is build/@name@/.
mortise_add_plugin(@name@_plugin SOURCES plugin.c)

enable_testing()
set(agent ${PROJECT_SOURCE_DIR}/agent.toml)
set(built --set "plugins.@name@.path=${PROJECT_BINARY_DIR}/@name@")
mortise_add_command_test(refuses PRINTS "warmer than 85"
                         ARGUMENTS run ${agent} "Heat the bedroom." -v --store memory ${built})
