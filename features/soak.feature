Feature: Crashes under load
  Clients try again after a 503 or a broken connection, a POST with its Idempotency-Key. Nobody restarts a server because its Postgres went away.
  No flow may fail. A job that is interrupted three times in a row fails by design, so no blow falls on a third attempt.

  Scenario: The server and its private Postgres each die
    Given one process on its private Postgres, which can be restarted
    And 4 tenants keep doing every kind of work
    When each of these happens 1 time:
      | Postgres is killed     |
      | a process is killed    |
      | Postgres stops at once |
    Then all of that work comes to its end, with nothing lost and nothing done twice
    And every job ended once, no event is parked, and the pack verifies

  @soak
  Scenario: Fifty rounds
    Given 1 process on a Postgres that can be restarted
    And 24 tenants keep doing every kind of work
    When each of these happens 50 times:
      | a process is killed    |
      | Postgres stops cleanly |
      | Postgres stops at once |
    Then all of that work comes to its end, with nothing lost and nothing done twice
    And every job ended once, no event is parked, and the pack verifies

  @soak
  Scenario: Three processes, with each request sent to any of them
    Given 3 processes on a Postgres that can be restarted
    And 24 tenants keep doing every kind of work
    When each of these happens 10 times:
      | a process is killed |
      | Postgres is killed  |
    Then all of that work comes to its end, with nothing lost and nothing done twice
    And every job ended once, no event is parked, and the pack verifies
