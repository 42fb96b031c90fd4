mortise_add_layer(
  manifest
  USES types
  LINKS tomlplusplus::tomlplusplus
  SOURCES agent_manifest.cpp
          context.cpp
          document.cpp
          file.cpp
          masking.cpp
          models.cpp
          overrides.cpp
          placement.cpp
          plugin_manifest.cpp
          programs.cpp
          recipe.cpp
          secrets.cpp
          server.cpp
          setting.cpp
          table.cpp
          tokens.cpp
          toml.cpp
          toml_text.cpp
          variables.cpp
          web.cpp)
