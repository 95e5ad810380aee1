Feature: MISP
  An event gives a report, indicators and observables. Each event is an edition of its own.

  Background:
    Given a senior analyst "sam"

  Scenario: A newer version of an event withdraws what it lacks, deletes or no longer flags, and nothing of another event
    Given "sam" sends version 1 of the MISP event 1 with "kept.example, lacking.example, deleted.example, unflagged.example"
    And "sam" sends version 1 of the MISP event 2 with "other.example"
    When "sam" sends version 2 of the MISP event 1 with "kept.example, deleted.example deleted, unflagged.example unflagged, new.example"
    Then the edition's live values are "kept.example, new.example, other.example"
    When "sam" sends version 3 of the MISP event 1 with "kept.example, lacking.example, unflagged.example"
    Then the edition's live values are "kept.example, lacking.example, other.example, unflagged.example"

  Scenario: An older version of an event changes nothing that is live
    Given "sam" sends version 2 of the MISP event 1 with "kept.example, new.example"
    When "sam" sends version 1 of the MISP event 1 with "kept.example, old.example"
    Then the edition's live values are "kept.example, new.example"

  Scenario: A tag that is added to an event marks its attributes, although their timestamps stay
    Given "sam" sends version 1 of the MISP event 1 with "kept.example"
    When "sam" sends version 2 of the MISP event 1 with "kept.example", tagged "tlp:red"
    Then "sam" gets these blocklists:
      | asked                 | entries      | withheld |
      | kind=domain&tlp=amber |              | 0        |
      | kind=domain           | kept.example | 0        |

  Scenario: A list of attributes is read as MISP, and not as objects with MISP's numbers for ids
    Given the body '[{"id": "173475", "type": "domain", "value": "loose.example", "to_ids": true}]'
    When "sam" sends it
    Then the edition's live values are "loose.example"

  @corpus
  Scenario: Real exports are read whole
    Two of the 13 files are one event.

    When "sam" sends each MISP export of the corpus, and nothing is rejected
    Then "sam" finds 12 objects of the type "report"
    And "sam" finds that the indicators of the corpus's flagged domains are live
