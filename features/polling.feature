Feature: Polling
  Whatever a source's server does, a poll loses nothing and comes to an end.

  Scenario Outline: A server that misbehaves fails that one poll of <what> with its cause, and changes nothing
    Given a server that may call the feed server, started with "--outbound-timeout 6s --max-ingest-size 1MiB"
    And a senior analyst "sam"
    And the feed server publishes 12 domains as <what>
    And "sam" adds the feed as a source with '{"kind": "<kind>"}'
    And a poll by "sam" brings all that was published
    When the feed server publishes 12 more
    Then after <good> good answers, each of these fails a poll by "sam" and changes nothing:
      | the feed server           | because                        |
      | never answers             | it sent nothing for 3s         |
      | trickles for ever         | took more than 6s              |
      | sends without end         | larger than the limit of 1 MiB |
      | cuts its answers short    | cut short                      |
      | redirects in a circle     | redirects more than 5 times    |
      | asks for a pause of a day | asks for a pause of 24h        |
      | serves an error page      | the server sent a web page     |
      | answers 500               | the server answered 500        |
    When the feed server recovers
    Then a poll by "sam" brings all that was published

    Examples:
      | what               | kind  | good |
      | a list             | list  | 0    |
      | a MISP feed        | misp  | 3    |
      | a TAXII collection | taxii | 1    |

  Scenario: A TAXII server with any of the known quirks is polled without a loss or a loop
    Given a server that may call the feed server
    And a senior analyst "sam"
    Then "sam" gets each object once from a TAXII server that:
      | keeps to the standard                                       |
      | dates 25 objects alike                                      |
      | gives no next                                               |
      | gives no next, dates 25 objects alike                       |
      | gives no next, includes added_after                         |
      | gives no next, includes added_after, dates 25 objects alike |
      | includes added_after                                        |
      | leaves the date out                                         |
      | gives no next, leaves the date out                          |
      | gives no next, sends the date as undefined                  |
      | gives no next, sends a JavaScript date                      |

  Scenario: Of a MISP feed, only the events that have changed are fetched
    Given a server that may call the feed server
    And a senior analyst "sam"
    And the feed server publishes 5 domains as a MISP feed
    And "sam" adds the feed as a source with '{"kind": "misp"}'
    And a poll by "sam" brings all that was published
    And the feed server's requests are counted from now
    When the first event is published again with another domain
    Then a poll by "sam" brings all that was published
    And the feed server has had 2 requests
    And a poll by "sam" brings all that was published
    And the feed server has had 3 requests

  Scenario: A redirect is followed, and the credential stays behind
    Given a server that may call the feed server
    And a senior analyst "sam"
    And the feed server publishes 3 domains as a list
    And "sam" adds the feed as a source with '{"credential": {"header": "Auth-Key", "value": "swordfish"}}'
    When the list moves to another origin
    Then a poll by "sam" brings all that was published
    And only the feed server was sent the header "Auth-Key"

  Scenario: An address that is not public is called only for a tenant that is allowed it
    Given a server started with "--outbound-allow 127.0.0.0/8"
    And a senior analyst "sam"
    And the feed server publishes 3 domains as a list
    When "sam" adds the feed as a source
    Then a poll by "sam" fails, because "127.0.0.1 is not a public address"
    And the feed server has had 0 requests
    When "admin" adds the feed as a source
    Then a poll by "admin" brings all that was published

  Scenario: A bad allowance stops the server
    Then a server started with "--outbound-allow intranet" stops at once, naming "RANGE@TENANT"

  Scenario: One Custody polls another, is killed midway, and ends with exactly its objects
    Given another Custody that holds 6000 indicators
    And a server that may call the feed server
    And a senior analyst "sam"
    And "sam" adds the other Custody as a source
    And a poll by "sam" is part done
    When the server is killed
    And the other Custody revises 10 indicators and gains 10
    And the server is started again
    Then "sam" sees that poll end as "success"
    And a poll by "sam" finds 10 added, 10 changed, 0 unchanged and 0 withdrawn
    And "sam" has exactly the other Custody's objects
    And a poll by "sam" finds 0 added, 0 changed, 0 unchanged and 0 withdrawn
