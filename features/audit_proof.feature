Feature: The history can be proved
  The events form a Merkle tree. An auditor keeps a signed checkpoint, and can check a pack against it with no server.

  Scenario: Checkpoints and proofs verify with Go's own transparency log packages
    Given a server of its own
    And the auditor keeps the key and a checkpoint
    And a bundle of 1300 indicators
    And "admin" sends it
    And "admin" waits for the ingest to complete
    Then a new checkpoint is signed by the kept key, and covers the whole history of over 1300 events
    And the events 1, 2, 255, 256, 257, 512, 513, 1024, 1025, 1300 and the last are proved to be in it
    And the trees of 1, 3, 256, 511, 512, 513, 1024, 1299 events and the kept one are proved to be its prefixes
    And these proofs are refused:
      | query                   | naming                   |
      |                         | either sequence          |
      | sequence=1&from=1       | either sequence          |
      | sequence=0              | sequence                 |
      | sequence=first          | sequence                 |
      | sequence=9&size=8       | sequence must be at most |
      | from=9&size=8           | from must be at most     |
      | sequence=1&size=9999999 | where the history ends   |

  @auditor
  Scenario: Proof spans tenants, so it is for the auditors of the installation
    Given an auditor "aud" of tenant "default"
    And an analyst "ana" of tenant "default"
    And an admin "gus" of tenant "globex"
    Then "aud" can get the verifier key
    And "aud" can get a checkpoint
    And "aud" can get a proof
    But the key, checkpoints, proofs and packs are refused to "ana", naming "audit.read"
    And the key, checkpoints, proofs and packs are refused to "gus", naming "span tenants"

  @auditor
  Scenario: The log seals itself after a write and at shutdown, and is otherwise left alone
    Given a server of its own
    When "admin" opens the investigation "Nightjar"
    Then a seal covers the opening within 5 seconds
    And two checkpoints in a row are the same bytes, and add no event
    When "admin" opens the investigation "Heron"
    And the server is stopped
    Then the last event in the store is a seal of all before it

  @auditor
  Scenario: A true pack verifies offline, and a false one is named for what it is
    Given a server of its own
    And "admin" opens the investigation "Nightjar"
    And "admin" sends an indicator into the investigation
    And the auditor keeps the key and a checkpoint
    And the auditor downloads a pack
    And "admin" opens the investigation "Heron"
    And the auditor keeps a later checkpoint
    And the server is stopped
    Then the pack verifies against what the auditor kept, with no server and no other program
    But verifying fails, and names the fault:
      | fault                   | naming                          |
      | a changed byte          | events were changed             |
      | a dropped event         | events were dropped             |
      | an added event          | events were added               |
      | two swapped events      | swapped                         |
      | a missing blob          | is missing                      |
      | an altered blob         | has been altered                |
      | an added file           | "readme.txt" was added          |
      | an altered checkpoint   | checkpoint.txt has been changed |
      | another key in the pack | wrong key                       |
      | another kept key        | wrong key                       |
      | a later kept checkpoint | the tail was cut                |

  @auditor
  Scenario: A pack holds no secret, and samples only on request
    Given a server of its own
    And an analyst "ana"
    And "ana" makes a token "script"
    And a feeder "lab"
    And a sample "notes.txt" that says "a harmless sample"
    And a zip "locked.zip" of "notes.txt", locked by ZipCrypto with "Tr0ub4dor"
    And "lab" has "locked.zip" analysed with "password=Tr0ub4dor"
    And the members of "locked.zip" are "notes.txt"
    And the auditor keeps the key and a checkpoint
    When the auditor downloads a pack
    Then the pack holds no secret of the installation or of "ana, script, lab", nor the archive password "Tr0ub4dor"
    And the pack lacks the sample that says "a harmless sample"
    And the pack verifies against what the auditor kept, with no server and no other program
    When the auditor downloads a pack with the samples
    Then the pack holds no secret of the installation or of "ana, script, lab", nor the archive password "Tr0ub4dor"
    And the pack holds the sample that says "a harmless sample"
    And the pack verifies against what the auditor kept, with no server and no other program

  @auditor
  Scenario: An event that is edited in the store stops whatever would pass it on
    Given a server of its own
    And "admin" opens the investigation "Nightjar"
    And the auditor notes the time
    And the auditor keeps the key and a checkpoint
    When "Nightjar" is changed to "Nightowl" in the event store
    And "admin" tries to get an audit pack
    Then it is refused with 409, naming "the log has been altered"
    When "admin" asks for the investigation as of that time
    Then the answer's title is "Nightjar"
    And a rebuild stops, naming "the log has been altered"
    And a backup stops, naming "the log has been altered", and leaves no file
    And the investigation's title is "Nightjar"
    When the server is restarted with "--replay-past"
    And "admin" asks for the investigation as of that time
    Then it is refused with 409, naming "the log has been altered"
