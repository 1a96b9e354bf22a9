burnin_unit_test(core_test
  SOURCES agreement_test.cpp api_test.cpp campaign_properties_test.cpp campaign_test.cpp evidence_test.cpp
          group_test.cpp simulation.cpp store_test.cpp
  LIBRARIES burnin_core)
