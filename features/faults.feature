Feature: A log that fails
  An append may fail before it lands, or after. Clients try again after a 503, a POST with its Idempotency-Key.
  Every write is there exactly once, no job fails for it, and no work is done twice.

  Scenario: Each flow meets a fault
    Given 1 installation of 18 tenants, on a log that can fail
    When these flows each meet a fault:
      | flow       | append | fault                          |
      | ingest     | 5      | lands, and is reported as lost |
      | sample     | 5      | lands, and is reported as lost |
      | graph      | 7      | is refused                     |
      | report     | 9      | lands, and is reported as lost |
      | rule       | 8      | is refused                     |
      | notebook   | 3      | lands, and loses every reply   |
      | notebook   | 3      | lands, and loses one reply     |
      | access     | 1      | is dropped once                |
      | emulation  | 6      | lands, and is reported as lost |
      | poll       | 4      | lands, and is reported as lost |
      | retraction | 5      | lands, and is reported as lost |
      | allowlist  | 1      | lands, and is reported as lost |
      | rule set   | 3      | lands, and is reported as lost |
      | log batch  | 8      | lands, and is reported as lost |
      | look back  | 7      | lands, and is reported as lost |
      | alert      | 6      | lands, and is reported as lost |
      | delivery   | 1      | lands, and is reported as lost |
      | erasure    | 1      | lands, and is reported as lost |
    Then every flow comes to its end, with nothing lost and nothing done twice
    And at least 18 faults have struck
    And in each log every job ended once, no event is parked, and the pack verifies

  @soak
  Scenario: Every append of every flow fails in every way
    Given 6 installations of 16 tenants, on a log that can fail
    When each flow runs 4 times, while every append meets one of these by chance:
      | fault                          | weight |
      | is dropped once                | 3      |
      | lands, and loses one reply     | 3      |
      | is refused                     | 1      |
      | lands, and is reported as lost | 1      |
    # The client of the log gets over these two by itself, so one run can meet all of them.
    And each flow runs once for each of these, which every append meets:
      | fault                      |
      | is dropped once            |
      | lands, and loses one reply |
    And each flow runs for every N and each of these, which its Nth append meets:
      | fault                          |
      | is refused                     |
      | lands, and is reported as lost |
      | lands, and loses every reply   |
    Then every flow comes to its end, with nothing lost and nothing done twice
    And at least 2000 faults have struck
    And in each log every job ended once, no event is parked, and the pack verifies
