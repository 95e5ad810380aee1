Feature: Sources
  Intelligence comes in by itself from the places that a team has named, and each shows its health and its worth.

  Background:
    Given a server that may call the feed server
    And a senior analyst "sam"
    And the feed server lists "one.example, two.example, three.example"

  Scenario: A feed is previewed, added and polled, and only its changes are ingested
    When "sam" previews the feed as a source
    Then the preview shows "one.example, two.example, three.example", and nothing was recorded or stored
    Given the feed server's requests are counted from now
    When "sam" adds the feed as a source
    Then the source is next polled in 60 minutes
    And the feed server has had 0 requests
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    And the source makes "one.example, two.example, three.example" live
    And the next poll by "sam" finds the same 3, in a few events and no blob
    When the feed server lists "two.example, three.example, four.example"
    Then a poll by "sam" finds 1 added, 0 changed, 2 unchanged and 1 withdrawn
    And the source makes "two.example, three.example, four.example" live
    And the source's ingests are:
      | status    | edition | received | added | unchanged | withdrawn |
      | completed | true    | 1        | 1     | 2         | 1         |
      | completed | true    | 3        | 3     | 0         | 0         |

  Scenario: A file that was saved again with the same values stores nothing
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    When the feed server lists "# made just now, three.example, two.example, one.example"
    Then the next poll by "sam" finds the same 3, in a few events and no blob

  Scenario: A source's worth is what would be lost without it
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    When "sam" adds a source with '{"kind": "push"}'
    And "sam" pushes "three.example, four.example" to the source
    Then the source reads '{"objects": 2, "live_values": 2, "only_here": 1, "next_poll_at": null, "interval_minutes": null}'
    And the source's ingests are:
      | status    | edition | received | added |
      | completed | false   | 2        | null  |
    When "sam" asks for a poll of the source
    Then it is refused with 409, naming "push"

  Scenario: A failing source backs off, says why, and recovers
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    And the source is noted as it stands
    When the feed server answers 500
    Then a poll by "sam" fails, because "the server answered 500"
    And the source is next polled in 120 minutes
    And a poll by "sam" fails, because "the server answered 500"
    And the source is next polled in 240 minutes
    And the source makes "one.example, two.example, three.example" live
    And the overview and the metrics show the source failing, which the history announces once
    And an auditor reads the source as noted, as of then
    When the feed server asks for a pause of a day
    Then a poll by "sam" fails, because "pause"
    And the source is next polled in 1440 minutes
    When the feed server recovers
    Then a poll by "sam" finds 0 added, 0 changed, 3 unchanged and 0 withdrawn
    And the source reads '{"last_error": null, "failures": 0}'
    And the source is next polled in 60 minutes

  Scenario: An edition that lacks most of the last is taken only when forced
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    When the feed server lists "one.example"
    Then a poll by "sam" fails, because "more than half"
    And the source makes "one.example, two.example, three.example" live
    And a forced poll by "sam" finds 0 added, 0 changed, 1 unchanged and 2 withdrawn
    And the source makes "one.example" live

  Scenario: A table is read by the column that its source names, and marked as that says
    Given the feed server lists "domain;seen_by, one.example;sensor.example"
    When "sam" previews the feed as a source with '{"kind": "csv"}'
    Then it is refused with 422, naming "seen_by"
    When "sam" adds the feed as a source with '{"kind": "csv", "column": "domain", "tlp": "TLP:GREEN"}'
    Then a poll by "sam" finds 1 added, 0 changed, 0 unchanged and 0 withdrawn
    And the source makes "one.example" live
    And the source's objects are marked "green"
    When "sam" changes the source with '{"tlp": "amber"}'
    Then a poll by "sam" finds 0 added, 1 changed, 0 unchanged and 0 withdrawn
    And the source's objects are marked "amber"

  Scenario: A credential is sent, and never shown
    Given the feed server demands the header "Auth-Key" with "swordfish"
    When "sam" previews the feed as a source
    Then it is refused with 422, naming "401"
    When "sam" previews the feed as a source with '{"credential": {"header": "Auth-Key", "value": "swordfish"}}'
    Then the answer's received is "3"
    When "sam" adds the feed as a source with '{"credential": {"header": "Auth-Key", "value": "swordfish"}}'
    And "sam" changes the source with '{"name": "Renamed"}'
    Then a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    And the source reads '{"has_credential": true}'
    When the feed server answers 500
    Then a poll by "sam" fails, because "500"
    And "swordfish" is not in the source, the history, an audit pack or the server's log
    When the feed server recovers
    And "sam" changes the source with '{"credential": null}'
    Then a poll by "sam" fails, because "401"

  Scenario: Requests for a poll share the one that is under way, in any process
    Given a senior analyst "sue"
    And a second process that may call the feed server, where "sue" is "sue elsewhere"
    And "sam" adds the feed as a source
    And the feed server holds its answers
    And a poll by "sam" has reached the feed server
    Then "sue elsewhere" is given that poll
    When "sam" asks for a forced poll of the source
    Then it is refused with 409, naming "under way"
    When the feed server lets its answers go
    Then "sue" sees that poll end as "success"
    And the feed server has had 1 request

  Scenario Outline: A source that is <stopped> during a fetch ingests none of it
    Given "sam" adds the feed as a source
    And the feed server holds its answers
    And a poll by "sam" has reached the feed server
    When "sam" <stops>
    And the feed server lets its answers go
    Then "sam" sees that poll end as "failed"
    And the workspace of "sam" is empty, and no source is failing
    When "sam" asks for a poll of the source
    Then it is refused with <status>, naming "<cause>"

    Examples:
      | stopped   | stops                                        | status | cause          |
      | disabled  | changes the source with '{"enabled": false}' | 409    | disabled       |
      | deleted   | deletes the source                           | 404    | no such source |
      | retracted | withdraws all trust from the source          | 409    | retracted      |

  Scenario: After an edition's retraction is undone, a file that has not changed is compared again
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    And the feed server lists "one.example, two.example, wrong.example"
    And a poll by "sam" finds 1 added, 0 changed, 2 unchanged and 1 withdrawn
    And "sam" takes back the source's newest ingest
    And the feed server lists "one.example, two.example, three.example"
    And a poll by "sam" finds 0 added, 0 changed, 3 unchanged and 0 withdrawn
    When "sam" lets that ingest count again
    Then a poll by "sam" finds 1 added, 0 changed, 2 unchanged and 1 withdrawn
    And the source makes "one.example, three.example, two.example" live

  Scenario: A poll that is cancelled leaves the turn to the next
    Given "sam" adds the feed as a source
    And the feed server never answers
    And a poll by "sam" has reached the feed server
    When "sam" cancels that poll
    And the feed server recovers
    Then a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn

  Scenario: A poll whose process dies while it ingests is finished without another fetch
    Given the feed server lists 20000 domains
    And "sam" adds the feed as a source
    And a poll by "sam" is part done
    When the server is killed
    And the server is started again
    Then "sam" sees that poll end as "success"
    And the feed server has had 1 request
    And the source's ingests are:
      | status    | received | added |
      | completed | 20000    | 20000 |
    And the next poll by "sam" finds the same 20000, in a few events and no blob

  Scenario: The objects of a deleted source stay
    Given "sam" adds the feed as a source
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    When "sam" deletes the source
    Then "sam" lists no source, and still finds "one.example" live

  Scenario: Everyone in the tenant reads a source, and only seniors and admins manage it
    Given an analyst "ana"
    And an admin "eve" of tenant "globex"
    And "sam" adds the feed as a source, with a key in its URL
    Then "ana" reads the source without that key, and is refused all else with 403
    And to "eve" the source does not exist
    When "eve" previews the feed as a source
    Then it is refused with 422, naming "--outbound-allow"
    And the feed server has had 0 requests

  Scenario: A bad setting is refused by name
    Then these settings of a source are refused to "sam":
      | settings                           | naming           |
      | {"kind": "rss"}                    | kind             |
      | {"name": " "}                      | name             |
      | {"url": null}                      | url              |
      | {"url": "feed.example/list.txt"}   | http://          |
      | {"kind": "push"}                   | takes no url     |
      | {"interval_minutes": 0}            | interval_minutes |
      | {"interval_minutes": "hourly"}     | interval_minutes |
      | {"expire_after_days": -1}          | expire_after     |
      | {"tlp": "blue"}                    | tlp              |
      | {"column": "domain"}               | column           |
      | {"credential": {"header": "Key"}}  | credential.value |
      | {"credential": "swordfish"}        | credential       |

  # This takes a minute, which is the shortest interval.
  Scenario: When its time comes a source is polled once, and not by a rebuild, a replay or a restored backup
    Given a second process that may call the feed server, where "sam" is "sam elsewhere"
    And "sam" adds the feed as a source with '{"interval_minutes": 1}'
    And a poll by "sam" finds 3 added, 0 changed, 0 unchanged and 0 withdrawn
    And the feed server lists "one.example, two.example, three.example, four.example"
    And the source is also in a replay and in a restored backup
    When the read models are rebuilt
    Then the feed server has had 1 request
    When the source's time has come
    Then the source makes "one.example, two.example, three.example, four.example" live
    And the feed server has had 2 requests
    And neither copy has polled the source, and the restored one has disabled it
