Feature: From intelligence to a proven detection

  Scenario: A campaign becomes a scenario, its gaps a rule, and a probe proves the rule
    Given a server of its own
    And a senior analyst "sam" of tenant "default"
    And "sam" opens the investigation "Nightjar"
    And "sam" learns that the campaign "Operation Nightjar" uses "T1082, T1033"

    When "sam" pulls intelligence, which makes 1 feed
    Then the emulation scenario "Operation Nightjar" is offered

    When "sam" emulates the scenario with '{"investigation_id": "{investigation}"}'
    Then the emulation completes with "T1033 success, T1082 success"
    And the emulation's gap note reads:
      | x_redteam_gap.undetected_technique_ids | ["T1033","T1082"] |
      | x_platform_investigation_id            | {investigation}   |
    And the techniques stand as "T1033 open, T1082 open"
    And the investigation's graph comes to show 2 sightings from the red team
    And gap detection warns that emulation left "T1033, T1082" undetected

    When "sam" writes the Sigma rule "Kernel survey":
      """
      title: Kernel survey
      tags: [attack.discovery, attack.t1082]
      logsource: {category: process_creation, product: linux}
      detection:
        uname:
          Image|endswith: /uname
        condition: uname
      """
    And "sam" promotes the rule
    And "sam" asks for a probe of "T1082" with '{"source_run_id": "{run}", "investigation_id": "{investigation}"}'
    Then the emulation completes with "T1082 detected"
    And the emulation's report reads:
      | executive_summary.coverage_score  | 100                                  |
      | executive_summary.alert_confirmed | 0                                    |
      | executive_summary.key_findings    | naming the rule but not the pipeline |
    And the standing of "T1082" reads:
      | name               | System Information Discovery |
      | tactic             | discovery                    |
      | state              | closed                       |
      | status             | detected                     |
      | run_id             | {run}                        |
      | result_id          | a UUID                       |
      | detected_by.0.kind | rule                         |
      | detected_by.0.name | Kernel survey                |
      | decided_at         | a time                       |
    And the Navigator layer shows "T1033 open, T1082 closed by a rule"
    And the investigation's graph comes to show 3 sightings from the red team
    And gap detection warns that emulation left "T1033" undetected

  Scenario: A detection that stops working is a regression, and only a step that ran decides
    Given a server of its own
    And these red team lists are empty: /runs, /gaps, /stix/results, /stix/sightings, /stix/gaps
    And "admin" composes the scenario "Survey" of "T1082, T1033"
    And "admin" emulates the scenario
    When "admin" reports the alert "A-1" of "the SIEM" for "T1082"
    Then the Navigator layer shows "T1033 open, T1082 closed by an alert"
    When "admin" emulates the scenario with '{"dry_run": true}'
    Then the techniques stand as "T1033 open, T1082 closed"
    When "admin" emulates the scenario
    Then the techniques stand as "T1033 open, T1082 regressed"
    And the Navigator layer shows "T1033 open, T1082 regressed"
    And the scenario has 3 emulations, and the newest is the emulation
    And limit and offset cut these red team lists: /scenarios, /runs, /runs/{run}/results, /gaps, /intel/techniques, /stix/results, /stix/sightings, /stix/gaps
    When the read models are rebuilt
    Then the techniques stand as "T1033 open, T1082 regressed"
    When "admin" reports the alert "A-2" of "the SIEM" for "T1082"
    Then the techniques stand as "T1033 open, T1082 closed"
