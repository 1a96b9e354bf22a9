burnin_unit_test(core_test
  SOURCES agreement_test.cpp api_test.cpp campaign_properties_test.cpp campaign_test.cpp evidence_test.cpp
          group_test.cpp guard_test.cpp hpl_kind_test.cpp isolation_test.cpp judging_test.cpp rounds_test.cpp
          simulation.cpp store_test.cpp
  LIBRARIES burnin_core burnin_fleet)
