mortise_add_test(
  serve
  LINKS mortise_agent_fixture mortise_serve mortise_test_database
  NEEDS conforming_plugin mortise_product services_plugin shop_plugin
  UNSANITIZED Halves/Promises.*/1 # over a minute; the other half stays
  SOURCES access_test.cpp browser.cpp chat_test.cpp console_test.cpp lifetime_test.cpp long_work_test.cpp mcp_test.cpp
          neighbours_test.cpp operating_test.cpp
          promises_test.cpp replicas_test.cpp retries_test.cpp runs_test.cpp served.cpp telemetry_test.cpp
          world.cpp)
