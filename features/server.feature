Feature: The server and its settings
  One binary serves every API on one port. Each flag has a variable too.

  Scenario: Anyone may ask whether it is alive and ready, and read its documentation
    When "nobody" tries to ask whether the server is alive
    Then the answer's status is "ok"
    When "nobody" tries to ask whether the server is ready
    Then the answer's status is "ready"
    When "nobody" tries to read the API documentation
    Then the page loads nothing from elsewhere

  Scenario: Metrics are for the metrics scope
    Given a scraper "scraper" of the tenant "default"
    And a key "outsider" with the scope "metrics"
    And an add-on "sensor"
    When "scraper" tries to read the metrics
    Then the metrics show no parked event
    But "outsider" is refused with 403 on trying to read the metrics
    And "sensor" is refused with 401 on trying to read the metrics
    And "nobody" is refused with 401 on trying to read the metrics

  Scenario: The first start generates the credentials, and later starts keep them
    Given a server of its own
    And the built-in keys are "intake" and "red team"
    When the server is restarted
    Then the generated credentials were shown once, and are kept for the owner alone
    And the log names the event store as "embedded"
    And "intake" can ingest an object
    And "admin" finds 1 object in the workspace
    But "red team" is refused with 401 on trying to ingest an object
    And the password "admin" does not admit "admin"

  Scenario: The admin's password is read from its variable on the first start only
    Given a server started with "CUSTODY_ADMIN_PASSWORD=first-password"
    When the server is restarted with "CUSTODY_ADMIN_PASSWORD=second-password"
    Then the password "first-password" admits "admin"
    But the password "second-password" does not admit "admin"

  Scenario: The built-in keys follow their variables
    Given a server started with "INTAKE_API_KEY=the-first-intake-key REDTEAM_API_KEY=the-red-team-key"
    And "old" holds the key "the-first-intake-key"
    And "new" holds the key "the-second-intake-key"
    And "red team" holds the key "the-red-team-key"
    Then "old" can ingest an object
    But "red team" is refused with 401 on trying to ingest an object
    When the server is restarted with "INTAKE_API_KEY=the-second-intake-key"
    Then "new" can ingest an object
    But "old" is refused with 401 on trying to ingest an object

  Scenario: A certificate turns on HTTPS
    Given a server with a certificate
    Then it is served over HTTPS
    And "admin" can open an investigation

  Scenario: Blobs go where they are told
    Given a server that keeps its blobs elsewhere
    And an indicator
    When "admin" sends it
    Then the body is among those blobs

  Scenario: The log can be text
    Then a server told to log as text writes no JSON

  Scenario: The events can live in a separate event store
    Given a server with a separate event store
    And an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    And an indicator
    When "ana" sends it into the investigation
    And the server is restarted
    Then it is filed as "confirmed"
    And the log names the event store as "EventStoreDB"

  Scenario: Two processes on one database are one installation
    Given a server started with "--workers 0"
    And an analyst "ana"
    And a second process on the same database, where "ana" is "ana there"
    When "ana" opens the investigation "Nightjar"
    Then "ana there" can read the investigation
    When "ana" sends an indicator into the investigation
    Then "ana there" sees 1 node and 0 edges in the graph
    When "admin" makes "ana" a viewer
    Then "ana there" is refused with 403 on trying to open an investigation
    When "ana" tries to log out
    Then "ana there" is refused with 401 on trying to read the investigation

  Scenario Outline: A setting that cannot work stops the start
    Then a server started with "<setting>" stops at once, naming "<cause>"

    Examples:
      | setting                    | cause            |
      | --workers=-1               | --workers        |
      | --login-rate 0             | --login-rate     |
      | --trusted-proxy nonsense   | --trusted-proxy  |
      | --max-json-size huge       | --max-json-size  |
      | --tls-cert missing.pem     | --tls-key        |
      | --eventstore-url nonsense  | --eventstore-url |
