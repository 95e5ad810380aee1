Feature: Looking back
  Logs are kept, so that what is learnt later can meet them: by itself when a value becomes live, or when someone asks.

  Rule: A value that becomes live meets the kept logs

    Scenario: A log sent yesterday raises an alert for an indicator that comes today
      Given a senior analyst "sam"
      And a senior analyst "oli" of tenant "other"
      And "oli" receives:
        | name   | holds                                |
        | Domain | [domain-name:value = 'evil.example'] |
      And "sam" ships these records:
        """
        {"ts": 1700000000, "query": "www.evil.example", "answers": ["evil.example", "203.0.113.9"]}
        {"ts": 1700000060, "url": "https://evil.example/x"}
        {"query": "notevil.example", "once": "revoked.example"}
        """
      When "sam" receives:
        | name    | holds                                       | with              |
        | Domain  | [domain-name:value = 'evil.example']        |                   |
        | Range   | [ipv4-addr:value ISSUBSET '203.0.113.0/24'] |                   |
        | Unseen  | [domain-name:value = 'unseen.example']      |                   |
        | Revoked | [domain-name:value = 'revoked.example']     | {"revoked": true} |
      Then once it has looked back, the alerts of "sam" are:
        | value          | count | retroactive | first_seen           | last_seen            |
        | evil.example   | 2     | true        | 2023-11-14T22:13:20Z | 2023-11-14T22:14:20Z |
        | 203.0.113.0/24 | 1     | true        | 2023-11-14T22:13:20Z | 2023-11-14T22:13:20Z |
      And nothing was recorded to look back in the tenant "other", which has no logs

    Scenario: A batch counts once for a value, whichever came first, and however often it becomes live
      Given a senior analyst "sam"
      And "sam" has a source of editions with '{"expire_after_days": 7}'
      And "sam" has sent the edition "evil.example, a.example, b.example"
      And "sam" has logged "evil.example"
      And "sam" has sent the edition "a.example, b.example"
      And "sam" has logged "www.evil.example"
      When "sam" has sent the edition "evil.example, a.example, b.example"
      Then once it has looked back, the alerts of "sam" are:
        | value        | count | retroactive |
        | evil.example | 2     | false       |
      When "sam" has sent the edition "a.example, b.example"
      And "sam" has sent the edition "evil.example, a.example, b.example"
      Then once it has looked back, the alerts of "sam" are:
        | value        | count |
        | evil.example | 2     |

    Scenario: A value also becomes live by the clock, by leaving the allowlist, and by an undoing
      Given a senior analyst "sam"
      And "sam" has put "ours.example" on the allowlist
      And the ingest "Feed" brings:
        | name | value        |
        | Ours | ours.example |
      And the ingest "Doubted" brings:
        | name    | value           |
        | Doubted | doubted.example |
      And "sam" retracts "Doubted"
      And "sam" has logged "ours.example"
      And "sam" has logged "doubted.example"
      And "sam" has logged "soon.example"
      And "sam" has logged "lapsing.example"
      When "sam" learns of "soon.example", which is valid in a moment
      Then "sam" is soon alerted of "soon.example", and of 0 others
      When "sam" empties the allowlist
      Then "sam" is soon alerted of "ours.example", and of 1 other
      When "sam" undoes the retraction of "Doubted"
      Then "sam" is soon alerted of "doubted.example", and of 2 others
      When "sam" learns of "lapsing.example", which is allowed for a moment
      Then "sam" is soon alerted of "lapsing.example", and of 3 others

  Rule: A sweep says whether values were ever seen

    Scenario: A sweep matches by what values cover, within the times that it is given
      Given an analyst "ana"
      And an analyst "oli" of tenant "other"
      And "ana" ships these records:
        """
        {"ts": "2024-03-01T08:00:00Z", "query": "www.evil.example", "answers": ["evil.example", "203.0.113.9"]}
        {"ts": "2024-03-02T23:00:00Z", "host": "evil.example", "uri": "/drop.exe"}
        {"ts": "2024-03-03T08:00:00Z", "query": "notevil.example", "from": "bill@invoice.zip"}
        """
      When "ana" sweeps for '{"values": [" EVIL[.]example ", "evil.example", "", "203.0.113.0/24", "hxxp://evil.example/drop.exe", "unseen.example"]}'
      Then the sweep is complete for 4 values from "2024-03-01T08:00:00Z" to "2024-03-03T08:00:00Z", and saw:
        | value                        | count | first_seen           | last_seen            |
        | evil.example                 | 2     | 2024-03-01T08:00:00Z | 2024-03-02T23:00:00Z |
        | 203.0.113.0/24               | 1     | 2024-03-01T08:00:00Z | 2024-03-01T08:00:00Z |
        | http://evil.example/drop.exe | 1     | 2024-03-02T23:00:00Z | 2024-03-02T23:00:00Z |
      When "ana" sweeps for '{"text": "\ufeffIndicators\r\n\r\ninvoice.zip\r\nevil[.]example;203.0.113.9\r\n", "since": "2024-03-02"}'
      Then the sweep is complete for 3 values from "2024-03-02T00:00:00Z" to "2024-03-03T08:00:00Z", and saw:
        | value        | count |
        | evil.example | 1     |
        | invoice.zip  | 1     |
      When "ana" sweeps for '{"values": ["evil.example", "invoice.zip"], "until": "2024-03-02"}'
      Then the sweep is complete for 2 values from "2024-03-01T08:00:00Z" to "2024-03-02T23:59:59.999999999Z", and saw:
        | value        | count |
        | evil.example | 2     |
      And the sweep has raised no alert
      When "oli" sweeps for '{"values": ["evil.example"]}'
      Then the sweep had no record to search

    Scenario: A sweep of a source is for the values that are live through it
      Given a senior analyst "sam"
      And "sam" has a source of editions
      And "sam" has sent the edition "evil.example, dropped.example, ours.example, unseen.example"
      And "sam" has sent the edition "evil.example, ours.example, unseen.example"
      And "sam" has put "ours.example" on the allowlist
      And "sam" ships these records:
        """
        {"ts": "2024-03-01T08:00:00Z", "names": ["evil.example", "dropped.example", "ours.example"]}
        """
      When "sam" sweeps for the values of their source
      Then the sweep is complete for 2 values from "2024-03-01T08:00:00Z" to "2024-03-01T08:00:00Z", and saw:
        | value        | count |
        | evil.example | 1     |

    Scenario: A sweep that could not be made as it was asked is refused
      Given an analyst "ana"
      And a viewer "vic"
      Then these sweeps are refused:
        | by  | body                                                                    | status | naming        |
        | vic | {"values": ["a.example"]}                                               | 403    | rule.test     |
        | ana | {}                                                                      | 422    | give one      |
        | ana | {"values": ["a.example"], "text": "b.example"}                          | 422    | give one      |
        | ana | {"values": ["a.example", "no such thing"]}                              | 422    | no such thing |
        | ana | {"text": "nothing here"}                                                | 422    | no value      |
        | ana | {"values": ["a.example"], "since": "03/04/2024"}                        | 422    | since         |
        | ana | {"values": ["a.example"], "since": "2024-03-02", "until": "2024-03-01"} | 422    | until         |
        | ana | {"source_id": "00000000-0000-4000-8000-000000000001"}                   | 404    | source        |

  Rule: Every kept record is searched, or the answer says that it was not

    Scenario: A batch is searched before its own job is done, and one that is damaged is named
      Given a server started with "--workers 0"
      And a senior analyst "sam"
      And "sam" has logged "evil.example", and cancelled the batch's job
      And the server is restarted with "--workers 2"
      When "sam" receives:
        | name   | holds                                |
        | Domain | [domain-name:value = 'evil.example'] |
      Then "sam" is soon alerted of "evil.example", and of 0 others
      When "sam" has logged "evil.example"
      Then once it has looked back, the alerts of "sam" are:
        | value        | count | retroactive |
        | evil.example | 1     | true        |
      When "sam" has logged "www.evil.example"
      And the file of that batch is lost
      And "sam" sweeps for '{"values": ["evil.example"]}'
      Then the sweep is not complete, names that batch, and saw "evil.example" once

  Rule: A hunt can judge the kept logs

    Scenario: A draft is tried on the records of its logsource, and raises nothing
      Given an analyst "ana"
      And "ana" ships these records:
        """
        {"Channel": "Security", "EventID": 4688, "CommandLine": "whoami /all"}
        {"Channel": "Security", "EventID": 4688, "CommandLine": "hostname"}
        {"CommandLine": "whoami"}
        """
      Then hunts by "ana" for "whoami" in Windows command lines find:
        | body                                  | log_matches |
        | {"logs": true}                        | 1           |
        | {"logs": true, "since": "2999-01-01"} | 0           |
        | {}                                    |             |
      And "ana" cannot hunt the logs with a Hy rule
