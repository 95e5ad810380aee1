Feature: Webhooks
  A team is told of what happens, at least once, and nothing waits for its receiver.

  Scenario: Each event is told, signed, and within its marking
    Given a server that may call the feed server, started with "--public-url https://custody.example"
    And an admin "ada"
    And "ada" adds the webhook "siem" for "alert.opened, source.failing, report.published, retraction.made"
    And "ada" adds the webhook "pager" for "alert.opened" with '{"min_severity": "HIGH"}'
    When a log of "ada" names "green.example", which is marked "green"
    Then "siem" is told of "alert.opened", with '{"value": "green.example", "severity": "medium", "count": 1}'
    When a log of "ada" names "amber.example", which is marked "amber"
    Then "siem" is told of "alert.opened" by no more than an id and a link to "https://custody.example/ui/alerts/"
    When "ada" retracts that indicator, because "Poisoned"
    Then "siem" is told of "retraction.made", with '{"reason": "Poisoned", "values_lost": 1}'
    When a source of "ada" fails
    Then "siem" is told of "source.failing", with '{"name": "Broken feed", "error": "the server answered 404 Not Found"}'
    When "ada" publishes a report that is marked "amber"
    Then "siem" is told of "report.published" by no more than an id and a link to "https://custody.example/ui/reports/"
    When "ada" changes the webhook "siem" with '{"max_tlp": "TLP:AMBER"}'
    And "ada" publishes a report that is marked "amber"
    Then "siem" is told of "report.published", with '{"tlp": "amber"}'
    And the deliveries of "siem" are "6 delivered"
    And the deliveries of "pager" are "none"
    And no message held a record of the log
    And neither the history nor a read shows the URL or the secret of "siem"

  Scenario: A burst is one summary in a chat, and its text calls nobody
    Given a server that may call the feed server
    And an admin "ada"
    And "ada" adds the webhook "slack" for "alert.opened, retraction.made" with '{"format": "slack"}'
    And "ada" adds the webhook "teams" for "alert.opened" with '{"format": "teams"}'
    And "ada" adds the webhook "siem" for "alert.opened"
    When a log of "ada" names 25 live domains
    Then the chat "slack" reads "25 new alerts, [.]example, and 15 more"
    And the chat "teams" reads "25 new alerts, [.]example, and 15 more"
    And the deliveries of "slack" are "1 delivered"
    And the deliveries of "siem" are "25 delivered"
    When "ada" retracts that indicator, because "<!channel> see https://evil.example & co"
    Then the chat "slack" reads "&lt;!channel&gt; see https[://]evil[.]example &amp; co"

  Scenario: Receivers that fail, a crash and a restore
    Given a server that may call the feed server, started with "--outbound-timeout 4s --public-url https://custody.example"
    And an admin "ada"
    And "ada" adds the webhook "flaky" for "source.failing"
    And "ada" adds the webhook "gone" for "source.failing"
    And "ada" adds the webhook "moved" for "source.failing"
    And "ada" adds the webhook "stuck" for "alert.opened"
    And the receiver "flaky" answers "503, 204"
    And the receiver "gone" answers "410"
    And the receiver "moved" answers "307"
    And the receiver "stuck" answers "never, 200"
    When a source of "ada" fails
    Then "flaky" is sent one message 2 times
    And the deliveries of "flaky" are "1 delivered"
    And the webhook "gone" reads '{"enabled": false, "disabled_reason": "the server answered 410 Gone", "pending": 1}'
    And the webhook "moved" reads '{"enabled": true, "last_error": "the server answered 307 Temporary Redirect"}'
    When a log of "ada" names "green.example", which is marked "green"
    And "stuck" is sent one message 1 time
    And the server is killed
    And the server is started again
    Then "stuck" is sent one message 2 times
    And the deliveries of "stuck" are "1 delivered"
    When the receiver "gone" answers "200"
    And "ada" changes the webhook "gone" with '{"enabled": true}'
    Then the deliveries of "gone" are "1 delivered"
    And the webhook "gone" reads '{"disabled_reason": null, "last_error": null, "pending": 0}'
    And in a restored backup the webhook "flaky" is disabled, and still has its URL and its secret

  Scenario: Two processes send a message once, and only to the tenant that it concerns
    Given a server started with "--outbound-allow 127.0.0.1"
    And an admin "ada"
    And a second process that may call the feed server, where "admin" is "admin elsewhere"
    And "admin" adds the webhook "red" for "engagement.killed"
    And "ada" adds the webhook "other" for "engagement.killed"
    When "admin elsewhere" stops the red team, because "Drill over"
    Then "red" is told of "engagement.killed", with '{"reason": "Drill over"}'
    And the deliveries of "red" are "1 delivered"
    And "red" is sent one message 1 time
    And the deliveries of "other" are "none"
    And a test of "red" is "delivered"
    And a test of "other" is "failed", because "127.0.0.1 is not a public address"

  Scenario: Only an admin of its tenant manages a webhook
    Given an admin "ada"
    And an admin "eve" of tenant "globex"
    And a senior analyst "sam"
    And "ada" adds the webhook "siem" for "Alert.Opened" with '{"enabled": false}'
    Then the webhook "siem" reads '{"events": ["alert.opened"], "format": "standard", "max_tlp": "green"}'
    And every route of the webhook "siem" refuses "sam" with 403
    And every route of the webhook "siem" refuses "eve" with 404
    And these settings of a webhook are refused to "ada":
      | settings                   | naming       |
      | {"url": "hooks.example/a"} | url          |
      | {"events": []}             | alert.opened |
      | {"events": ["alert"]}      | alert.opened |
      | {"format": "discord"}      | slack        |
      | {"min_severity": "grave"}  | min_severity |
      | {"max_tlp": "blue"}        | max_tlp      |
    When "ada" deletes the webhook "siem"
    Then every route of the webhook "siem" refuses "ada" with 404
