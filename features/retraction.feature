Feature: Retraction
  What a source or one ingest brought can be taken back. What relied on it is shown first, and undoing gives everything back.

  Background:
    Given a senior analyst "sam"

  Rule: A retracted ingest counts as if it had not come

    @auditor
    Scenario: What only it brought is retracted, and the rest falls back or stays
      Given the ingest "Good" brings:
        | name    | value          |
        | Shared  | shared.example |
        | Revised | first.example  |
        | Twin    | twin.example   |
      And the ingest "Bad" brings:
        | name     | value          | month |
        | Shared   | shared.example |       |
        | Revised  | second.example | 2     |
        | Own      | own.example    |       |
        | Own twin | twin.example   |       |
      When "sam" retracts "Bad"
      Then the answer is 201
      And the retraction counts 4 objects, 2 retracted and 1 reverted, and 2 values lost and 1 regained
      And the live values are "first.example, shared.example, twin.example"
      And the workspace and TAXII list "Shared, Revised, Twin"
      And "Own" still opens, as retracted
      And the history says that "sam" retracted it, and why
      And "sam" still tags "Own"

    Scenario: What it revoked is live again, and its marking stays
      Given the ingest "Good" brings:
        | name   | value          | tlp   |
        | Beacon | beacon.example | green |
      And the ingest "Bad" brings:
        | name   | value          | tlp | month | revoked |
        | Beacon | beacon.example | red | 2     | true    |
      When "sam" retracts "Bad"
      Then the retraction counts 1 objects, 0 retracted and 1 reverted, and 0 values lost and 1 regained
      And the live values are "beacon.example"
      And "Beacon" is marked "red"

    Scenario: A value that is allowed, or has expired, is not counted as lost
      Given the ingest "Bad" brings:
        | name | value        | valid_until          |
        | Ours | ours.example |                      |
        | Old  | old.example  | 2024-06-01T00:00:00Z |
        | Own  | own.example  |                      |
      And "sam" has put "ours.example" on the allowlist
      When "sam" previews retracting "Bad"
      Then the preview would lose "own.example" and regain ""

    Scenario: An object comes back with the next ingest that brings it, even in the same bytes
      Given the ingest "Bad" brings:
        | name | value       |
        | Own  | own.example |
      And "sam" retracts "Bad"
      When the same body is sent again
      Then the live values are "own.example"
      And the workspace and TAXII list "Own"

    Scenario: Objects with ids that are not STIX's can be retracted too
      Given the ingest "Odd" brings the body '[{"type": "ip-dst", "id": "173475", "value": "192.0.2.7"}]'
      When "sam" retracts "Odd"
      Then the retraction counts 1 objects, 1 retracted and 0 reverted, and 0 values lost and 0 regained
      And the workspace and TAXII list ""

  Rule: Retracting a source covers all its ingests

    Background:
      Given a source "Feed" that is sent its bodies
      And the edition "Monday" of "Feed" brings:
        | name  | value         |
        | One   | one.example   |
        | Two   | two.example   |
        | Three | three.example |
      And the edition "Tuesday" of "Feed" brings:
        | name | value        |
        | One  | one.example  |
        | Two  | two.example  |
        | Four | four.example |

    Scenario: The source is retracted, and then counts again
      Given the answers are noted
      When "sam" retracts "Feed"
      Then the retraction counts 4 objects, 4 retracted and 0 reverted, and 3 values lost and 0 regained
      And the answer's source_name is "Feed"
      And the live values are ""
      When "sam" undoes the retraction of "Feed"
      Then the answers are as noted

    Scenario: A retracted source takes nothing more
      Given "sam" retracts "Feed"
      When "sam" sends the source "Feed" an indicator
      Then it is refused with 409, naming "the source is retracted"
      When "sam" undoes the retraction of "Feed"
      And "sam" sends the source "Feed" an indicator
      Then the answer is 200

    Scenario: A source that has been deleted can still be retracted
      Given the source "Feed" has been deleted
      When "sam" retracts "Feed"
      Then the live values are ""

    Scenario: Retracting one edition takes back what it added and what it withdrew
      When "sam" previews retracting "Tuesday"
      Then the preview would lose "four.example" and regain "three.example"
      When "sam" retracts "Tuesday"
      Then the live values are "one.example, three.example, two.example"

    Scenario: An ingest stays retracted while any retraction covers it
      Given "sam" retracts "Tuesday"
      And "sam" retracts "Feed"
      When "sam" undoes the retraction of "Tuesday"
      Then the live values are ""
      When "sam" undoes the retraction of "Feed"
      Then the live values are "four.example, one.example, two.example"

  Rule: What relied on it is named first, and flagged afterwards

    Background:
      Given an analyst "ana"
      And "ana" opens the investigation "Nightjar"
      And the ingest "Good" brings as evidence:
        | name  | value         |
        | Sound | sound.example |
      And "ana" holds that "It is sound", citing "Sound"
      And "ana" orders a report
      And the ingest "Bad" brings as evidence:
        | name    | value           |
        | Sound   | sound.example   |
        | Planted | planted.example |
      And "ana" holds that "It is planted", citing "Sound, Planted"
      And "ana" orders a report
      And "sam" can publish the report

    @auditor
    Scenario: A preview gives the impact and changes nothing
      Given the answers are noted
      When "sam" previews retracting "Bad"
      Then the answer is 200
      And the preview would lose "planted.example" and regain ""
      And what relied on it is the investigation "Nightjar", the hypothesis "It is planted" and the published report
      And the answers are as noted
      And the history has no retraction
      When "sam" retracts "Bad"
      Then its impact is the one that the preview gave

    @auditor
    Scenario: The evidence stays, and all that rests on it says so
      When "sam" retracts "Bad"
      Then the retracted evidence is "Planted", beside "Sound"
      And of the hypotheses only "It is planted" is flagged
      And of the reports only the published one is flagged, and its Markdown still has its hash
      And the timeline's newest item is by "sam", and reads "Retracted evidence (1 object): The feed was poisoned"
      When "ana" tries to detect gaps
      Then the gaps begin with "cites-retracted, retracted-evidence", each naming "Planted"

    Scenario: A new report leaves it out, and says that it does
      Given "sam" retracts "Bad"
      When "ana" orders a report
      Then no form of the newest report tells of "Planted"
      And the newest report's caveats say "1 filed object has been retracted, and is left out of this report."
      And of the reports only the published one is flagged, and its Markdown still has its hash

    Scenario: A report still relies on what has been unfiled since
      Given "ana" takes "Planted" out of the evidence
      When "sam" retracts "Bad"
      Then the retraction names 0 investigations and 1 report
      And of the reports only the published one is flagged, and its Markdown still has its hash
      When "ana" puts "Planted" back into the evidence
      Then the retracted evidence is "Planted", beside "Sound"

    Scenario: Evidence that only falls back to another version is named, and not flagged
      Given the ingest "Revision" brings:
        | name  | value         | month |
        | Sound | other.example | 2     |
      When "sam" retracts "Revision"
      Then the retraction names 1 investigation and 2 reports
      And of the hypotheses only "" is flagged

    Scenario: A reader is told only of the work that they may read
      Given an analyst "max"
      And "sam" retracts "Bad"
      When "max" reads the retraction of "Bad"
      Then the retraction names 0 investigations and 0 reports
      And the answer does not mention "It is planted"
      When "ana" reads the retraction of "Bad"
      Then what relied on it is the investigation "Nightjar", the hypothesis "It is planted" and the published report

    @auditor
    Scenario: Undoing gives back every earlier answer, and the past keeps both states
      Given an auditor "aud"
      And the answers are noted
      When "sam" retracts "Bad"
      Then "aud" finds that the answers were as noted at that moment
      When "sam" undoes the retraction of "Bad"
      Then the answer is 204
      And the answers are as noted
      And the timeline's newest item is by "sam", and reads "Undid the retraction of evidence (1 object): The feed was poisoned"
      And the retraction of "Bad" is listed as undone by "sam"

    Scenario: Open pages are told
      Given "ana" follows the changes
      When "sam" retracts "Bad"
      Then "ana" is told of "a retraction, some alert, some object, some investigation, some report, some source"

  Rule: It is refused with its cause

    Background:
      Given the ingest "Bad" brings:
        | name | value       |
        | Own  | own.example |

    @auditor
    Scenario: Only those who manage the intelligence retract, and only in their own tenant
      Given an analyst "ana"
      And a senior analyst "eve" of tenant "other"
      When "ana" previews retracting "Bad"
      Then it is refused with 403, naming "intel.manage"
      When "eve" retracts "Bad"
      Then it is refused with 404, naming "no such ingest"
      When "sam" retracts "Bad"
      And "ana" undoes the retraction of "Bad"
      Then it is refused with 403, naming "intel.manage"
      When "eve" undoes the retraction of "Bad"
      Then it is refused with 404
      When "eve" reads the retraction of "Bad"
      Then it is refused with 404
      And the live values are ""

    Scenario: Nothing is retracted or undone twice
      Given "sam" retracts "Bad"
      When "sam" retracts "Bad"
      Then it is refused with 409, naming "already retracted"
      When "sam" undoes the retraction of "Bad"
      And "sam" undoes the retraction of "Bad"
      Then it is refused with 409, naming "already been undone"
      When "sam" retracts "Bad"
      Then the live values are ""

    Scenario Outline: A request that cannot be carried out
      When "sam" asks for the retraction '<body>'
      Then it is refused with <status>, naming "<cause>"
      And the history has no retraction

      Examples:
        | body                                                    | status | cause                  |
        | {"reason": "x"}                                         | 422    | source_id or ingest_id |
        | {"source_id": "Bad", "ingest_id": "Bad", "reason": "x"} | 422    | source_id or ingest_id |
        | {"ingest_id": "Bad", "reason": " "}                     | 422    | reason                 |
        | {"ingest_id": "7", "reason": "x"}                       | 422    | ingest_id              |
        | {"source_id": "Bad", "reason": "x"}                     | 404    | no such source         |

  Rule: A large retraction is carried out whole

    Scenario: The server is killed midway
      Given a server of its own
      And a senior analyst "kim" of tenant "default"
      And "kim" has sent 10000 indicators as the ingest "Large"
      When "kim" begins to retract "Large", and it is part done
      And the server is killed
      And the server is started again
      Then "kim" soon finds it applied by a second attempt, with no step made twice
      And "kim" finds 0 objects in the workspace
      When "kim" undoes the retraction of "Large"
      Then "kim" finds 10000 objects in the workspace
