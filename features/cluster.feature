Feature: Several processes on one Postgres
  They keep nothing to themselves, so a caller may turn to any of them, and any of them may go.

  Scenario: What one process acknowledges holds at once in the others
    Given a server of its own
    And another process joins
    And another process joins
    And an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    Then each of 30 notes that "ana" adds in one process is there at once in the next
    Given "ana" makes a token "script"
    And an add-on "sensor"
    And "script" turns to process 2
    And "sensor" turns to process 3
    And "script" acts as "ana"
    And "sensor" can ingest an object
    When "ana" revokes the token "script"
    And "admin" revokes the key "sensor"
    Then "script" is refused with 401 on trying to ask who they are
    And "sensor" is refused with 401 on trying to ingest an object

  Scenario: The login limit is one allowance for all processes
    Given a server started with "--login-rate 2"
    And another process joins with "--login-rate 2"
    And 1 wrong login is tried
    And "nobody" turns to process 2
    And 1 wrong login is tried
    When one more login is tried
    Then it is refused with 429

  Scenario: The job of a process that dies is taken over by another
    Given a server started with "--workers 0"
    And another process joins
    And a bundle of 8000 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    When process 2 is killed
    And another process joins
    Then the stream ends with one "done", saying success
    And two workers held the job in turn, and it ended once
    And each object has exactly one decision

  @soak
  Scenario: A process that freezes holds up no other, and adds nothing when it wakes
    Given a server started with "--workers 0"
    And another process joins
    And a bundle of 8000 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    When process 2 freezes
    And another process joins
    And "admin" waits for the ingest to complete
    And process 2 wakes, and finds that it has lost the job
    Then two workers held the job in turn, and it ended once
    And each object has exactly one decision

  @soak
  Scenario: A process that freezes with a lock in its hand is relieved of it within a lease
    Given a server of its own
    And another process joins
    And "admin" opens the investigation "Nightjar"
    When process 2 freezes while it holds the lock of the log
    Then within 8 seconds "admin" adds a note and reads it
    When process 2 wakes
    And process 2 freezes while it holds the lock of the checkpoint
    Then within 8 seconds "admin" adds a note and reads it
    When process 2 wakes
    And "admin" turns to process 2
    Then within 8 seconds "admin" adds a note and reads it

  @soak
  Scenario: An ingest does not wait for a worker that does not exist
    Given a server started with "--workers 0"
    And an indicator
    When "admin" sends it
    Then it is refused with 503, naming "--workers"
    When another process joins
    And "admin" sends it
    Then "admin" finds 1 object in the workspace
