Feature: Backup and restore
  One file holds the log, the blobs and the secrets. What is restored from it is the same log, with the kill switch thrown.

  @auditor
  Scenario Outline: A backup <taken> restores whole, into <store>
    Given a server with gates 1 and 2 open
    And an analyst "ana"
    And "ana" makes a token "script"
    And an add-on "sensor"
    And a feeder "lab"
    And "ana" opens the investigation "Nightjar"
    And "sensor" sends an indicator into the investigation
    And the server is restarted with "--redteam-phase2 REDTEAM_PHASE2_UNLOCK=yes --workers 0"
    And "lab" uploads "waiting.txt"
    And "red team" authorises an engagement for 30 minutes
    And the engagement run "queued" of "T1140" is started
    And the auditor keeps the key and a checkpoint
    When a backup is <taken>
    And the backup is restored into <store>, and served with workers
    Then all that was acknowledged before the backup is there, event for event
    And it reads back as sent
    And the restore is on record
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    And the engagement run "queued" ends as killed, without having started
    And the analysis of "waiting.txt" is failed
    And "ana" logs in
    And "script" acts as "ana"
    And "sensor" can ingest an object
    When the auditor downloads a pack with the samples
    Then the pack verifies against what the auditor kept, with no server and no other program

    Examples:
      | taken                         | store                    |
      | taken under write load        | a separate event store   |
      | taken with the server stopped | the embedded event store |

  @auditor
  Scenario: A restore that cannot be right writes nothing
    Given a server of its own
    And "admin" opens the investigation "Nightjar"
    And the auditor downloads a pack
    And a backup is taken with the server stopped
    Then restoring the pack stops, naming "is an audit pack", and writes nothing
    And restoring the backup with a changed byte stops, naming "events were changed", and writes nothing
    And restoring the backup over the installation's folder stops, naming "is not empty"
    And restoring the backup over the installation's database stops, naming "is not empty"
    When the server is started again
    Then the investigation's title is "Nightjar"
