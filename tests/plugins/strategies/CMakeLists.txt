mortise_add_test(
  strategies
  LINKS mortise_agent_fixture
  NEEDS branch_plugin cot_plugin plan_plugin rag_plugin react_plugin reflect_plugin router_plugin
        self-ask_plugin services_plugin thermostat_plugin workflow_plugin
  SOURCES attempts_test.cpp branch_router_test.cpp cot_rag_test.cpp graph_test.cpp nesting_test.cpp react_test.cpp
          reflect_test.cpp self_ask_test.cpp ../../host/run/sub_agent_test.cpp)
