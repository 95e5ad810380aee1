Feature: A log that fails
  An append may fail before it lands, or after. Clients try again after a 503.
  A write that was acknowledged is there, one that was not is there at most once for each try, and no work is done twice.

  Scenario: Each flow meets a fault
    Given 8 tenants on a log that can fail
    When these flows each meet a fault:
      | flow     | append | fault                          |
      | ingest   | 5      | lands, and is reported as lost |
      | sample   | 5      | lands, and is reported as lost |
      | graph    | 7      | is refused                     |
      | report   | 9      | lands, and is reported as lost |
      | rule     | 8      | is refused                     |
      | notebook | 3      | lands, and loses every reply   |
      | notebook | 3      | lands, and loses one reply     |
      | access   | 1      | is dropped once                |
    Then every flow came to its end, with nothing lost and nothing done twice
    And in each log every job ended once, no event is parked, and the pack verifies

  Scenario: A gated step is authorised, and its worker never hears so
    Given 1 installation with open gates, on a log that can fail
    When these flows each meet a fault:
      | flow      | append | fault                          |
      | emulation | 6      | lands, and is reported as lost |
    Then every flow came to its end, with nothing lost and nothing done twice
    And in each log every job ended once, no event is parked, and the pack verifies

  Scenario Outline: Every append of <what> fails in every way
    Given there is time for a soak
    And <lanes> on a log that can fail
    When the flows "<flows>" run for every N, while their Nth append:
      | is dropped once                |
      | is refused                     |
      | lands, and loses one reply     |
      | lands, and is reported as lost |
      | lands, and loses every reply   |
    Then every flow came to its end, with nothing lost and nothing done twice
    And in each log every job ended once, no event is parked, and the pack verifies

    Examples:
      | what          | lanes                            | flows                                                 |
      | the workbench | 32 tenants                       | notebook, access, report, rule, graph, sample, ingest |
      | an emulation  | 6 installations with open gates, | emulation                                             |
