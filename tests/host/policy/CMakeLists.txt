mortise_add_test(
  policy
  LINKS mortise_agent_fixture
  NEEDS branch_plugin judge_plugin mask_plugin memory_plugin mortise plan_plugin puppet_plugin rag_plugin
        react_plugin reflect_plugin router_plugin workflow_plugin
  UNSANITIZED Shards/Laundering.*/1:Shards/Laundering.*/2 # over a minute each; the first stays
  SOURCES exposure_test.cpp laundering_test.cpp mask_test.cpp quota_test.cpp review_test.cpp
          rules_test.cpp)
