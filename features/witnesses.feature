Feature: Witnesses
  A witness cosigns a checkpoint only if it extends the last one, so not even the holder of the signing key can
  rewrite or cut the log unnoticed. Each witness here is a real litewitness.

  @auditor
  Scenario: Witnesses cosign the log, at most once a minute, and an idle server appends nothing
    Given a server of its own
    And a key "scraper" of tenant "default" with the scope "metrics"
    And "admin" opens the investigation "Nightjar"
    And the witnesses "north.test, south.test" have admitted the log
    And the auditor notes the time
    When the server is restarted with its witnesses
    Then the witness "north.test" has cosigned all that was written
    And the witness "south.test" has cosigned all that was written
    And no witness had cosigned as of that time
    And a checkpoint, and a restart that asks each witness again, add no event
    When another process joins with the same witnesses
    And "admin" opens the investigation "Heron"
    Then a seal covers the opening within 5 seconds
    And no witness has been asked since the restart
    When the auditor downloads a pack
    Then the pack verifies with the witness "north.test", and says how many events came after

  @auditor
  Scenario: A history that is rewritten and signed again with the real key is exposed
    Given a server of its own
    And a key "scraper" of tenant "default" with the scope "metrics"
    And "admin" opens the investigation "Nightjar"
    And the auditor keeps the key and a checkpoint
    And the witnesses "north.test" have admitted the log
    And the server is restarted with its witnesses
    And the witness "north.test" has cosigned all that was written
    And a backup is taken with the server stopped
    When the key's holder changes "Nightjar" to "Nightowl" in the backup, and signs it all again
    And the backup is restored into the embedded event store, and served with workers
    Then the investigation's title is "Nightowl"
    And the witness "north.test" is shown to refuse, naming "the log was rewritten"
    When the auditor downloads a pack
    Then the pack verifies with the key alone
    But verifying it with the witness "north.test" fails, naming "the history was rewritten"

  @auditor
  Scenario: A restore from an older backup is refused
    Given a server of its own
    And a key "scraper" of tenant "default" with the scope "metrics"
    And a backup is taken with the server stopped
    And the server is started again
    And a bundle of 20 indicators
    And "admin" sends it
    And "admin" waits for the ingest to complete
    And the witnesses "north.test" have admitted the log
    And the server is restarted with its witnesses
    And the witness "north.test" has cosigned all that was written
    When the backup is restored into the embedded event store, and served with workers
    Then the witness "north.test" is shown to refuse, naming "shorter"
    When the auditor downloads a pack
    Then verifying it with the witness "north.test" fails, naming "no cosignature"

  @auditor
  Scenario: A witness that is silent delays nothing, and one that does not know the log says so
    Given a server of its own
    And a key "scraper" of tenant "default" with the scope "metrics"
    And the witnesses "silent.test, gone.test" have admitted the log
    And the witness "silent.test" never answers
    And the witness "gone.test" is stopped
    And a witness "stranger.test" that has not admitted the log
    When the server is restarted with its witnesses
    And "admin" opens the investigation "Nightjar"
    Then a seal covers the opening within 5 seconds
    And the witness "gone.test" is shown to be down, naming "cannot be reached"
    And the witness "stranger.test" is shown to refuse, naming "does not know the log's name or its key"
    When the witness "stranger.test" admits the log
    And the server is restarted with its witnesses
    Then the witness "stranger.test" has cosigned all that was written

  @auditor
  Scenario: Witnesses are for the auditors of the installation
    Given an auditor "aud" of tenant "default"
    And an analyst "ana" of tenant "default"
    And an admin "gus" of tenant "globex"
    Then "aud" can list the witnesses
    When "ana" tries to list the witnesses
    Then it is refused with 403, naming "audit.read"
    When "gus" tries to list the witnesses
    Then it is refused with 403, naming "span tenants"
