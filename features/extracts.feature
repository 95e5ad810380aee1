Feature: An extract proves one case, and shows no other
  It holds the events that concern one investigation, object, alert, run or value, each with its proof.

  @auditor
  Scenario: When did a value arrive, where was it seen, who closed the alert, and when was it retracted?
    Given a senior analyst "sam"
    And an analyst "ana"
    And an admin "gus" of tenant "globex"
    And "gus" has ingested an indicator of "evil.example" named "Globex's own"
    And the source "Vendor" ties "evil.example, worse.example" to the actor "Heron", at TLP green
    And 2 DNS queries for "www.evil.example" are logged
    And 1 DNS query for "evil.example" is logged
    And "ana" changes the alert by '{"status": "closed", "resolution": "true_positive"}'
    And 1 DNS query for "worse.example" is logged
    And "sam" has retracted the only source
    When "auditor" takes an extract of the value " EVIL[.]example "
    Then the extract's events are:
      | source.created, ingest.requested, ingest.decided   |
      | logs.received, alert.opened, logs.segment_matched  |
      | logs.received, alert.matched, logs.segment_matched |
      | alert.updated, retraction.made                     |
    And the extract holds nothing of "worse.example, Globex's own, Heron"
    And the extract leaves out 0 events for their TLP and 0 for another tenant
    And the extract verifies offline, and tells in order of "Vendor, evil.example, ana, retract"
    But the extract fails once "true_positive" is changed to "true_positivE"
    When "auditor" takes an extract of the oldest alert
    Then the extract's events are:
      | logs.received, alert.opened, logs.segment_matched  |
      | logs.received, alert.matched, logs.segment_matched |
      | alert.updated                                      |
    When "auditor" takes an extract of the value "evil.example" at TLP clear
    Then the extract is empty, and holds nothing of "evil.example, Vendor"
    And the extract leaves out 11 events for their TLP and 0 for another tenant
    When "gus" takes an extract of the value "evil.example"
    Then the extract's events are:
      | ingest.requested, ingest.decided |
    And the extract holds nothing of "Vendor"

  @auditor
  Scenario: An event is as high as the highest thing that it quotes, by today's markings
    Given a senior analyst "sam"
    And an auditor "aud"
    And "sam" opens the investigation "Nightjar"
    And the ingest "First" brings as evidence:
      | name    | value           | tlp   |
      | Open    | open.example    | green |
      | Raised  | raised.example  | green |
      | Lowered | lowered.example | red   |
    And "sam" takes the note "Nothing new."
    And "sam" takes the note "It calls hxxps://www.raised[.]example/a"
    When "aud" takes an extract of the investigation
    Then the extract holds "open.example, raised.example, raised[.]example"
    And the extract leaves out 1 events for their TLP and 0 for another tenant
    When the ingest "Second" brings:
      | name    | value           | tlp   | month |
      | Raised  | raised.example  | red   | 2     |
      | Lowered | lowered.example | green | 2     |
    And "aud" takes an extract of the investigation
    Then the extract holds "Nightjar, open.example, Nothing new."
    And the extract holds nothing of "raised, lowered"
    And the extract leaves out 3 events for their TLP and 0 for another tenant
    When "aud" takes an extract of the investigation at TLP red
    Then the extract holds "raised.example, raised[.]example, lowered.example"
    And the extract leaves out 0 events for their TLP and 0 for another tenant

  @auditor
  Scenario: An unchanged decision brings the version that it refers to
    Given a senior analyst "sam"
    And an auditor "aud"
    And the ingest "Feed" brings:
      | name  | value         |
      | Known | known.example |
      | Other | other.example |
    And "sam" opens the investigation "Nightjar"
    And the ingest "Filing" brings as evidence:
      | name  | value         |
      | Known | known.example |
    When "aud" takes an extract of the investigation
    Then the extract's events are:
      | ingest.decided, investigation.created, ingest.requested, ingest.decided |
    And the extract holds "same_as, known.example"
    And the extract holds nothing of "other.example"

  @auditor
  Scenario: A value's extract tells of its withdrawal, and of a sample that has it
    Given a senior analyst "sam"
    And an auditor "aud"
    And "sam" has a source of editions
    And "sam" has sent the edition "kept.example, gone.example"
    And "sam" has sent the edition "kept.example, new.example"
    When "aud" takes an extract of the value "gone.example"
    Then the extract's events are:
      | source.created, ingest.requested, ingest.decided, ingest.requested, ingest.withdrawn |
    When "sam" has "notes.txt" analysed
    And "aud" takes an extract of the hash of the only sample
    Then the extract holds "sample.accepted, notes.txt"

  @auditor
  Scenario: An event that names another tenant is left out and counted
    Given an analyst "gus" of tenant "globex"
    And an auditor "gaud" of tenant "globex"
    And "gus" opens the investigation "Secret"
    And an auditor "aud"
    And an add-on "sensor"
    And an indicator stamped with the investigation, origin "sensor"
    And "sensor" sends it
    When "aud" takes an extract of the object at TLP red
    Then the extract is empty, and holds nothing of "Secret"
    And the extract leaves out 0 events for their TLP and 1 for another tenant
    When "gaud" takes an extract of the investigation
    Then the extract's events are:
      | investigation.created |
    When "admin" takes an extract of the investigation
    Then it is refused with 404, naming "no event of this tenant"

  @auditor
  Scenario: A run's extract holds its gates, and an event that was altered stops it
    Given a server with gates 1 and 2 open, and "--workers 0"
    And "red team" authorises an engagement for 10 minutes
    And "red team" authorises an engagement for 30 minutes
    And the engagement run of "T1140" is started
    And "admin" tries to throw the kill switch
    When "admin" takes an extract of the latest run
    Then the extract's events are:
      | engagement.gates_set, engagement.authorized, run.queued, engagement.killed |
    When "admin" opens the investigation "Nightjar"
    And "admin" takes an extract of the investigation
    And "Nightjar" is changed to "Nightowl" in the event store
    And "admin" takes an extract of the investigation
    Then it is refused with 409, naming "the log has been altered"

  @auditor
  Scenario: A key in a feed's URL stays out
    Given a server that may call the feed server
    And a senior analyst "sam"
    And an auditor "aud"
    And the feed server lists "keyed.example"
    And "sam" adds the feed as a source, with a key in its URL
    And a poll by "sam" finds 1 added, 0 changed, 0 unchanged and 0 withdrawn
    When "aud" takes an extract of the value "keyed.example" at TLP red
    Then the extract holds "keyed.example"
    And the extract holds nothing of "swordfish"
    And the extract leaves out 1 events for a secret

  Scenario: A request that is not for exactly one thing never gets the whole history
    Given an analyst "ana"
    Then these extracts are refused:
      | by    | query                        | status | naming                  |
      | ana   | value=a.example              | 403    | audit.read              |
      | admin | subject=                     | 422    | one subject or one      |
      | admin | value=%20                    | 422    | one subject or one      |
      | admin | tlp=green                    | 422    | one subject or one      |
      | admin | subject=a&value=a.example    | 422    | one subject or one      |
      | admin | subject=a&subject=b          | 422    | subject                 |
      | admin | value=a.example&tlp=         | 422    | tlp must be             |
      | admin | value=a.example&tlp=purple   | 422    | tlp must be             |
      | admin | value=a.example&samples=true | 422    | no blobs                |
      | admin | value=two%20words            | 422    | value must be           |
      | admin | value=never-seen.example     | 404    | no event of this tenant |
      | admin | subject=nothing              | 404    | no event of this tenant |

  @soak
  Scenario: An extract that would pass the limit is refused
    Given a server of its own
    And "admin" opens the investigation "Nightjar"
    And a bundle of 50000 indicators
    And "admin" sends it into the investigation
    And "admin" waits for the ingest to complete
    When "admin" takes an extract of the investigation
    Then it is refused with 422, naming "limited to 50000 events"
