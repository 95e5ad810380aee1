Feature: Jobs
  Long work is a job, which outlives its client and the server. Ingest is one kind.

  Scenario: A job is followed to its end
    Given an analyst "ana"
    And a bundle of 2000 indicators
    And "ana" sends it without waiting
    When "ana" follows the job
    Then the stream asks not to be buffered
    And the stream ends with one "done", saying success
    And its progress rose in steps, and never fell
    And "ana" sees the job success

  Scenario: A late follower hears everything, and one who reconnects hears the rest
    Given an analyst "ana"
    And a bundle of 2000 indicators
    And "ana" sends it
    When "ana" follows the job
    Then the stream ends with one "done", saying success
    And its progress rose in steps, and never fell
    And "ana" hears only the rest on reconnecting after the first message
    When "ana" reconnects after "done"
    Then the answer is 204

  Scenario: A follower who leaves does not cancel the job
    Given an analyst "ana"
    And a bundle of 2000 indicators
    And "ana" sends it without waiting
    And "ana" follows the job
    When the follower leaves
    And "ana" waits for the ingest to complete
    Then "ana" sees the job success

  Scenario: A job is for its owner and admins
    Given an analyst "ana"
    And a senior analyst "sam"
    And an admin "ada"
    When "ana" sends an indicator
    Then "ana" lists 1 job
    And "ada" sees the job success
    But "sam" lists 0 jobs
    And "sam" is refused with 403 on trying to read the job
    And "sam" is refused with 403 on trying to read the job's stream
    And "sam" is refused with 403 on trying to cancel the job

  Scenario: A finished job cannot be cancelled
    Given an analyst "ana"
    When "ana" sends an indicator
    Then "ana" is refused with 409 on trying to cancel the job

  Scenario: Without workers a job waits, and runs once there are some
    Given a server started with "--workers 0"
    And a bundle of 3 indicators
    When "admin" sends it without waiting
    And "admin" reads the receipt
    Then the answer's status is "running"
    And the answer's received is "0"
    And "admin" sees the job pending
    When the server is restarted with "--workers 1"
    And "admin" waits for the ingest to complete
    Then "admin" finds 3 objects in the workspace

  Scenario: A waiting job is cancelled, and stays so until its body is sent again
    Given a server started with "--workers 0"
    And a bundle of 3 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    When "admin" tries to cancel the job
    Then the stream ends with one "done", saying cancelled
    When the server is restarted with "--workers 1"
    Then "admin" sees the job cancelled
    And "admin" finds 0 objects in the workspace
    When "admin" sends it again
    Then the receipt is the first one, taken up again
    And the receipt counts 0 filed, 3 unfiled and 0 rejected

  Scenario: A running job is cancelled, and a resend decides only what was left
    Given a server of its own
    And a bundle of 30000 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    When "admin" tries to cancel the job
    Then the stream ends with one "done", saying cancelled
    When "admin" sends it again
    Then the receipt counts 0 filed, 30000 unfiled and 0 rejected
    And each object has exactly one decision
