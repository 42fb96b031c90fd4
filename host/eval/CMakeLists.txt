mortise_add_layer(
  eval
  USES run
  LINKS mortise_formats mortise_plugin
  SOURCES assistant.cpp
          evaluation.cpp
          generator.cpp
          ledger.cpp
          questions.cpp
          reports/page.cpp
          reports/plot.cpp
          reports/summary.cpp
          reports/training_data.cpp
          scoring.cpp
          trial.cpp)
