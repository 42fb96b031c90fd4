# The fixtures. The other folders here hold the tests of the bundled plugins.
add_subdirectory(adder)
add_subdirectory(conforming)
add_subdirectory(judge)
add_subdirectory(leaky)
add_subdirectory(probe)
add_subdirectory(puppet)
add_subdirectory(services)
add_subdirectory(shapes)
