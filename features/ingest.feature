Feature: Ingest
  STIX arrives in any of its usual forms, and the sender gets a receipt for every entry.

  Background:
    Given an analyst "ana"

  Scenario Outline: Every form of body
    Given indicators in the form of <form>
    When "ana" sends it
    Then the receipt counts 0 filed, <count> unfiled and 0 rejected
    And they read back as sent

    Examples:
      | form              | count |
      | a bundle          | 2     |
      | a STIX 2.0 bundle | 2     |
      | a TAXII envelope  | 2     |
      | an array          | 2     |
      | one object        | 1     |

  Scenario Outline: What is not JSON, or none of the forms, is refused whole
    Given the body '<body>'
    When "ana" sends it
    Then it is refused with 400
    And the refusal says where the body went wrong
    And "ana" finds 0 objects in the workspace

    Examples:
      | body                                             |
      | type,id                                          |
      | [{"type": "tool", "id": "tool--1"}, {"type": "to |
      | {"type": "tool", "id": "tool--1"} and more       |
      | "just a string"                                  |
      | {"type": "bundle", "objects": 7}                 |

  Scenario Outline: One bad entry never sinks the rest
    Given the entry '<entry>' between two indicators
    When "ana" sends it
    Then the receipt counts 0 filed, 2 unfiled and 1 rejected
    And the receipt gives a cause for rejecting entry 1
    And they read back as sent

    Examples:
      | entry                                                   |
      | null                                                    |
      | {"id": "tool--1"}                                       |
      | {"type": "tool", "id": 1}                               |
      | {"type": "tool", "id": "tool--1", "name": 1, "name": 2} |

  Scenario: An object reads back value for value, however it breaks the schema
    Given the object:
      """
      {"type": "x-acme-widget", "id": "x-acme-widget--not a uuid/7", "modified": "2024-05-06T07:08:09.1234567890Z",
       "created_by_ref": "", "object_refs": ["indicator--nowhere"], "size": 123456789012345678901234567890,
       "ratio": 0.10000000000000000001, "vast": 1e200000, "name": "nul \u0000, <b>&</b>, 雀 🐦",
       "x_unknown": {"empty": [], "nothing": null}}
      """
    When "ana" sends it
    Then it reads back as sent

  Scenario: A very large object is kept whole
    Given a grouping of 30000 references
    When "ana" sends it
    Then it reads back as sent

  Scenario: Naming an investigation files the objects without changing them
    Given "ana" opens the investigation "Nightjar"
    When "ana" sends an indicator into the investigation
    Then it is filed as "confirmed", with origin "external"
    And it reads back as sent

  Scenario: The investigation must exist, and be the sender's to update
    Given "ana" opens the investigation "Nightjar"
    And an analyst "bob"
    And an add-on "stranger" of tenant "globex"
    When "ana" sends an indicator into an investigation that never was
    Then it is refused with 404
    When "stranger" sends an indicator into the investigation
    Then it is refused with 404
    When "bob" sends an indicator into the investigation
    Then it is refused with 403
    And "ana" finds 0 objects in the workspace

  Scenario: A receipt shows a thousand entries at a time, and always the whole counts
    Given a bundle of 1200 indicators
    When "ana" sends it
    Then the receipt counts 0 filed, 1200 unfiled and 0 rejected
    And the receipt lists entries 0 to 999, in input order
    When "ana" reads the receipt with "offset=1100&limit=50"
    Then the receipt counts 0 filed, 1200 unfiled and 0 rejected
    And the receipt lists entries 1100 to 1149, in input order
    When "ana" reads the receipt with "limit=1001"
    Then it is refused with 400, naming "limit"

  Scenario: A receipt can show only what needs attention
    Given the entry '{"type": "tool", "id": "tool--1", "x_platform_investigation_origin": "moon"}' between two indicators
    And "ana" sends it
    When "ana" reads the receipt with "warned=true"
    Then the receipt lists 1 entry
    And the receipt warns "unknown_origin"
    When "ana" reads the receipt with "outcome=unfiled"
    Then the receipt lists 3 entries
    When "ana" reads the receipt with "outcome=filed"
    Then the receipt lists 0 entries

  Scenario: The same bytes from the same sender for the same target are a repeat
    Given "ana" opens the investigation "Nightjar"
    And an add-on "sensor"
    And "ana" sends an indicator
    When "ana" sends it again
    Then the receipt is the first one, as a repeat
    And the history of the ingest is "ingest.requested.v1, ingest.decided.v1, ingest.repeated.v1"
    When "sensor" sends it
    Then the receipt is a new one
    When "ana" sends it into the investigation
    Then the receipt is a new one
    And it has 1 version

  Scenario: A sender need not wait
    Given a bundle of 3 indicators
    When "ana" sends it without waiting
    Then the answer is 202
    And the answer has ingest_id, job_id
    When "ana" waits for the ingest to complete
    Then the receipt counts 0 filed, 3 unfiled and 0 rejected
