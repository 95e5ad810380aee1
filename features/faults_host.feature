Feature: A full disk, and an orderly stop

  Scenario: The disk of the blobs is full
    Given a server whose "blobs" folder is a small disk
    And "admin" opens the investigation "Nightjar"
    And an indicator
    When the disk fills up
    And "admin" sends it into the investigation
    Then it is refused with 503, naming "disk"
    But "admin" can read the investigation
    When there is room on the disk again
    And "admin" sends it into the investigation
    Then it is filed as "confirmed"
    And every job ended once, no event is parked, and the pack verifies

  Scenario: The disk of Postgres is full
    Given a server whose "postgres" folder is a small disk
    And "admin" opens the investigation "Nightjar"
    When the disk fills up
    And "admin" adds notes until one is refused
    Then it is refused with 503, naming "disk"
    When the log has taken a note of "admin" that the read models have no room for
    And "nobody" tries to ask whether the server is ready
    Then it is refused with 503, naming "disk"
    When there is room on the disk again
    Then the server becomes ready by itself
    And "admin" sends an indicator into the investigation
    And it is filed as "confirmed"
    And every note that was acknowledged is there once
    And every job ended once, no event is parked, and the pack verifies

  Scenario: SIGTERM lets a request finish, and hands a job back
    Given a server of its own
    And "admin" opens the investigation "Nightjar"
    And "admin" has sent half of a note
    And a bundle of 8000 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    When the server is asked to stop
    Then the rest of the note is still taken, and the server then ends by itself
    When the server is started again
    And "admin" waits for the ingest to complete
    Then the whole note is on record
    And the job was handed back, and not left to its lease
    And each object has exactly one decision
