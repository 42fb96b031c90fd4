mortise_add_test(
  shipping
  LINKS mortise_agent_fixture mortise_yaml
  NEEDS mortise plugins
  SOURCES lock_test.cpp login_test.cpp openapi_test.cpp python_test.cpp yaml_test.cpp)
