mortise_add_layer(
  cli
  USES check eval mcp run serve
  LINKS CLI11::CLI11 PkgConfig::libedit
  SOURCES approver.cpp
          arguments.cpp
          check_commands.cpp
          console.cpp
          eval/command.cpp
          eval/compare.cpp
          eval/generate.cpp
          eval/output_file.cpp
          eval/view.cpp
          inputs.cpp
          interruption.cpp
          line_editor.cpp
          live_view.cpp
          mcp_command.cpp
          narration.cpp
          new_command.cpp
          progress_bar.cpp
          run_commands.cpp
          search_commands.cpp
          serve_command.cpp
          session.cpp
          store_commands.cpp
          validate_command.cpp)

add_executable(mortise main.cpp)
add_executable(Mortise::cli ALIAS mortise)
target_link_libraries(mortise PRIVATE mortise_cli)
add_dependencies(mortise mortise-worker)
target_precompile_headers(mortise REUSE_FROM mortise_host_headers)
set_target_properties(mortise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
