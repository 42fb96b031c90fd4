mortise_add_test(
  api
  LINKS Mortise::host_cpp mortise_agent_fixture
  NEEDS thermostat_plugin
  SOURCES c_api_test.cpp host_test.cpp)

# The Python package, against the library in this tree.
find_package(Python3 3.10 REQUIRED)
add_test(NAME api.python COMMAND Python3::Interpreter -B -m unittest discover
                                 -s ${PROJECT_SOURCE_DIR}/tests/sdk/python)
set_property(TEST api.python PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/sdk/python
                                      MORTISE_LIBRARY=$<TARGET_FILE:libmortise>)
if(MORTISE_SANITIZERS)
  mortise_preload_sanitizer(api.python)
endif()
