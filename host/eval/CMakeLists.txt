mortise_add_layer(
  eval
  USES formats run
  LINKS mortise_plugin
  SOURCES assistant.cpp
          evaluation.cpp
          generator.cpp
          identity.cpp
          ledger.cpp
          questions.cpp
          reports/page.cpp
          reports/plot.cpp
          reports/summary.cpp
          reports/training_data.cpp
          scoring.cpp
          trial.cpp)
