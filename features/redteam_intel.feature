Feature: Intelligence becomes scenarios

  Scenario: A source makes one feed, of what the catalogue can stand in for, until it changes
    Given a server of its own
    And the emulation scenarios are "Host discovery, Network and account discovery, Collect and exfiltrate decoys"
    And an analyst "eve" of tenant "globex"
    And "eve" learns that the campaign "Another tenant's" uses "T1082"
    And "admin" learns that the tool "No source" uses "T1082"
    And "admin" learns that the campaign "Out of reach" uses "T1486"
    And "admin" learns that the intrusion-set "Toy Bear" uses "T1041, T1518.001, T1486, T1059"
    When "admin" pulls intelligence, which makes 2 feeds
    Then the emulation scenarios are "Toy Bear, Host discovery, Network and account discovery, Collect and exfiltrate decoys"
    And the emulation scenario "Toy Bear" is offered
    And the emulation scenario reads:
      | technique_ids             | ["T1059.004","T1518","T1041"] |
      | unsupported_technique_ids | ["T1486"]                     |
      | status                    | active                        |
    And the feed of the scenario reads:
      | name          | Toy Bear                              |
      | source_type   | intrusion-set                         |
      | source_id     | {source}                              |
      | technique_ids | ["T1041","T1059","T1486","T1518.001"] |
      | scenario_id   | {scenario}                            |
      | ingested_at   | a time                                |
    And the feed "Out of reach" reads:
      | source_type | campaign |
      | scenario_id | null     |
    And limit and offset cut these red team lists: /intel/feeds
    And these red team lists are empty: /runs
    And "admin" pulls intelligence, which makes 0 feeds
    When "admin" learns that the campaign "Out of reach" uses "T1124"
    And "admin" pulls intelligence, which makes 1 feed
    Then the emulation scenario "Out of reach" is offered
    And the emulation scenario reads:
      | technique_ids | ["T1124"] |

  Scenario: A schedule pulls intelligence, and runs what is new if the operator asks
    Given a server started with "--intel-interval 1s --intel-auto-run"
    When "admin" learns that the campaign "Operation Nightjar" uses "T1124"
    Then the emulation scenario "Operation Nightjar" is offered
    And the scenario is emulated unasked
    And the emulation completes with "T1124 success"
    And the emulation's record reads:
      | triggered_by      | intel_event |
      | requested_by.kind | system      |

  Scenario: A completed analysis that showed a technique is a feed
    Given an empty folder "capa"
    And the folder "capa" holds the rule file "survey.yml":
      """
      rule:
        meta:
          name: read the environment of the host
          namespace: demo/survey
          scopes: {static: file, dynamic: file}
          att&ck: ["Discovery::System Information Discovery [T1082]"]
        features:
          - or:
            - import: kernel32.GetEnvironmentStringsW
      """
    And a sample server started with "--capa-rules {capa}"
    And a sample "notes.txt" that says "nothing of note"
    And "admin" has "notes.txt, t64.exe" analysed
    When "admin" pulls intelligence, which makes 1 feed
    Then the emulation scenario "t64.exe" is offered
    And the feed of the scenario reads:
      | source_type   | analysis  |
      | source_id     | a UUID    |
      | technique_ids | ["T1082"] |
