Feature: Hypotheses, notes, the timeline, preferences and the admin's list

  Background:
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"

  Scenario: A hypothesis needs only a title, and the record shows them oldest first
    When "ana" puts forward the hypothesis '{"title": "Phishing"}'
    Then the answer is 201
    And the answer has id, author_id, created_at, updated_at
    And the hypothesis reads '{"status": "open", "source_reliability": "F", "information_credibility": 6, "stix_confidence": null}'
    And the hypothesis reads '{"description": "", "tags": [], "supporting_evidence": [], "refuting_evidence": []}'
    When "ana" puts forward the hypothesis '{"title": "Insider", "source_reliability": " b ", "information_credibility": 2, "tags": ["hr", "hr"]}'
    Then the hypothesis reads '{"source_reliability": "B", "stix_confidence": 70, "tags": ["hr"]}'
    When "ana" revises the hypothesis with '{"status": "Refuted", "tags": []}'
    Then the hypothesis reads '{"title": "Insider", "status": "refuted", "information_credibility": 2, "tags": []}'
    And the record's hypotheses are "Phishing, Insider"

  Scenario: Credibility and STIX confidence follow from each other
    Given "ana" puts forward the hypothesis '{"title": "Phishing"}'
    Then these revisions grade the hypothesis so:
      | revision                                              | credibility | confidence |
      | {"stix_confidence": 100}                              | 1           | 90         |
      | {"stix_confidence": 79}                               | 2           | 70         |
      | {"stix_confidence": 80}                               | 1           | 90         |
      | {"stix_confidence": 40}                               | 3           | 50         |
      | {"stix_confidence": 20}                               | 4           | 30         |
      | {"stix_confidence": 0}                                | 5           | 10         |
      | {"information_credibility": 6, "stix_confidence": 10} | 6           | null       |

  Scenario: A hypothesis cites only what is filed
    Given "ana" sends an indicator
    When "ana" puts forward the hypothesis '{"title": "Phishing", "supporting_evidence": ["IT"]}'
    Then it is refused with 422, naming "supporting_evidence.0"
    When "ana" sends an indicator into the investigation
    And "ana" puts forward the hypothesis '{"title": "Phishing", "supporting_evidence": ["IT"]}'
    Then the hypothesis reads '{"supporting_evidence": ["IT"]}'
    When "ana" revises the hypothesis with '{"refuting_evidence": ["IT", "IT", "indicator--unheard-of"]}'
    Then it is refused with 422, naming "refuting_evidence.2"
    When "ana" tries to unfile it
    And "ana" revises the hypothesis with '{"status": "inconclusive"}'
    Then the hypothesis reads '{"supporting_evidence": [], "refuting_evidence": []}'

  Scenario: Bad input is named, and changes nothing
    Then "ana" has these refused with 422:
      | entry      | body                                              | naming                  |
      | hypotheses | {"description": "no title"}                       | title                   |
      | hypotheses | {"title": "T", "source_reliability": "G"}         | source_reliability      |
      | hypotheses | {"title": "T", "information_credibility": 0}      | information_credibility |
      | hypotheses | {"title": "T", "information_credibility": 7}      | information_credibility |
      | hypotheses | {"title": "T", "information_credibility": "high"} | information_credibility |
      | hypotheses | {"title": "T", "stix_confidence": 101}            | stix_confidence         |
      | hypotheses | {"title": "T", "status": "closed"}                | status                  |
      | hypotheses | {"title": "T", "tags": ["a", " "]}                | tags.1                  |
      | notes      | {}                                                | content                 |
      | notes      | {"content": "  "}                                 | content                 |
      | notes      | {"content": "a\u0000b"}                           | content                 |
    And "ana" is refused with 404 on trying to revise a hypothesis that never was
    And the timeline reads "investigation.created"

  Scenario: Notes are kept as typed, oldest first, with their authors
    Given an analyst "bob"
    And "ana" makes "bob" its member
    When "ana" takes the note "  <b>indented</b>"
    Then the answer is 201
    When "bob" takes the note "第二"
    Then the record's notes are "  <b>indented</b>, 第二", by "ana, bob"

  Scenario: A note or a hypothesis makes an earlier version stale
    Given "ana" notes which version of the investigation they read
    And "ana" takes the note "First"
    Then "ana" is refused with 412 on trying to rename that version
    And "ana" is refused with 412 on trying to take a note on the first version
    And "ana" is refused with 412 on trying to add a hypothesis to the first version

  Scenario: Another tenant finds no notebook, and nor does anyone after a deletion
    Given an admin "gus" of tenant "globex"
    And "ana" puts forward the hypothesis '{"title": "Phishing"}'
    When "gus" revises the hypothesis with '{"status": "refuted"}'
    Then it is refused with 404
    When "gus" takes the note "Hello"
    Then it is refused with 404
    And "gus" is refused with 404 on trying to page through the timeline
    When "ana" tries to delete the investigation
    And "ana" takes the note "Too late"
    Then it is refused with 404
    And "ana" is refused with 404 on trying to page through the timeline

  Scenario: The timeline has an item for each thing done, and one for each ingest
    Given an add-on "sensor"
    And a bundle of 1200 indicators
    When "sensor" sends it into the investigation
    And "ana" tries to unfile it
    And "ana" takes the note "Too noisy"
    And "ana" sends an indicator into the investigation
    And "ana" sends an indicator
    And "ana" moves the investigation to "review"
    Then the timeline is:
      | action                | actor  | count | summary                                     |
      | investigation.updated | ana    | 1     | Changed the investigation: status to review |
      | ingest.filed          | ana    | 1     | An ingest filed 1 object                    |
      | note.added            | ana    | 1     | Took a note: Too noisy                      |
      | evidence.unfiled      | ana    | 1     | Unfiled Beacon                              |
      | ingest.filed          | sensor | 1200  | An ingest filed 1200 objects                |
      | investigation.created | ana    | 1     | Opened the investigation: Nightjar          |

  Scenario: A preference is its user's own, and comes back value for value
    Given a viewer "vic"
    When "ana" sets the preference "layout" to '{"z":1.10,"a":[1e200000,12345678901234567890123],"s":"\u0000\u00e9"}'
    Then "ana" reads that preference back
    When "vic" asks for the preference "layout"
    Then it is refused with 404
    When "vic" sets the preference "layout" to '{"half":"\ud800"}'
    Then "vic" reads that preference back
    When "ana" sets the preference "layout" to 'null'
    Then "ana" reads that preference back
    When "ana" sets the preference "layout" to a value of 900 KiB
    Then "ana" reads that preference back
    When "ana" tries to set a preference without a value
    Then it is refused with 422, naming "value"

  Scenario: A preference's key is any text
    Then "ana" keeps the preferences "graph/layout, graph%2Flayout, graph:layout, 100%, Graph Layout, graph layout, 布局" apart

  Scenario: The admin's list has what people and keys did, and nothing that followed from it
    Given an admin "ada"
    And an add-on "sensor"
    And an analyst "gus" of tenant "globex"
    When "sensor" sends an indicator into the investigation
    And "ana" changes their password to "a longer secret"
    And "ada" deactivates "ana"
    Then the admin's list that "ada" reads begins:
      | action                | actor  | target        |
      | admin.user_updated    | ada    | user          |
      | auth.password_changed | ana    | user          |
      | ingest.requested      | sensor | ingest        |
      | key.created           | admin  | key           |
      | auth.login            | ada    | user          |
      | admin.user_created    | admin  | user          |
      | investigation.created | ana    | investigation |
    And the admin's list that "ada" reads has nothing of another tenant
    And "ada" finds the opening in the admin's list by action, by user and by inclusive bounds
    When "ada" tries to read the admin's list before teatime
    Then it is refused with 422, naming "before"

  Scenario: The default tenant's list covers the installation, and failed logins without the name typed
    Given the password "typed-as-password" does not admit "typed-as-name"
    Then the installation's list has the opening, and a failed login by nobody
    And the answer does not mention "typed-as-"
