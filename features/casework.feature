Feature: Case work
  Whose a case is, how urgent, what is left to do, and why something was taken out.
  In a JSON text, "@bob" stands for that user's id.

  Background:
    Given an analyst "ana"
    And an analyst "bob"
    And "ana" opens the investigation "Nightjar"

  Scenario: A case is rated and assigned, and null clears a field
    Then the case reads '{"assignee_id": null, "severity": null, "due_at": null, "tags": [], "resolution": null, "visibility": "members"}'
    When "ana" sets the case's '{"assignee_id": "@bob", "severity": " High", "due_at": "2030-01-02T04:00:00+01:00", "tags": ["APT", "APT"], "resolution": "benign"}'
    And "ana" sets the case's '{"title": "Heron"}'
    Then the case reads '{"assignee_id": "@bob", "severity": "high", "due_at": "2030-01-02T03:00:00Z", "tags": ["APT"], "resolution": "benign"}'
    When "ana" sets the case's '{"assignee_id": null, "severity": null, "due_at": null, "resolution": null}'
    Then the case reads '{"assignee_id": null, "severity": null, "due_at": null, "tags": ["APT"], "resolution": null}'
    And the case's timeline begins "Changed the investigation: assignee, severity to none, due time to none, resolution to none"

  Scenario: A case can be opened with its fields
    When "ana" opens a case with '{"title": "Heron", "assignee_id": "@bob", "severity": "low", "due_at": "2030-01-02", "tags": ["a"], "visibility": "team"}'
    Then the case reads '{"assignee_id": "@bob", "severity": "low", "due_at": "2030-01-02T00:00:00Z", "tags": ["a"], "visibility": "team"}'
    When "ana" opens a case with '{"title": "Wren", "severity": "grave"}'
    Then the case work is refused with 422, naming "severity"
    And "ana" lists the investigations "Heron, Nightjar"

  Scenario: Bad case work is refused by its field
    Then these requests about the case are refused:
      | method | below  | body                                                    | naming       |
      | PATCH  |        | {"severity": "grave"}                                   | severity     |
      | PATCH  |        | {"severity": 3}                                         | severity     |
      | PATCH  |        | {"resolution": "solved"}                                | resolution   |
      | PATCH  |        | {"visibility": "world"}                                 | visibility   |
      | PATCH  |        | {"due_at": "soon"}                                      | due_at       |
      | PATCH  |        | {"due_at": "0000-01-01"}                                | due_at       |
      | PATCH  |        | {"tags": [" "]}                                         | tags.0       |
      | PATCH  |        | {"assignee_id": "bob"}                                  | assignee_id  |
      | PATCH  |        | {"assignee_id": "@admin"}                               | assignee_id  |
      | PATCH  |        | {"owner_id": "@admin"}                                  | owner_id     |
      | PATCH  |        | {"owner_id": ""}                                        | owner_id     |
      | POST   | /tasks | {}                                                      | title        |
      | POST   | /tasks | {"title": "Call", "due_at": "soon"}                     | due_at       |
      | POST   | /tasks | {"title": "Call", "assignee_id": "@admin"}              | assignee_id  |
      | POST   | /seeds | {"seeds": []}                                           | seeds        |
      | POST   | /seeds | {"seeds": [{"type": "ip", "value": "not an address"}]}  | seeds.0      |
    And the timeline reads "investigation.created"

  @auditor
  Scenario: The assignee counts as a member, and no more
    Then "bob" may neither read nor change the case
    When "ana" assigns the case to "bob"
    Then "bob" may read and change the case
    And "bob" may not give the case another owner, assignee or visibility
    When "ana" assigns the case to "ana"
    Then "bob" may neither read nor change the case

  @auditor
  Scenario: A case that is open to the team can be read by all of the tenant, and changed by no more than before
    Given a viewer "vic"
    When "ana" opens the case to the team
    Then "bob" may read but not change the case
    And "vic" may read but not change the case
    And another tenant does not find the case

  @auditor
  Scenario: An owner hands a case over
    When "ana" hands the case over to "bob"
    Then "bob" may read and change the case
    And "ana" may neither read nor change the case

  Scenario: The list filters on each field, and searches notes
    Given "ana" takes the note "It calls Żuraw.example at night"
    And "ana" opens a case with '{"title": "Heron", "assignee_id": "@ana", "severity": "high", "due_at": "2030-01-02", "tags": ["Émotet"]}'
    And "bob" opens a case with '{"title": "Wren", "resolution": "benign", "visibility": "team", "due_at": "2031-01-02"}'
    Then "ana" lists the investigations "Heron" with "assignee_id=me"
    And "ana" lists the investigations "Heron, Nightjar" with "owner_id=me"
    And "ana" lists the investigations "Heron" with "severity=HIGH"
    And "ana" lists the investigations "Heron" with "tag=émotet"
    And "ana" lists the investigations "Wren" with "resolution=benign"
    And "ana" lists the investigations "Wren" with "visibility=team"
    And "ana" lists the investigations "Heron" with "due_before=2031-01-01"
    And "ana" lists the investigations "Nightjar" with "q=żuraw[.]example"
    And "bob" lists the investigations "" with "q=żuraw"

  Scenario: Tasks are a checklist with a past
    Given an auditor "audrey"
    When "ana" adds the task '{"title": "Call", "assignee_id": "@bob", "due_at": "2030-01-02"}'
    Then the task reads '{"title": "Call", "assignee_id": "@bob", "due_at": "2030-01-02T00:00:00Z", "done": false}'
    When "ana" changes the task with '{"done": true, "due_at": null}'
    Then the task reads '{"title": "Call", "assignee_id": "@bob", "due_at": null, "done": true}'
    And the case's timeline begins "Changed a task: Call, done, due time to none"
    And before the last change, the case's "/tasks" had "items.0.done" as "false"
    When "ana" changes the task with '{"done": true}'
    Then the timeline reads "task.updated, task.added, investigation.created"
    And "bob" may neither read nor change the case

  Scenario Outline: The ETag of a <thing> moves only when it changes
    Given "ana" adds a <thing> and keeps its ETag
    And "ana" takes the note "Meanwhile"
    When "ana" retitles that <thing> under the kept ETag
    And "ana" retitles that <thing> under the kept ETag
    Then the case work is refused with 412, naming "<thing>"
    When "ana" retitles that <thing> under the investigation's ETag
    Then the answer is 200

    Examples:
      | thing      |
      | task       |
      | hypothesis |

  Scenario: One object is not both for and against a hypothesis
    Given "ana" files an indicator
    When "ana" puts forward the hypothesis '{"title": "Phishing", "supporting_evidence": ["IT"], "refuting_evidence": ["IT"]}'
    Then the case work is refused with 422, naming "both"
    When "ana" puts forward the hypothesis '{"title": "Phishing", "supporting_evidence": ["IT"]}'
    And "ana" revises the hypothesis with '{"refuting_evidence": ["IT"]}'
    Then the case work is refused with 422, naming "both"
    When "ana" revises the hypothesis with '{"supporting_evidence": [], "refuting_evidence": ["IT"]}'
    Then the hypothesis reads '{"supporting_evidence": [], "refuting_evidence": ["IT"]}'

  Scenario: Notes come in pages, and the record can hold only the newest
    Given "ana" takes the note "one"
    And "ana" takes the note "two"
    And "ana" takes the note "three"
    Then the case's "/notes?page_size=2" has the "items" "three, two" by their "content", and 3 as "total"
    And the case's "/notes?page_size=2&page=2" has the "items" "one" by their "content", and 3 as "total"
    And the case's "?notes=2" has the "notes" "two, three" by their "content", and 3 as "note_count"
    And the case's "?notes=0" has the "notes" "" by their "content", and 3 as "note_count"

  Scenario: Evidence is found by its label
    Given "ana" files an indicator, a malware, an address
    Then the case's "/evidence?q=NIGHT" has the "items" "Nightjar" by their "label", and 1 as "total"
    And the case's "/evidence?q=192[.]0[.]2" has the "items" "192.0.2.7" by their "label", and 1 as "total"
    And the case's "/evidence?q=--&page_size=1&page=2" has the "items" "Nightjar" by their "label", and 3 as "total"
    And the case's "/evidence?q=night&type=indicator" has the "items" "" by their "label", and 0 as "total"

  Scenario: What is unfiled keeps its reason, and takes its relationships out of the graph and the report
    Given an auditor "audrey"
    And "ana" files an indicator, a malware, their relationship
    When "ana" unfiles the node "Nightjar" because "Another family"
    Then "ana" sees 1 node and 0 edges in the graph
    And the case's timeline begins "Unfiled Nightjar: Another family"
    And the case's "/evidence?rejected=true" has the "items" "Another family" by their "reason", and 1 as "total"
    And before the last change, the case's "/evidence?rejected=true" had "total" as "0"
    And a report of the case has lines for "indicator" alone
    When "ana" takes the rejected object back
    Then "ana" sees 2 nodes and 1 edge in the graph
    And the evidence has 0 items with "rejected=true"
    And a report of the case has lines for "indicator, malware, relationship" alone

  Scenario: More seeds link what they match, and a seed that is given again is back
    Given the workspace of "ana" has an indicator of "beacon.example"
    When "ana" gives the case the seeds "Beacon[.]example"
    And "ana" gives the case the seeds "other.example, beacon.example"
    Then the case's nodes are "beacon.example, other.example, Beacon"
    When "ana" unfiles the node "other.example" because "Mistyped"
    Then the case's "/evidence?rejected=true&q=other" has the "items" "other.example" by their "label", and 1 as "total"
    And the case's nodes are "beacon.example, Beacon"
    When "ana" gives the case the seeds "other.example"
    Then the case's nodes are "beacon.example, other.example, Beacon"
    And the evidence has 0 items with "rejected=true"
    When "ana" unfiles the node "other.example" because ""
    Then the case's "/evidence?rejected=true" has the "items" "other.example" by their "label", and 1 as "total"
