Feature: Erasing logs
  An erasure is an event that names the hashes. After it the bytes are gone, and their absence is no fault.

  @auditor
  Scenario: An erased batch is gone from the store and from backups, and its bytes do not come back
    Given a server of its own
    And "admin" has sent the log "mistake"
    And "admin" has sent the log "other"
    When "admin" erases the log "mistake"
    Then the store holds the log "other", and not "mistake"
    And "admin" reads that the log "mistake" is erased
    When "admin" erases the log "mistake"
    Then it is refused with 409, naming "already erased"
    When "admin" has sent the log "mistake"
    Then the store holds the log "other", and not "mistake"
    When a backup is taken with the server stopped
    And the backup is restored into the embedded event store, and served with workers
    Then the store holds the log "other", and not "mistake"
    And "admin" reads that the log "mistake" is erased
    When the auditor keeps the key and a checkpoint
    And the auditor downloads a pack with the samples
    Then the pack verifies against what the auditor kept, with no server and no other program
    When the log "other" is deleted from the store by hand
    Then a backup stops, naming "not in the store", and leaves no file

  Scenario: Bytes that another tenant also sent stay until it erases them too
    Given a server of its own
    And an admin "otto" of tenant "globex"
    And an analyst "ana" of tenant "default"
    And "admin" has sent the log "shared"
    When "otto" erases the log "shared"
    Then it is refused with 404
    When "ana" erases the log "shared"
    Then it is refused with 403
    When "admin" erases the log "shared"
    And "otto" has sent the log "shared"
    And "otto" has sent the log "both"
    And "admin" has sent the log "both"
    And "admin" erases the log "both"
    And "otto" erases the log "shared"
    Then the store holds the log "both", and not "shared"

  Scenario: An erasure that no worker has begun is finished after a kill
    Given a server of its own
    And "admin" has sent the log "mistake"
    And "admin" has sent the log "other"
    And the server is restarted with "--workers 0"
    When "admin" erases the log "mistake", and the server is killed before it answers
    And the server is restarted with "--workers 1"
    Then the store soon holds the log "other", and not "mistake"

  Scenario Outline: Logs are erased by age: <retention>
    Given a server started with "--log-retention <retention>"
    When "admin" has sent the log "old"
    Then the store soon holds no log
    And "admin" reads that the log "old" is erased
    And a sweep by "admin" does not claim to be complete

    Examples:
      | retention |
      | 0         |
      | 1s        |
