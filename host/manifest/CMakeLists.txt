mortise_add_layer(
  manifest
  USES types
  LINKS tomlplusplus::tomlplusplus
  SOURCES agent_manifest.cpp
          context.cpp
          declared_tool.cpp
          models.cpp
          placement.cpp
          plugin_manifest.cpp
          recipe/programs.cpp
          recipe/recipe.cpp
          remote.cpp
          secrets/masking.cpp
          secrets/secrets.cpp
          secrets/tokens.cpp
          secrets/written_keys.cpp
          toml/document.cpp
          toml/file.cpp
          toml/overrides.cpp
          toml/setting.cpp
          toml/table.cpp
          toml/toml.cpp
          toml/toml_text.cpp
          toml/variables.cpp
          web.cpp)
