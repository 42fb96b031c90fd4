mortise_add_layer(
  loader
  USES manifest net
  LINKS ${CMAKE_DL_LIBS} OpenSSL::Crypto
  SOURCES basic_services.cpp
          call_queue.cpp
          instance.cpp
          library.cpp
          mcp/catalog.cpp
          mcp/client.cpp
          mcp/connection.cpp
          mcp/content.cpp
          mcp/http.cpp
          mcp/inbox.cpp
          mcp/interview.cpp
          mcp/oauth/assertion.cpp
          mcp/oauth/authorization.cpp
          mcp/oauth/credentials.cpp
          mcp/oauth/discovery.cpp
          mcp/oauth/grants.cpp
          mcp/oauth/login_file.cpp
          mcp/pool.cpp
          mcp/protocol.cpp
          mcp/stdio.cpp
          mcp/tool_list.cpp
          openapi/description.cpp
          openapi/operation.cpp
          openapi/tools.cpp
          outcome.cpp
          packages/archive.cpp
          packages/digest.cpp
          packages/drift.cpp
          packages/helper.cpp
          packages/lock.cpp
          packages/package.cpp
          packages/provenance.cpp
          packages/search_path.cpp
          per_scope.cpp
          recipe/command.cpp
          recipe/encoding.cpp
          recipe/recipes.cpp
          recipe/request.cpp
          recipe/values.cpp
          relay.cpp
          tool_name.cpp
          worker/channel.cpp
          worker/isolated.cpp
          worker/launch.cpp
          worker/python.cpp
          worker/worker.cpp
          worker/worker_pool.cpp
          worker/worker_slot.cpp)

# For the plain SHA-256 functions, which OpenSSL 3 keeps but deprecates.
set_source_files_properties(
  packages/digest.cpp PROPERTIES COMPILE_DEFINITIONS OPENSSL_API_COMPAT=10101
                                 SKIP_UNITY_BUILD_INCLUSION ON)

# mortise-worker links these alone.
set_source_files_properties(library.cpp outcome.cpp worker/channel.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
