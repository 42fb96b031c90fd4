mortise_add_test(
  context
  LINKS mortise_agent_fixture
  NEEDS code_plugin react_plugin services_plugin workflow_plugin
  SOURCES code_test.cpp files_test.cpp handles_test.cpp messages_test.cpp summary_test.cpp)
