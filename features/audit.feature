Feature: An auditor's questions
  Each takes one call. With audit.read, a read can also be answered as it was at an earlier moment.

  @auditor
  Scenario: Who authorised this run, and was any step run after the kill?
    Given a server with gates 1 and 2 open
    And a senior analyst "sam" of tenant "default"
    And an auditor "aud" of tenant "default"
    And "red team" authorises an engagement for 30 minutes
    And the engagement run "another" of "T1070.004" is carried out
    And "sam" authorises an engagement for 30 minutes
    And an engagement's "uname" hangs until it is let go
    And the engagement run of "T1140, T1082, T1070.004" is started
    And the engagement is held up in "uname"
    And the auditor notes the time
    When "admin" tries to throw the kill switch
    Then the engagement run ends as killed, with "T1140 ran, T1082 error"
    And "aud" learns in one call what became of the latest run:
      | action          | actor | technique |
      | authorized      | sam   |           |
      | step_authorized |       | T1140     |
      | killed          | admin |           |
    When "aud" asks for the engagement status as of that time
    Then the answer's token_active is "true"
    And the answer's kill_switch_active is "false"

  @auditor
  Scenario: Were gates 1 and 2 open then?
    Given a server with gates 1 and 2 open
    And the auditor notes the time
    When the server is restarted with gate 2 shut
    And "admin" asks for the engagement status as of that time
    Then the answer's phase2_config_enabled is "true"
    And the answer's phase2_unlock_env_set is "true"
    When the auditor notes the time
    And the server is restarted
    And "admin" asks for the engagement status as of that time
    Then the answer's phase2_unlock_env_set is "false"
    And the history holds 2 settings of the gates
    When "admin" asks for the engagement status as of "1"
    Then the answer's gates_assumed is "true"

  @auditor
  Scenario: Why was this object left unfiled?
    Given an auditor "aud"
    And an add-on "sensor"
    And an indicator stamped with an investigation that never was, origin "sensor"
    When "sensor" sends it
    Then "aud" learns in one call that it was left unfiled for "unknown_investigation"

  @auditor
  Scenario: What did this investigation look like on that day?
    Given an admin "ada"
    And an auditor "aud"
    And "ada" opens the investigation "Nightjar"
    And "ada" sends an indicator into the investigation
    And the auditor notes what "aud" reads of the investigation, and the time
    When "ada" can rename the investigation
    And "ada" sends an indicator into the investigation
    And "ada" can delete the investigation
    Then "aud" is refused with 404 on trying to read the investigation
    But "aud" reads all of that again as of that time, and as of its sequence
    # The indicator says that it is from 2024, but what counts is when it arrived.
    When "aud" asks for the objects as of "2025-01-01"
    Then the list is empty, not null

  @auditor
  Scenario: The past is for those who may audit today, within their tenant
    Given an analyst "ana"
    And an auditor "aud"
    And an auditor "gus" of tenant "globex"
    And a feeder "lab"
    And "ana" opens the investigation "Nightjar"
    And the auditor notes the time
    When "ana" asks for the investigation as of that time
    Then it is refused with 403, naming "audit.read"
    When "lab" asks for the analyses as of that time
    Then it is refused with 403, naming "audit.read"
    When "gus" asks for the investigation as of that time
    Then it is refused with 404
    When "gus" asks for the investigations as of that time
    Then the list is empty, not null
    When "admin" makes "ana" an auditor
    And "admin" makes "aud" a viewer
    And "ana" asks for the investigation as of that time
    Then the answer's title is "Nightjar"
    When "aud" asks for the investigation as of that time
    Then it is refused with 403, naming "audit.read"

  @auditor
  Scenario Outline: A moment that is none, or a route that has no past, is refused
    When "admin" asks for the <thing> as of "<moment>"
    Then it is refused with 422, naming "<cause>"

    Examples:
      | thing          | moment       | cause                |
      | investigations | teatime      | as_of must be        |
      | investigations | -1           | as_of must be        |
      | investigations |              | as_of must be        |
      | investigations | 2026-02-30   | as_of must be        |
      | investigations | 999999999999 | the history ends     |
      | caller         | 1            | only for the present |
      | live history   | 1            | only for the present |
      | checkpoint     | 1            | only for the present |
      | audit pack     | 1            | only for the present |
      | catalogue      | 1            | only for the present |

  @auditor
  Scenario: Nothing is written into the past
    Given an admin "ada"
    When "ada" tries to open an investigation in the past
    Then it is refused with 422, naming "only for the present"
    And "ada" lists the investigations ""
