Feature: A detection rule goes from draft to active, and every change is on record

  Rule: The life cycle

    Background:
      Given an analyst "ana"
      And a senior analyst "sam"

    Scenario: A new rule is a draft
      When "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      Then the answer is 201
      And the answer has id, name, description, body, engine, severity, tags, techniques, status, version, active_version, diagnostics, owner_id, created_at, updated_at
      And the rule reads '{"name": "Beacons", "engine": "yaml", "status": "draft", "version": 1, "severity": "medium", "tags": [], "techniques": [], "diagnostics": []}'
      And the rule belongs to "ana"

    Scenario: Each edit is a version, and only a promotion changes the active one
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      When "ana" edits the rule with '{"severity": "high", "description": "Seen in March"}'
      Then the rule reads '{"name": "Beacons", "severity": "high", "description": "Seen in March", "status": "draft", "version": 2}'
      When "sam" promotes the rule
      Then the answer's status is "active"
      And the rule reads '{"status": "active", "version": 2, "active_version": 2}'
      When "sam" promotes the rule
      Then it is refused with 409
      When "sam" edits the rule to look for "other.example"
      Then the rule reads '{"status": "active", "version": 3, "active_version": 2}'
      When "sam" promotes the rule
      Then the rule reads '{"status": "active", "version": 3, "active_version": 3}'
      And the rule belongs to "ana"
      And the rule's audit trail is:
        | action   | by  | version | changes               |
        | created  | ana | 1       |                       |
        | updated  | ana | 2       | description, severity |
        | promoted | sam | 2       |                       |
        | updated  | sam | 3       | body                  |
        | promoted | sam | 3       |                       |

    Scenario: An edit cannot promote
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      When "ana" edits the rule with '{"name": "Live", "status": "active", "active_version": 1}'
      Then the rule reads '{"name": "Live", "status": "draft"}'

    Scenario: Diagnostics follow the newest body and engine
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      When "ana" edits the rule with '{"engine": "hy"}'
      Then the rule has a diagnostic
      When "ana" edits the rule with '{"body": "(defn match [inv] True)"}'
      Then the rule reads '{"engine": "hy", "version": 3, "diagnostics": []}'

    Scenario: A deleted rule is gone, but not from the history
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      And "ana" edits the rule with '{"name": "Old beacons"}'
      And "sam" promotes the rule
      When "ana" tries to delete the rule
      Then the answer is 204
      And "ana" is refused with 404 on trying to read the rule
      And "ana" is refused with 404 on trying to delete the rule
      And "ana" lists the rules ""
      And the rule's history is "rule.created.v1, rule.updated.v1, rule.promoted.v1, rule.deleted.v1"

    Scenario: The list is newest first, and can be filtered and paged
      Given an admin "eve" of tenant "globex"
      And "ana" writes the yaml rule "One" that looks for "beacon.example"
      And "ana" writes the hy rule "Two" that looks for "beacon.example"
      And "sam" promotes the rule
      And "sam" writes the prolog rule "Three" that looks for "beacon.example"
      Then "ana" lists the rules "Three, Two, One"
      And "ana" lists the rules "Three, One" with "status=draft"
      And "ana" lists the rules "Two" with "status=+ACTIVE+"
      And "ana" lists the rules "Three" with "engine=Prolog"
      And "ana" lists the rules "" with "engine=hy&status=draft"
      And "ana" lists the rules "One" with "page_size=2&page=2"
      When "ana" asks for the rules with "engine=lisp"
      Then it is refused with 422, naming "engine"
      When "ana" asks for the rules with "status=retired"
      Then it is refused with 422, naming "status"
      When "eve" asks for the rules with ""
      Then the list is empty, not null

    Scenario: Techniques come from the tags, and from those of a Sigma body
      When "ana" writes a rule with '{"tags": ["T1059", " attack.t1566.001 ", "t1059", "attack.execution", "apt"]}'
      Then the rule names the techniques "T1059, T1566.001"
      When "ana" writes the Sigma rule "Shell":
        """
        title: Shell
        tags: [attack.execution, attack.t1059.004]
        logsource: {category: process_creation}
        detection:
          shell: {Image|endswith: /sh}
          condition: shell
        """
      And "ana" edits the rule with '{"tags": ["T1105"]}'
      Then the rule names the techniques "T1059.004, T1105"

    Scenario: A filed technique is a gap until an active rule names it
      Given a senior analyst "eve" of tenant "globex"
      And "eve" writes a rule with '{"tags": ["T1105"]}'
      And "eve" promotes the rule
      And "ana" opens the investigation "Nightjar"
      And "ana" adds to the evidence the technique "T1105"
      When "ana" writes a rule with '{"tags": ["attack.t1105"]}'
      Then gap detection finds the technique without a rule
      When "sam" promotes the rule
      Then gap detection finds no technique without a rule
      When "ana" edits the rule with '{"tags": []}'
      Then gap detection finds no technique without a rule
      When "sam" promotes the rule
      Then gap detection finds the technique without a rule
      When "ana" edits the rule with '{"tags": ["T1105"]}'
      And "sam" promotes the rule
      And "ana" can delete the rule
      Then gap detection finds the technique without a rule

  Rule: Input

    Background:
      Given an analyst "ana"

    Scenario: Letter case and padding do not matter
      When "ana" writes a rule with '{"engine": " YAML ", "severity": "Critical"}'
      Then the rule reads '{"engine": "yaml", "severity": "critical"}'
      And "ana" can read the rule by its id in capitals, padded

    Scenario Outline: A <engine> rule written on Windows works as the clean one does
      When "ana" writes a <engine> rule for "beacon.example" with a BOM, CRLF and blank lines, in a file saved <how>
      Then the rule reads '{"diagnostics": []}'
      When "ana" tests the rule on an indicator of "beacon.example"
      Then the test finds "every indicator"

      Examples:
        | engine | how                 |
        | yaml   | as UTF-16           |
        | hy     | as UTF-8 with a BOM |
        | prolog | with CRLF           |

    Scenario: A bad request names its field, and changes nothing
      When "ana" writes a rule with '{"name": " "}'
      Then it is refused with 422, naming "name"
      When "ana" writes a rule with '{"engine": "lisp"}'
      Then it is refused with 422, naming "engine"
      When "ana" writes a rule with '{"severity": "dire"}'
      Then it is refused with 422, naming "severity"
      When "ana" writes a rule with '{"tags": "T1059"}'
      Then it is refused with 422, naming "tags"
      When "ana" writes a rule with '{"body": "a\u0000b"}'
      Then it is refused with 422, naming "body"
      And "ana" lists the rules ""
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      When "ana" edits the rule with '{"name": "Renamed", "severity": "dire"}'
      Then it is refused with 422, naming "severity"
      When "ana" tests the rule with '{}'
      Then it is refused with 422, naming "fixture"
      When "ana" tests the rule with '{"fixture": "beacon.example"}'
      Then it is refused with 422, naming "fixture"
      When "ana" hunts with the rule since "last Tuesday"
      Then it is refused with 422, naming "since"
      And the rule reads '{"name": "Beacons", "version": 1}'

    Scenario: An empty fixture is a miss
      Given "ana" writes the yaml rule "Beacons" that looks for "beacon.example"
      When "ana" tests the rule with '{"fixture": {"type": "bundle", "objects": []}}'
      Then the test finds "nothing"
      When "ana" follows the job
      Then the stream ends with one "done", saying success

    Scenario: A body may have 512 KiB, and a fixture 16 MiB
      When "ana" writes a rule of 524289 bytes
      Then it is refused with 422, naming "512"
      When "ana" writes a rule of 524288 bytes
      Then the rule reads '{"diagnostics": []}'
      When "ana" edits the rule to be 524289 bytes
      Then it is refused with 422, naming "512"
      When "ana" tests the rule on a fixture of 8 MiB
      Then the test finds "every indicator"
      When "ana" tests the rule on a fixture of 16 MiB
      Then it is refused with 413, naming "16"

  Rule: Who may use each route
    Each column is one user, who sends the requests from top to bottom, each with a valid body.

    Scenario: An author keeps only what their present role allows
      Then the rule routes answer so, about a rule that they wrote as an analyst:
        | request                      | viewer | auditor | analyst | senior_analyst | admin |
        | GET /api/rules               | 200    | 200     | 200     | 200            | 200   |
        | POST /api/rules              | 403    | 403     | 201     | 201            | 201   |
        | GET /api/rules/{id}          | 200    | 200     | 200     | 200            | 200   |
        | PATCH /api/rules/{id}        | 403    | 403     | 200     | 200            | 200   |
        | POST /api/rules/{id}/test    | 403    | 403     | 202     | 202            | 202   |
        | POST /api/rules/{id}/hunt    | 403    | 403     | 202     | 202            | 202   |
        | POST /api/rules/{id}/promote | 403    | 403     | 403     | 200            | 200   |
        | GET /api/rules/{id}/audit    | 200    | 200     | 200     | 200            | 200   |
        | GET /api/rules/{id}/hits     | 200    | 200     | 200     | 200            | 200   |
        | DELETE /api/rules/{id}       | 403    | 403     | 204     | 204            | 204   |

    Scenario: A colleague's rule is for all to read, and for seniors to change
      Then the rule routes answer so, about a rule of a colleague:
        | request                      | viewer | auditor | analyst | senior_analyst | admin |
        | GET /api/rules/{id}          | 200    | 200     | 200     | 200            | 200   |
        | PATCH /api/rules/{id}        | 403    | 403     | 403     | 200            | 200   |
        | POST /api/rules/{id}/test    | 403    | 403     | 202     | 202            | 202   |
        | POST /api/rules/{id}/hunt    | 403    | 403     | 202     | 202            | 202   |
        | POST /api/rules/{id}/promote | 403    | 403     | 403     | 200            | 200   |
        | GET /api/rules/{id}/audit    | 200    | 200     | 200     | 200            | 200   |
        | GET /api/rules/{id}/hits     | 200    | 200     | 200     | 200            | 200   |
        | DELETE /api/rules/{id}       | 403    | 403     | 403     | 204            | 204   |

    Scenario: Another tenant's rule is not found by anyone whose role allows the request
      Then the rule routes answer so, about a rule of another tenant:
        | request                      | viewer | auditor | analyst | senior_analyst | admin |
        | GET /api/rules/{id}          | 404    | 404     | 404     | 404            | 404   |
        | PATCH /api/rules/{id}        | 403    | 403     | 404     | 404            | 404   |
        | POST /api/rules/{id}/test    | 403    | 403     | 404     | 404            | 404   |
        | POST /api/rules/{id}/hunt    | 403    | 403     | 404     | 404            | 404   |
        | POST /api/rules/{id}/promote | 403    | 403     | 403     | 404            | 404   |
        | GET /api/rules/{id}/audit    | 404    | 404     | 404     | 404            | 404   |
        | GET /api/rules/{id}/hits     | 404    | 404     | 404     | 404            | 404   |
        | DELETE /api/rules/{id}       | 403    | 403     | 404     | 404            | 404   |

  Rule: A new installation

    Scenario: Starter drafts are given once, and the limits are settings
      Given a server of its own
      Then "admin" finds a starter draft for each engine, and each can be tested
      Given "admin" notes how many rules there are
      And "admin" can delete the rule
      When the server is restarted with "--max-rule-size 2KiB --max-fixture-size 8KiB"
      Then "admin" finds 1 rule fewer
      When "admin" writes a rule of 2049 bytes
      Then it is refused with 422, naming "2 KiB"
      When "admin" writes a rule of 2048 bytes
      And "admin" tests the rule on a fixture of 8 KiB
      Then it is refused with 413, naming "8 KiB"
