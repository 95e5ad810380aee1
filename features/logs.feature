Feature: Logs are matched as they pass
  A batch of records meets the live values and the Sigma rules that were in force when it arrived.

  Scenario: Records meet the live values by what those cover
    Given a senior analyst "sam"
    And a key "shipper" with the scope "logs"
    And "sam" receives:
      | name    | holds                                          | with              |
      | Domain  | [domain-name:value = 'evil.example']           |                   |
      | Range   | [ipv4-addr:value ISSUBSET '203.0.113.0/24']    |                   |
      | Page    | [url:value = 'http://shared.example/drop.exe'] |                   |
      | Revoked | [domain-name:value = 'revoked.example']        | {"revoked": true} |
    When "shipper" ships these records:
      """
      {"ts": 1700000000, "query": "www.evil.example", "answers": ["evil.example", "203.0.113.9"]}
      {"ts": 1700000060, "deep": {"command": "curl https:\/\/\u0065vil.example\/x"}}
      {"query": "notevil.example", "also": "evil.example.org", "once": "revoked.example"}
      {"host": "shared.example", "uri": "/drop.exe"}
      {"host": "shared.example", "uri": "/index.html"}
      """
    Then the batch has "status completed, repeat false, records 5, skipped 0, indicator_matches 4, rule_matches 0, alerts 3"
    And "sam" finds that the batch raised:
      | value                          | count |
      | evil.example                   | 2     |
      | 203.0.113.0/24                 | 1     |
      | http://shared.example/drop.exe | 1     |
    And the alert for "evil.example" spans "2023-11-14T22:13:20Z" to "2023-11-14T22:14:20Z", with 2 examples

  Scenario: A rule sees only the records of its logsource
    Given a senior analyst "sam"
    And a key "shipper" with the scope "logs"
    And "sam" puts to work a rule for "whoami" in the command lines of "windows"
    When "shipper" ships these records:
      """
      {"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 1, "CommandLine": "whoami /all"}
      {"Event": {"System": {"Channel": "Security", "EventID": 4688}, "EventData": {"CommandLine": "whoami"}}}
      {"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 3, "CommandLine": "whoami"}
      {"CommandLine": "whoami"}
      """
    Then the batch has "records 4, without_logsource 1, rule_matches 2, alerts 1"
    When "shipper" ships them again with "product=linux&category=process_creation"
    Then the batch has "repeat false, without_logsource 0, rule_matches 0, product linux"
    When "shipper" ships them again with "product=Windows&category=process_creation"
    Then the batch has "rule_matches 4"
    And "sam" finds that the batch raised:
      | kind | severity | count |
      | rule | high     | 6     |

  Scenario: A broken record is named by its line, and the same records count once
    Given a senior analyst "sam"
    And a key "shipper" with the scope "logs"
    And "sam" receives:
      | name   | holds                                |
      | Domain | [domain-name:value = 'evil.example'] |
    When "shipper" ships these records:
      """
      {"query": "evil.example"}

      {"query": oops}
      {"query": "a.evil.example"}
      """
    Then the batch has "records 2, skipped 1, problems.0.line 3, indicator_matches 2"
    When "sam" ships them again in gzip
    Then it is the same batch, as a repeat
    And the batch has "records 2, indicator_matches 2, alerts 1"
    When "shipper" ships them again without waiting
    Then the answer is 202
    And it is the same batch, as a repeat
    When "shipper" ships them again with "format=lines"
    Then the batch has "repeat false, records 3, skipped 0, without_logsource 3, indicator_matches 2"
    And "sam" finds that the batch raised:
      | value        | count |
      | evil.example | 4     |
    And "sam" lists 2 batches, this one first

  Scenario: Who may send logs, and what is refused
    Given a senior analyst "sam"
    And a key "shipper" with the scope "logs"
    And a viewer "vic"
    And an add-on "feed"
    And an analyst "otto" of tenant "globex"
    And "sam" follows the changes
    And "vic" follows the changes
    When "shipper" ships these records:
      """
      """
    Then the batch has "status completed, records 0, alerts 0"
    And "sam" is told of "a log_batch"
    And "vic" is told of nothing
    And "vic" is refused with 403 on trying to ship a record
    And "vic" is refused with 403 on trying to read the batch
    And "feed" is refused with 401 on trying to ship a record
    And "otto" is refused with 404 on trying to read the batch
    When "shipper" ships them again with "format=xml"
    Then it is refused with 400, naming "format"
    When "shipper" ships a gzip file that is cut short
    Then it is refused with 400, naming "gzip"
    And "sam" lists 1 batch, this one first

  Scenario: A kill while a batch is matched counts nothing twice, and the batch is judged as it arrived
    Given a server started with "--max-ingest-size 100MiB"
    And "admin" receives:
      | name   | holds                                |
      | Domain | [domain-name:value = 'evil.example'] |
    And "admin" puts to work a rule for "evil" in the command lines of "windows"
    And "admin" ships 900 records of 100 KB that each run "ping evil.example", without waiting
    And "admin" follows the job
    And the job is part done
    When the server is killed
    And the server is restarted with "--max-ingest-size 1MiB --workers 0"
    Then "admin" sees the batch running
    When "admin" allows "evil.example"
    And "admin" puts to work a rule for "ping" in the command lines of "windows"
    And "admin" ships them again in gzip
    Then it is refused with 413, naming "--max-ingest-size"
    When the server is restarted with "--workers 1"
    Then "admin" sees the batch completed
    And the batch has "records 900, indicator_matches 900, rule_matches 900, alerts 2"
    And "admin" finds that the batch raised:
      | kind      | count |
      | indicator | 900   |
      | rule      | 900   |
    And the metrics count matched logs

  Scenario: A batch whose job was cancelled is matched when it is sent again
    Given a server of its own
    And "admin" receives:
      | name   | holds                                |
      | Domain | [domain-name:value = 'evil.example'] |
    And the server is restarted with "--workers 0"
    And "admin" ships 2 records of 1 KB that each run "ping evil.example", without waiting
    And "admin" can cancel the job
    And "admin" sees the batch cancelled
    And the server is restarted with "--workers 1"
    When "admin" ships them again
    Then it is the same batch, with a new job
    And the batch has "status completed, indicator_matches 2, kept true"
