Feature: The kill switch holds
  It stops every run in every process, whatever else is going on, and nothing that it stopped comes back.

  @auditor
  Scenario: Nothing slips past a kill
    Given a server with gates 1 and 2 open, and "--workers 1"
    And a second process with gates 1 and 2 open, and "--workers 1"
    When the kill switch is raced 200 times against engagement runs of "T1140, T1071.001, T1070.004, T1041, T1105" in both processes
    Then the kills met both queued and running runs, and counted each once
    And no step was authorised after a kill, but under a new token for a new run
    And no run or step started between a kill and its lifting

  @auditor
  Scenario: Running work stops within a second, in another process
    Given a server with gates 1 and 2 open, and "--workers 0"
    And a second process with gates 1 and 2 open, and "--workers 1"
    And an engagement's "uname" hangs until it is let go
    Then a kill in the first process ends "uname" in the second within a second, as an error

  @auditor
  Scenario: A queued run never starts, even once the switch is lifted and a worker is free
    Given a server with gates 1 and 2 open, and "--workers 1"
    And an engagement's "uname" hangs until it is let go
    And the engagement run "running" of "T1082, T1033" is started
    And the engagement is held up in "uname"
    And the engagement run "queued" of "T1082" is started
    And "red team" can queue an engagement probe
    When "red team" tries to throw the kill switch
    Then the kill stopped 1 running, purged 2 queued and closed 0 drills
    When "red team" tries to lift the kill switch
    And the engagement run "later" of "T1033" is carried out
    Then the engagement run "later" ends as completed, with "T1033 ran"
    But the engagement run "running" ends as killed, with "T1082 error"
    And the engagement run "queued" ends as killed, without having started
    And the engagement's "uname" was started once

  @auditor
  Scenario: It survives the death of the server
    Given a server with gates 1 and 2 open, and "--workers 0"
    And "red team" authorises an engagement for 30 minutes
    And the engagement run "queued" of "T1140" is started
    When "red team" tries to throw the kill switch
    And the server is killed
    And the server is started again
    And a second process with gates 1 and 2 open, and "--workers 1"
    Then the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    And "red team" is refused with 409 on trying to start an engagement run
    When "red team" tries to lift the kill switch
    And the engagement run "later" of "T1140" is carried out
    Then the engagement run "later" ends as completed, with "T1140 dry_run"
    And the engagement run "queued" ends as killed, without having started

  @auditor
  Scenario: It answers in the middle of a large ingest
    Given a server with gates 1 and 2 open
    And a bundle of 50000 indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    Then the kill switch answers "red team" within a second
    And the ingest was still running after the kill

  @auditor
  Scenario: It works while the read models are stuck
    Given a server with gates 1 and 2 open
    And "service" holds a key of tenant "default" for engagements
    And "retired" holds a key of tenant "default" for engagements
    And "admin" revokes the key "retired"
    And "admin" makes a token "script"
    And an engagement's "uname" hangs until it is let go
    And the engagement run of "T1082, T1033" is started
    And the engagement is held up in "uname"
    When the read models are stuck, as the kill switch may find them
    And "red team" tries to throw the kill switch
    Then the kill stopped 1 running, purged 0 queued and closed 0 drills
    And the engagement's "uname" is cut short
    And the kill switch answers "red team, service, script, admin" within a second
    But "retired" is refused with 403 on trying to throw the kill switch
    When the read models catch up with the kill
    Then the engagement run ends as killed, with "T1082 error"
