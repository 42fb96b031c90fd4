mortise_add_test(
  run
  LINKS mortise_agent_fixture
  NEEDS puppet_plugin services_plugin thermostat_plugin
  SOURCES budget_test.cpp
          conversation_test.cpp
          decision_test.cpp
          edited_manifest_test.cpp
          effects_test.cpp
          gate_test.cpp
          grounding_test.cpp
          models_test.cpp
          outcome_test.cpp
          runs_test.cpp
          selection_test.cpp
          services_test.cpp
          supervisor_test.cpp
          whole_test.cpp)
