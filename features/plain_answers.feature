Feature: Answers mean what a person takes them to mean

  Background:
    Given an admin "ada"

  @auditor
  Scenario: From and until on one date is that whole day
    Then "ada" finds her own login in the history and in the activity of its day, and not of the day before

  @auditor
  Scenario: The history is exported whole
    Given a bundle of 1100 indicators
    And "ada" sends it
    Then "ada" exports the 1100 events as one table, each once, oldest or newest first

  @auditor
  Scenario: The activity names what was changed, how, and in which tenant
    When "ada" makes, demotes, deactivates and resets a user, and makes, closes and deletes the investigation "Nightjar"
    Then the activity that "ada" reads begins:
      | action                | target_name | detail               |
      | investigation.deleted | Nightjar    |                      |
      | investigation.updated | Nightjar    | status: closed       |
      | investigation.created | Nightjar    |                      |
      | admin.user_updated    | the user    | password             |
      | admin.user_updated    | the user    | active: true → false |
      | admin.user_updated    | the user    | role: admin → viewer |
      | admin.user_created    | the user    | role: admin          |

  @auditor
  Scenario: No user can pass for the server
    When "ada" asks for a user called " Custody"
    Then it is refused with 422, naming "username"
    When "ada" asks for a user called "SYSTEM"
    Then it is refused with 422, naming "username"

  Scenario: A type is found as people write it
    Then "ada" writes down a threat actor, and finds it among objects and evidence by the type "Threat actor"

  Scenario: A run with a refused step is incomplete, however well the rest was detected
    Given a senior analyst "sam" of tenant "default"
    And "sam" composes the scenario "Half" of "T1082, T1140"
    And "sam" emulates the scenario
    And the emulation completes with "T1082 success, T1140 dry_run"
    When "sam" reports the alert "A-1" of "the SIEM" for "T1082"
    Then the emulation's report reads:
      | executive_summary.complete       | false                   |
      | executive_summary.risk_rating    | unknown                 |
      | executive_summary.key_findings.0 | naming 1 of 2 steps ran |
    And the emulation's record reads:
      | complete | false |
    When "sam" composes the scenario "Whole" of "T1082"
    And "sam" emulates the scenario
    Then the emulation's record reads:
      | complete | true |
    And "sam" finds the run of "Whole" listed as complete

  Scenario: A kill key that is not ASCII works as typed and as a browser sends it
    Given a server with gates 1 and 2 open, and "REDTEAM_KILL_KEY=Schlüssel+100%"
    When "admin" gives the kill key "Schl%C3%BCssel%2B100%25"
    Then "admin" can throw the kill switch
    When "admin" gives the kill key "Schl%C3%BCssel%"
    Then "admin" is refused with 403 on trying to lift the kill switch
    When "admin" gives the kill key "Schlüssel+100%"
    Then "admin" can lift the kill switch
