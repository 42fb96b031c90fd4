mortise_add_layer(
  loader
  USES manifest net
  LINKS ${CMAKE_DL_LIBS}
  SOURCES basic_services.cpp
          call_queue.cpp
          drift.cpp
          instance.cpp
          library.cpp
          mcp/catalog.cpp
          mcp/client.cpp
          mcp/connection.cpp
          mcp/content.cpp
          mcp/http.cpp
          mcp/inbox.cpp
          mcp/interview.cpp
          mcp/pool.cpp
          mcp/protocol.cpp
          mcp/stdio.cpp
          mcp/tool_list.cpp
          outcome.cpp
          package.cpp
          per_scope.cpp
          recipe/command.cpp
          recipe/recipes.cpp
          recipe/request.cpp
          recipe/values.cpp
          relay.cpp
          search_path.cpp
          worker/channel.cpp
          worker/isolated.cpp
          worker/launch.cpp
          worker/worker.cpp
          worker/worker_pool.cpp
          worker/worker_slot.cpp)

# mortise-worker links these alone.
set_source_files_properties(library.cpp outcome.cpp worker/channel.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
