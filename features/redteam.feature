Feature: Emulation measures detection
  Every step is a harmless simulation on the server's own host.

  Rule: Scenarios, runs and their reports

    Background:
      Given a senior analyst "sam" of tenant "default"
      And "sam" composes the scenario "Survey" of "T1082, T1033"

    Scenario: A scenario is composed from the catalogue, amended and archived
      Then the answer is 201
      And the emulation scenario reads:
        | scenario_id   | {scenario}        |
        | name          | Survey            |
        | description   |                   |
        | feed_id       | a UUID            |
        | technique_ids | ["T1082","T1033"] |
        | status        | active            |
        | created_at    | a time            |
      And the feed of the scenario reads:
        | source_type | built-in |
      And the catalogue has 22 techniques, and describes "T1033" so:
        | name        | System Owner/User Discovery |
        | tactic      | discovery                   |
        | description | naming user                 |
      When "sam" amends the scenario with '{"technique_ids": [" t1124 ", "T1124"], "status": " Archived"}'
      Then the emulation scenario reads:
        | name          | Survey    |
        | technique_ids | ["T1124"] |
        | status        | archived  |
      When "sam" emulates the scenario
      Then it is refused with 409, naming "archived"
      When "sam" amends the scenario with '{"status": "active"}'
      And "sam" emulates the scenario
      Then the emulation completes with "T1124 success"

    Scenario: A run needs no body, is queued, and records what each step did
      When "sam" queues an emulation of the scenario
      Then the answer is 200
      And the red team's answer reads:
        | run_id       | a UUID     |
        | scenario_id  | {scenario} |
        | status       | queued     |
        | triggered_by | manual     |
      And the emulation completes with "T1082 success, T1033 success"
      And the emulation's record reads:
        | started_at        | a time     |
        | completed_at      | a time     |
        | requested_by.name | naming sam |
      And the emulation's results read:
        | 0.result_id   | a UUID          |
        | 0.run_id      | {run}           |
        | 0.scenario_id | {scenario}      |
        | 0.tactic      | discovery       |
        | 0.findings    | naming [{       |
        | 0.evidence    | naming uname -a |
        | 0.detected_by | []              |
        | 0.error       | null            |
        | 0.executed_at | a time          |
      And the scenario and the emulation are found by their ids in capitals, padded

    Scenario: A caller waits for a run, whose label does not replace the caller
      When "sam" emulates the scenario with '{"triggered_by": "nightly"}'
      Then the red team's answer reads:
        | status            | completed  |
        | triggered_by      | nightly    |
        | requested_by.name | naming sam |
      And the emulation's report reads:
        | executive_summary.run_id             | {run}                                               |
        | executive_summary.scenario_name      | Survey                                              |
        | executive_summary.counts.success     | 2                                                   |
        | executive_summary.counts.detected    | 0                                                   |
        | executive_summary.coverage_score     | 0                                                   |
        | executive_summary.risk_rating        | high                                                |
        | executive_summary.recommendations    | naming rule for T1082                               |
        | attack_coverage.tactics              | {"discovery":{"T1033":"success","T1082":"success"}} |
        | technique_details.0.name             | System Information Discovery                        |
        | technique_details.0.description      | naming kernel                                       |
        | technique_details.0.status           | success                                             |
        | gap_summary.gap_count                | 2                                                   |
        | gap_summary.undetected_technique_ids | ["T1082","T1033"]                                   |
        | gap_summary.is_critical              | false                                               |

    Scenario: A dry run runs nothing, and never counts as coverage
      When "sam" emulates the scenario with '{"dry_run": true}'
      Then the emulation completes with "T1082 dry_run, T1033 dry_run"
      And the emulation's report reads:
        | executive_summary.coverage_score | null    |
        | executive_summary.risk_rating    | unknown |
        | technique_details.0.evidence     | []      |
        | gap_summary.gap_count            | 0       |
      And the emulation has no gap note
      And the emulation's sighting of "T1082" reads:
        | labels     | ["exercise","not-executed"] |
        | confidence | 0                           |
      When "sam" reports the alert "A-1" of "the SIEM" for "T1082"
      Then it is refused with 409, naming "did not run"

    Scenario: An alert closes a gap after the run, and counts once
      Given "sam" emulates the scenario
      When "sam" reports the alert "A-1" of "the SIEM" for " t1082 "
      Then the answer is 201
      When "sam" reports the alert "A-1" of "the SIEM" for "T1082"
      Then the emulation's report reads:
        | technique_details.0.status        | detected                                        |
        | technique_details.0.detected_by   | [{"id":"A-1","kind":"alert","name":"the SIEM"}] |
        | executive_summary.alert_confirmed | 1                                               |
        | executive_summary.coverage_score  | 50                                              |
      And the emulation's gap note reads:
        | x_redteam_gap.undetected_technique_ids | ["T1033"] |
      When "sam" reports the alert "A-2" of "the SIEM" for "T1033"
      Then the emulation has no gap note
      And the note in the emulation's bundle reads:
        | abstract | 0 undetected techniques |
      And the workspace's copy of that note follows

    @corpus
    Scenario: A run is exported as STIX, which is standard on request
      When "sam" emulates the scenario
      Then the emulation's course of action reads:
        | type                                         | course-of-action    |
        | spec_version                                 | 2.1                 |
        | name                                         | CART Run: Survey    |
        | description                                  | naming 2 techniques |
        | modified                                     | a time              |
        | x_redteam_metadata.run_id                    | {run}               |
        | x_redteam_metadata.scenario_id               | {scenario}          |
        | x_redteam_metadata.status                    | completed           |
        | x_redteam_metadata.triggered_by              | manual              |
        | x_redteam_metadata.technique_results.success | 2                   |
      And the emulation's sighting of "T1082" reads:
        | sighting_of_ref             | attack-pattern--T1082 |
        | count                       | 1                     |
        | x_redteam_metadata.status   | success               |
        | x_redteam_metadata.findings | naming [{             |
      And the emulation's strict sighting of "T1082" reads:
        | sighting_of_ref | attack-pattern--354a7f88-63fb-41b5-a801-ce3b377b36f1 |
      And the emulation's gap note reads:
        | abstract                  | 2 undetected techniques                    |
        | content                   | naming - T1033                             |
        | authors                   | ["redteam-cart"]                           |
        | labels                    | ["redteam-gap","intelligence-requirement"] |
        | x_redteam_gap.scenario_id | {scenario}                                 |
        | x_redteam_gap.is_critical | false                                      |
      And the emulation's bundle is one exercise, which the workspace holds
      And every strict red team export passes the OASIS schemas

    Scenario: Every role reads, senior staff and the red team's key act, and no one else is let in
      Given "sam" emulates the scenario
      And the built-in keys are "intake" and "key"
      And a viewer "vic" of tenant "default"
      And an analyst "ana" of tenant "default"
      And an admin "eve" of tenant "globex"
      And a key "foreign" with the scope "redteam"
      And "wrong" holds the key "not-the-key"
      Then the red team routes answer so:
        | request                        | body                                                           | nobody, wrong, intake, eve, foreign | vic, ana | sam, key |
        | GET /health                    |                                                                | 403                                 | 200      | 200      |
        | GET /scenarios                 |                                                                | 403                                 | 200      | 200      |
        | GET /scenarios/{scenario}      |                                                                | 403                                 | 200      | 200      |
        | GET /runs                      |                                                                | 403                                 | 200      | 200      |
        | GET /runs/{run}                |                                                                | 403                                 | 200      | 200      |
        | GET /runs/{run}/results        |                                                                | 403                                 | 200      | 200      |
        | GET /runs/{run}/report         |                                                                | 403                                 | 200      | 200      |
        | GET /runs/{run}/bundle         |                                                                | 403                                 | 200      | 200      |
        | GET /intel/techniques          |                                                                | 403                                 | 200      | 200      |
        | GET /intel/feeds               |                                                                | 403                                 | 200      | 200      |
        | GET /stix/results              |                                                                | 403                                 | 200      | 200      |
        | GET /stix/results/{run}        |                                                                | 403                                 | 200      | 200      |
        | GET /stix/sightings            |                                                                | 403                                 | 200      | 200      |
        | GET /stix/gaps                 |                                                                | 403                                 | 200      | 200      |
        | GET /gaps                      |                                                                | 403                                 | 200      | 200      |
        | GET /navigator                 |                                                                | 403                                 | 200      | 200      |
        | POST /scenarios                | {"name": "Clock", "technique_ids": ["T1124"]}                  | 403                                 | 403      | 201      |
        | PATCH /scenarios/{scenario}    | {"name": "Renamed"}                                            | 403                                 | 403      | 200      |
        | POST /scenarios/{scenario}/run | {"dry_run": true}                                              | 403                                 | 403      | 200      |
        | POST /runs/{run}/alerts        | {"technique_id": "T1082", "source": "SIEM", "alert_id": "A-1"} | 403                                 | 403      | 201      |
        | POST /runs/{run}/cancel        |                                                                | 403                                 | 403      | 409      |
        | POST /intel/ingest             |                                                                | 403                                 | 403      | 200      |
        | POST /intel/probe-request      | {"technique_id": "T1124"}                                      | 403                                 | 403      | 200      |
      And "key" can check the red team's health
      And the red team's answer reads:
        | status  | ok              |
        | service | custody-redteam |

    Scenario: A refusal names its cause, and queues nothing
      Given "sam" emulates the scenario
      And an analyst "eve" of tenant "globex"
      And "eve" opens the investigation "Another tenant's"
      Then the red team refuses these of "sam":
        | request                        | body                                                                             | status | naming           |
        | GET /scenarios/{unknown}       |                                                                                  | 404    | scenario         |
        | GET /scenarios/not-an-id       |                                                                                  | 404    |                  |
        | PATCH /scenarios/{unknown}     | {"name": "Renamed"}                                                              | 404    | scenario         |
        | POST /scenarios/{unknown}/run  |                                                                                  | 404    | scenario         |
        | GET /runs/{unknown}            |                                                                                  | 404    | run              |
        | GET /runs/not-an-id            |                                                                                  | 404    |                  |
        | GET /runs/{unknown}/results    |                                                                                  | 404    | run              |
        | GET /runs/{unknown}/report     |                                                                                  | 404    | run              |
        | GET /runs/{unknown}/bundle     |                                                                                  | 404    | run              |
        | GET /stix/results/{unknown}    |                                                                                  | 404    | run              |
        | POST /runs/{unknown}/cancel    |                                                                                  | 404    | run              |
        | POST /runs/{unknown}/alerts    | {"technique_id": "T1082", "source": "S", "alert_id": "1"}                        | 404    | run              |
        | GET /nothing-here              |                                                                                  | 404    |                  |
        | POST /scenarios/{scenario}/run | {"investigation_id": "{investigation}"}                                          | 404    | investigation    |
        | POST /intel/probe-request      | {"technique_id": "T1082", "investigation_id": "{unknown}"}                       | 404    | investigation    |
        | POST /scenarios                | {"technique_ids": ["T1082"]}                                                     | 422    | name             |
        | POST /scenarios                | {"name": "Empty", "technique_ids": []}                                           | 422    | technique_ids    |
        | POST /scenarios                | {"name": "Unsupported", "technique_ids": ["T1486"]}                              | 422    | T1486            |
        | PATCH /scenarios/{scenario}    | {"status": "paused"}                                                             | 422    | status           |
        | POST /scenarios/{scenario}/run | {"async": "perhaps"}                                                             | 422    | async            |
        | POST /scenarios/{scenario}/run | {"investigation_id": "Nightjar"}                                                 | 422    | investigation_id |
        | POST /intel/probe-request      | {"priority": "high"}                                                             | 422    | technique_id     |
        | POST /intel/probe-request      | {"technique_id": "uname"}                                                        | 422    | technique_id     |
        | POST /intel/probe-request      | {"technique_id": "T1082", "priority": "low"}                                     | 422    | priority         |
        | POST /intel/probe-request      | {"technique_id": "T1082", "suggested_params": []}                                | 422    | suggested_params |
        | POST /intel/probe-request      | {"technique_id": "T1105", "suggested_params": {"bytes": "many"}}                 | 422    | bytes            |
        | POST /runs/{run}/alerts        | {"technique_id": "T1124", "source": "S", "alert_id": "1"}                        | 422    | T1124            |
        | POST /runs/{run}/alerts        | {"technique_id": "T1082", "alert_id": "1"}                                       | 422    | source           |
        | POST /runs/{run}/alerts        | {"technique_id": "T1082", "source": "S", "alert_id": "1", "detected_at": "noon"} | 422    | detected_at      |
        | GET /runs?limit=0              |                                                                                  | 422    | limit            |
        | GET /scenarios?offset=-1       |                                                                                  | 422    | offset           |
      And the scenario has 1 emulation, and the newest is the emulation
      And these red team lists are empty: /runs?scenario_id={unknown}

  Rule: A probe is a run of one technique

    Scenario Outline: Any well-formed technique is queued
      When "admin" asks for a probe of "<asked>"
      Then the red team's answer reads:
        | queued       | true     |
        | task_id      | a UUID   |
        | technique_id | <echoed> |
      And the emulation completes with "<result>"
      And the emulation's results read:
        | 0.error | <error> |

      Examples:
        | asked     | echoed    | result            | error            |
        | t1046     | T1046     | T1046 success     | null             |
        | T1087     | T1087     | T1087.001 success | null             |
        | T1518.001 | T1518.001 | T1518 success     | null             |
        | T1105     | T1105     | T1105 dry_run     | naming gate      |
        | T9999     | T9999     | T9999 error       | naming catalogue |

    Scenario: A parameter that the technique does not declare is recorded and ignored
      When "admin" asks for a probe of "T1124" with '{"priority": " Critical", "rationale": "Seen in March", "suggested_params": {"command": "echo other"}}'
      Then the emulation completes with "T1124 success"
      And the emulation's record reads:
        | probe.priority         | critical                 |
        | probe.rationale        | Seen in March            |
        | probe.suggested_params | {"command":"echo other"} |
      And the emulation's results read:
        | 0.evidence | naming date -u" |

    Scenario: Queued runs wait for a worker, the most urgent first, and a cancelled one never starts
      Given a server started with "--workers 0"
      And "admin" asks for a probe of "T1124" with '{"priority": "medium"}'
      And "admin" asks for a probe of "T1033"
      And "admin" asks for a probe of "T1082" with '{"priority": "critical"}'
      And "admin" asks for a probe of "T1083" with '{"priority": "critical"}'
      When "admin" calls the emulation off
      Then the answer's status is "cancelled"
      When "admin" calls the emulation off
      Then it is refused with 409, naming "cancelled"
      When the server is restarted with "--workers 1"
      Then the emulations complete, having started in the order "T1082, T1033, T1124"
      And these red team lists are empty: /runs/{run}/results
      And the emulation's report reads:
        | executive_summary.status       | cancelled            |
        | executive_summary.key_findings | naming Never reached |
