Feature: Editions, and sending the same thing again
  An edition is all that a source lists. Only what has changed is decided, and what it lacks is withdrawn.
  Any other body is decided whole, but what is already known is not stored again.

  Background:
    Given a senior analyst "sam"

  Scenario: An edition decides what is new, and withdraws what it lacks until that returns
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, b.example, c.example"
    When "sam" sends the edition "a.example, c.example, d.example"
    Then the changes are 1 added, 0 changed, 2 unchanged and 1 withdrawn
    And the receipt decides only the entry 2, and counts 2 unchanged
    And the edition's live values are "a.example, c.example, d.example"
    And "sam" soon finds that "b.example" is withdrawn
    When "sam" sends the edition "a.example, b.example, c.example, d.example"
    Then the changes are 1 added, 0 changed, 3 unchanged and 0 withdrawn
    And the edition's live values are "a.example, b.example, c.example, d.example"

  Scenario: An edition also withdraws what its source was sent between editions
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, b.example"
    And the body 'b.example, c.example'
    And "sam" sends it to the source as a list
    When "sam" sends the edition "a.example" with "force=true"
    Then the changes are 0 added, 0 changed, 1 unchanged and 2 withdrawn
    And the edition's live values are "a.example"
    Given the body 'b.example, c.example'
    When "sam" sends it to the source as a list
    Then the receipt is no repeat
    And the edition's live values are "a.example, b.example, c.example"
    When "sam" sends it to the source as a list
    Then the receipt is a repeat

  Scenario: An edition that changes nothing leaves no decision and no blob
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, 8.8.4.4:80, 8.8.4.4:443, a.example, ???"
    When "sam" sends the edition "# a new day, 8.8.4.4:80, 8.8.4.4:443, ???, a.example, a.example"
    Then the changes are 0 added, 0 changed, 2 unchanged and 0 withdrawn
    And the history of the ingest is "ingest.requested.v1"
    And its request names no blob

  Scenario: An edition that is to be filed is decided whole
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, b.example"
    And "sam" opens the investigation "Nightjar"
    When "sam" sends the edition "a.example, b.example" into the investigation
    Then the receipt counts 2 filed, 0 unfiled and 0 rejected

  Scenario: An edition under another marking changes every object
    Given "sam" has a source of editions with '{"tlp": "green"}'
    And "sam" has sent the edition "a.example, b.example"
    And the edition's objects are marked "green"
    When "sam" sends the edition "a.example, b.example" with "tlp=red"
    Then the changes are 0 added, 2 changed, 0 unchanged and 0 withdrawn
    And the edition's objects are marked "red"

  Scenario Outline: A doubtful edition changes nothing, unless it is forced
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, b.example, c.example, d.example"
    When "sam" sends the edition "<edition>"
    Then it is refused with 400, naming "<cause>"
    And the edition's live values are "a.example, b.example, c.example, d.example"
    When "sam" sends the edition "<edition>" with "force=true"
    Then the edition's live values are "<forced>"

    Examples:
      | edition                         | cause                       | forced                          |
      |                                 | is empty                    |                                 |
      | # nothing today                 | is empty                    |                                 |
      | ???                             | every entry                 |                                 |
      | a.example                       | lacks 3 of the last one's 4 | a.example                       |
      | a.example, x.example, y.example | lacks 3 of the last one's 4 | a.example, x.example, y.example |

  Scenario: An error page is no edition, even if it is forced
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example"
    When "sam" sends the edition "<html><body>502</body></html>" with "force=true"
    Then it is refused with 400, naming "HTML"
    And the edition's live values are "a.example"

  Scenario: An edition with new ids for the same patterns leaves each value live once
    Given "sam" has a source of editions
    And a bundle of 3 indicators
    And "sam" sends it as an edition
    And a bundle of 3 indicators
    When "sam" sends it as an edition
    Then the changes are 3 added, 0 changed, 0 unchanged and 3 withdrawn
    And the edition's live values are "host-0.example, host-1.example, host-2.example"

  Scenario: An older version of a MISP event neither withdraws nor brings back anything
    Given "sam" sends a MISP event of the time 2000 with "a.example, c.example"
    When "sam" sends a MISP event of the time 1000 with "a.example, b.example"
    Then the receipt counts 0 filed, 0 unfiled and 3 rejected
    And the receipt warns "outdated"
    And the edition's live values are "a.example, c.example"
    When "sam" sends a MISP event of the time 3000 with "c.example"
    Then the changes are 0 added, 1 changed, 1 unchanged and 1 withdrawn
    And the edition's live values are "c.example"
    When "sam" sends it again
    Then the receipt is a repeat

  Scenario: Editions that arrive at once are each compared with a whole one
    Given "sam" has a source of editions
    When "sam" sends 6 editions at once, which differ in one value
    Then the source lists what the last of them does

  Scenario: A kill in the middle of an edition
    Given a server with its private Postgres
    And "admin" has a source of editions
    And "admin" has sent an edition of the hosts 0 to 5999
    And "admin" begins to send an edition of the hosts 2000 to 25999
    And "admin" follows the job
    And the job is part done
    When the server is killed
    And the server is started again
    And "admin" waits for the ingest to complete
    Then the receipt counts 0 filed, 20000 unfiled and 0 rejected
    And the changes are 20000 added, 0 changed, 4000 unchanged and 2000 withdrawn
    And "admin" finds that the history withdraws 2000 objects, and that 24000 are live

  Scenario: Only a source of the tenant that takes bodies can be sent one
    Given "sam" has a source of editions
    And an add-on "stranger" of tenant "globex"
    And an indicator
    When "stranger" sends it as an edition
    Then it is refused with 404
    When "sam" uploads it with "edition=true"
    Then it is refused with 400, naming "source_id"
    When "sam" uploads it with "source_id="
    Then it is refused with 400, naming "source_id"
    Given "sam" has a source of editions with '{"kind": "list", "url": "https://feed.example/list.txt"}'
    When "sam" sends it as an edition
    Then it is refused with 409, naming "push"

  Scenario: A preview says what would happen, and stores nothing
    Given "sam" has a source of editions
    And "sam" has sent the edition "a.example, b.example"
    When "sam" sends the edition "a.example, c.example" with "preview=true"
    Then the changes are 1 added, 0 changed, 1 unchanged and 1 withdrawn
    And the preview has 1 of 1 entries, the first with the pattern "[domain-name:value = 'c.example']"
    And the edition's live values are "a.example, b.example"
    Given a bundle of 150 indicators
    When "sam" uploads it with "preview=true"
    Then the preview has 100 of 150 entries, the first with the pattern "[domain-name:value = 'host-0.example']"
    And "sam" finds 2 objects in the workspace
    And the history of "sam" has 1 ingest and no refusal

  Scenario: A feed that comes again under a new bundle id is not stored again, and wakes no rule
    Given "sam" has an active rule that witnesses every ingest
    And a bundle of 3 indicators
    And "sam" sends it
    And the ingest has woken the rules
    When "sam" sends the same objects under a new bundle id
    Then the receipt counts 0 filed, 3 unfiled and 0 rejected
    And each entry is unchanged, and its decision refers to the first
    And they read back as sent
    And the ingest has woken no rule
    Given "sam" opens the investigation "Nightjar"
    When "sam" sends it into the investigation
    Then the ingest has woken the rules

  Scenario: The same bytes are a repeat only while they would change nothing
    Given "sam" has an active rule that witnesses every ingest
    And the object:
      """
      {"type": "domain-name", "id": "domain-name--1", "value": "a.example", "x_verdict": "malicious"}
      """
    And "sam" sends it
    And "sam" sends a version of it with '{"x_verdict": "benign"}'
    When "sam" sends it again
    Then the receipt is a new one
    And it reads back as sent
    And the ingest has woken the rules
    When "sam" sends it again
    Then the receipt is a repeat

  Scenario: Bytes that a newer version has replaced are still a repeat
    Given "sam" sends an indicator
    And "sam" sends a version of it with '{"modified": "2025-01-01T00:00:00.000Z"}'
    When "sam" sends it again
    Then the receipt is the first one, as a repeat

  Scenario: The same bytes, read in another way or from a source whose objects expire, are no repeat
    Given the body 'a.example'
    And "sam" uploads it with "format=list"
    When "sam" uploads it with "format=LIST"
    Then the receipt is a repeat
    When "sam" uploads it with "format=list&tlp=red"
    Then the receipt is no repeat
    When "sam" uploads it with "format=text"
    Then the receipt is no repeat
    Given "sam" has a source of editions with '{"expire_after_days": 7}'
    And "sam" sends it to the source as a list
    When "sam" sends it to the source as a list
    Then the receipt is no repeat

  Scenario: A body that begins with a thousand rejections is refused whole
    Given a body of 1000 numbers and then an indicator
    When "sam" sends it
    Then it is refused with 400, naming "the first 1,000 entries"
    And "sam" finds 0 objects in the workspace
    Given a body of 999 numbers and then an indicator
    When "sam" sends it
    Then the receipt counts 0 filed, 1 unfiled and 999 rejected
