mortise_add_layer(
  agent
  USES loader model
  LINKS mortise_plugin
  SOURCES agent.cpp
          instances/assembly.cpp
          instances/pool.cpp
          instances/starting.cpp
          instances/strategies.cpp
          policy_checks.cpp
          registry.cpp
          selection/offer.cpp
          selection/tool_index.cpp
          spec/agent_spec.cpp
          tool.cpp
          tool_policy.cpp)
