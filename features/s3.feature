Feature: Blobs in a bucket
  With the event store, Postgres and a bucket outside them, processes keep nothing but a copy of the secrets.

  Scenario: Two processes that share no folder are one installation, which outlives an outage and a move
    Given a bucket
    Then a server with a wrong key for the bucket stops at once, and does not show the key
    Given a server without workers on the bucket, Postgres and a separate event store
    And an analyst "ana"
    And a second process with workers and a copy of the secrets, where "ana" is "ana there"
    Then "ana there" acts as "ana"

    Given a sample "marker.txt" that says "CUSTODY-SELF-TEST-HARMLESS-MARKER"
    When "ana" uploads "marker.txt"
    Then the upload is prioritized
    And the analysis of "marker.txt" becomes completed
    And the static findings of "marker.txt" read:
      | deep_yara_matches | naming "Custody_Self_Test" |

    Given an indicator too large for an event
    When "ana there" sends it
    Then it reads back as sent

    When the bucket goes down
    And "ana" uploads "notes.txt"
    Then it is refused with 503, naming "bucket"
    And the answer says when to try again
    When the bucket is back
    Then "ana" has "notes.txt" analysed
    And no process keeps a file but its secrets, or has shown the bucket's key

    When a backup is restored into another place in the bucket, and the first is lost
    Then "ana" logs in
    And it reads back as sent
    And "ana" downloads "marker.txt" whole, in a zip with the password "infected"
