Feature: One open alert for each value or rule that is seen

  Rule: The queue

    Background:
      Given an analyst "ana"
      And a senior analyst "sam"
      And a viewer "vic"
      And the source "Vendor" ties "evil.example, worse.example" to the actor "Heron", at TLP green

    Scenario: Later matches add to an alert until it is closed, and then open a new one
      Given "vic" follows the alerts
      When 7 DNS queries for "www.evil.example" are logged
      And 7 DNS queries for "evil.example" are logged
      And 1 DNS query for "notevil.example" is logged
      Then the alerts are:
        | kind      | value        | severity | status | count | tlp   | retroactive |
        | indicator | evil.example | medium   | new    | 14    | green | false       |
      And the alert holds the first 10 records, and names its indicator
      When "ana" takes the alert, noting "Asking the desk"
      And "ana" changes the alert by '{"status": " Closed", "resolution": "TRUE_POSITIVE"}'
      And 1 DNS query for "evil.example" is logged
      Then the alerts are:
        | status | resolution    | count |
        | new    | null          | 1     |
        | closed | true_positive | 14    |
      And the first alert shows what "ana" did, and as of before that it was new
      And the follower hears "opened, matched, updated, updated, opened", and can resume after any of them
      When "ana" changes the first alert by '{"status": "new"}'
      Then it is refused with 409, naming "is open"

    Scenario: A change is made whole, by someone who may, or not at all
      Given an analyst "out" of tenant "globex"
      And 1 DNS query for "evil.example" is logged
      And 1 DNS query for "worse.example" is logged
      Then these changes to the alert are refused:
        | by  | body                                                    | status | naming       |
        | vic | {"status": "acknowledged"}                              | 403    | permission   |
        | out | {"status": "acknowledged"}                              | 404    | alert        |
        | ana | {"status": "done"}                                      | 422    | status       |
        | ana | {"status": "closed"}                                    | 422    | resolution   |
        | ana | {"resolution": "benign"}                                | 422    | closed       |
        | ana | {"assignee_id": "00000000-0000-4000-8000-000000000000"} | 422    | assignee_id  |
        | ana | {"allow": true}                                         | 403    | intel.manage |
        | sam | {"status": "closed", "allow": true}                     | 422    | resolution   |
      And "out" finds no alert
      And a change to the alert from a stale read is refused, but not after a mere match
      And a change to all alerts and an unknown one is refused
      When "sam" changes all alerts by '{"status": "closed", "resolution": "benign", "allow": true}'
      And 1 DNS query for "evil.example" is logged
      Then the alerts are:
        | value         | status | resolution | count |
        | worse.example | closed | benign     | 2     |
        | evil.example  | closed | benign     | 1     |

    Scenario: What a sensor observed raises an alert, and the same from anyone else does not
      When an observable "a.evil.example" of origin "external" is ingested
      And an observable "b.evil.example" of origin "sensor" is ingested
      And an observable "harmless.example" of origin "sensor" is ingested
      And an observable "c.evil.example" of origin "sensor" is ingested
      Then the alerts are:
        | kind      | value        | count |
        | indicator | evil.example | 2     |
      When "ana" investigates the alert
      Then the alert's investigation holds "domain-name, domain-name, indicator, sighting"

    Scenario: Each live value that covers an observable gets its alert, however many indicators another has
      Given 101 indicators of "a.evil.example" are ingested
      When an observable "a.evil.example" of origin "sensor" is ingested
      Then the alerts are:
        | kind      | count |
        | indicator | 1     |
        | indicator | 1     |

    Scenario: A hit raises an alert of its rule's severity, unless that is informational or the hit is on emulation
      Given the active rule "Loud", of severity "critical", looks for "beacon.example"
      And the active rule "Quiet", of severity "informational", looks for "beacon.example"
      When an observable "beacon.example" of origin "redteam" is ingested
      And an observable "beacon.example" of origin "external" is ingested
      Then the alerts are:
        | kind | title | severity | value | count |
        | rule | Loud  | critical | null  | 1     |
      And the actor's coverage dates that alert
      When "ana" investigates the alert
      Then the alert's investigation holds "domain-name, sighting, x-rule-hit"

    Scenario: Investigating files the evidence at amber, and raises no further alert or hit
      Given 2 DNS queries for "evil.example" are logged
      And the active rule "Again", of severity "high", looks for "evil.example"
      When "ana" investigates the alert
      Then the alert's investigation holds "indicator, sighting, x-log-event, x-log-event"
      And what was written for the alert is amber, and of origin sensor
      And the alerts are:
        | kind      | count |
        | indicator | 2     |
      When "sam" opens the investigation "Private"
      And "ana" investigates the alert in that investigation
      Then it is refused with 403
      When "sam" investigates the alert in that investigation
      Then the alert's investigation holds "indicator, sighting, x-log-event, x-log-event"

    Scenario: An alert shows wherever its value does, and is flagged while its source is retracted
      When 1 DNS query for "evil.example" is logged
      Then the filters, the overview, search, a look-up, the actor and the source all lead to the alert
      And retracting the source names and flags the alert, until that is undone

    Scenario: Filing a sample gives no second hit
      Given a feeder "lab"
      And a sample "lure.txt" that says "Open the invoice at once"
      And "sam" writes a yaml rule whose body is 'conditions: {all_of: [stix_type(malware-analysis)]}'
      And "sam" promotes the rule
      And "ana" opens the investigation "Nightjar"
      And "lab" has "lure.txt" analysed
      When "ana" tags "lure.txt" with "investigation_id={Nightjar}"
      Then the alerts are:
        | kind | count |
        | rule | 1     |
      And the alert's rule has 1 hit

  Rule: The limit

    Scenario: Past the hour's limit, one alert lists what was left
      Given a server that may call the feed server, started with "--max-alerts=2"
      And an admin "ada"
      And "ada" adds the webhook "siem" for "alert.opened"
      And a senior analyst "sam"
      And the source "Vendor" ties "a.example, b.example, c.example, d.example" to the actor "Heron", at TLP green
      When 1 DNS query for "a.example" is logged
      And 1 DNS query for "b.example" is logged
      And 2 DNS queries for "c.example, d.example, a.example" are logged
      And 1 DNS query for "c.example" is logged
      Then the alerts are:
        | kind      | value     | count |
        | overflow  | null      | 5     |
        | indicator | b.example | 1     |
        | indicator | a.example | 3     |
      And the alert lists "c.example, d.example" as left, with the counts "3, 2"
      And "siem" is told of "alert.opened", with '{"value": "a.example"}'
      And "siem" is told of "alert.opened", with '{"value": "b.example"}'
      And "siem" is told of "alert.opened", with '{"kind": "overflow", "value": null}'
