Feature: Repeating a request
  A client that has lost an answer sends the request again with its Idempotency-Key, and nothing happens twice.

  Scenario: Every request that creates or starts something can be repeated
    Given a server with gates 1 and 2 open
    When "admin" sends every kind of POST with a key, but for
      | route                         | key     | because                                            |
      | /api/auth/login               | ignored | each login is a session of its own                 |
      | /api/auth/logout              | ignored | the caller is gone after it                        |
      | /api/v1/engage/kill           | ignored | the switch must always act                         |
      | /api/lookup                   | ignored | it records nothing                                 |
      | /api/rules/check              | ignored | it records nothing                                 |
      | /api/sources/preview          | ignored | it records nothing                                 |
      | /api/names                    | ignored | it records nothing                                 |
      | /api/jobs/{id}/cancel         | taken   | it starts nothing, and a job ends only once        |
      | /api/v1/runs/{id}/cancel      | taken   | it starts nothing, and a run ends only once        |
    Then each repeat gets the first answer, and appends nothing
    And each key is refused with another body or query
    And all that each request appended shares a correlation id of its own
    And no secret, password or key is kept with the answers
    When the server is killed
    And the server is started again
    Then each repeat gets the first answer, and appends nothing
    And each repeat in a second process gets the first answer, and appends nothing

  Scenario: The server dies between an append and its answer
    Given a server with gates 1 and 2 open
    And no answer to a request with a key gets stored
    When "admin" sends every kind of POST with a key
    And the server is killed
    And answers get stored again
    And the server is started again
    Then each key is refused with another body or query
    And each repeat gets the first answer, and appends nothing
    And each repeat gets the first answer, and appends nothing
    And the data folder holds "quoll-passphrase"
    When the sample that was reanalysed with a password is erased
    Then the data folder holds nothing of "quoll-passphrase"

  Scenario: Repeats that race in two processes do the work once
    Given a server of its own
    And an analyst "ana"
    And a second process on the same database, where "ana" is "ana elsewhere"
    When "ana" and "ana elsewhere" each open an investigation 8 times at once, all with one key
    Then all of them got one investigation, which is the only one that "ana" has

  Scenario: A key belongs to its caller and its path, and a refusal does not use it up
    Given an analyst "ana"
    And an analyst "bob"
    Then one key opens an investigation for "ana" and another for "bob", and takes a note in each of two
    And "ana" mends a refused request and sends it with the same key
    And "ana" sends an upload that broke off again with the same key
    And a malformed body that "ana" repeats with its key is recorded once
    And a key of 256 bytes from "ana" is refused

  Scenario: A request without a key has one correlation id too
    Given a server with gates 1 and 2 open
    Then the scenario and the run that a probe by "admin" makes share a correlation id
