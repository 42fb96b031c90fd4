mortise_add_layer(
  agent
  USES loader model
  LINKS mortise_plugin
  SOURCES agent.cpp
          instances/assembly.cpp
          instances/strategies.cpp
          selection/offer.cpp
          selection/tool_index.cpp
          spec/nesting.cpp
          tool.cpp
          tool_policy.cpp)
