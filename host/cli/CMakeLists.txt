mortise_add_layer(
  cli
  USES check eval mcp run serve
  LINKS CLI11::CLI11 PkgConfig::libedit PkgConfig::md4c
  SOURCES arguments.cpp
          commands/check_commands.cpp
          commands/login_command.cpp
          commands/mcp_command.cpp
          commands/new_command.cpp
          commands/package_commands.cpp
          commands/run_commands.cpp
          commands/search_commands.cpp
          commands/serve_command.cpp
          commands/store_commands.cpp
          commands/validate_command.cpp
          eval/command.cpp
          eval/compare.cpp
          eval/generate.cpp
          eval/output_file.cpp
          eval/view.cpp
          files.cpp
          inputs.cpp
          redirect_listener.cpp
          session.cpp
          terminal/approver.cpp
          terminal/console.cpp
          terminal/interruption.cpp
          terminal/line_editor.cpp
          terminal/live_view.cpp
          terminal/markdown.cpp
          terminal/narration.cpp
          terminal/progress_bar.cpp
          terminal/table.cpp
          terminal/typing.cpp)

add_executable(mortise main.cpp)
add_executable(Mortise::cli ALIAS mortise)
target_link_libraries(mortise PRIVATE mortise_cli)
add_dependencies(mortise mortise-worker)
target_precompile_headers(mortise REUSE_FROM mortise_host_headers)
set_target_properties(mortise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
