Feature: Erasing samples and logs
  An erasure is an event that names the hashes. After it the bytes are gone, and their absence is no fault.

  @auditor
  Scenario: An erased batch is gone from the store and from backups, and its bytes do not come back
    Given a server of its own
    And "admin" has sent the log "mistake"
    And "admin" has sent the log "other"
    When "admin" erases the log "mistake"
    Then the store holds the log "other", and not "mistake"
    And "admin" reads that the log "mistake" is erased
    When "admin" erases the log "mistake"
    Then it is refused with 409, naming "already erased"
    When "admin" has sent the log "mistake"
    Then the store holds the log "other", and not "mistake"
    When a backup is taken with the server stopped
    And the backup is restored into the embedded event store, and served with workers
    Then the store holds the log "other", and not "mistake"
    And "admin" reads that the log "mistake" is erased
    When the auditor keeps the key and a checkpoint
    And the auditor downloads a pack with the samples
    Then the pack verifies against what the auditor kept, with no server and no other program
    When the log "other" is deleted from the store by hand
    Then a backup stops, naming "not in the store", and leaves no file

  Scenario: Bytes that another tenant also sent stay until it erases them too
    Given a server of its own
    And an admin "otto" of tenant "globex"
    And an analyst "ana" of tenant "default"
    And "admin" has sent the log "shared"
    When "otto" erases the log "shared"
    Then it is refused with 404
    When "ana" erases the log "shared"
    Then it is refused with 403
    When "admin" erases the log "shared"
    And "otto" has sent the log "shared"
    And "otto" has sent the log "both"
    And "admin" has sent the log "both"
    And "admin" erases the log "both"
    And "otto" erases the log "shared"
    Then the store holds the log "both", and not "shared"

  Scenario: An erasure that no worker has begun is finished after a kill
    Given a server of its own
    And "admin" has sent the log "mistake"
    And "admin" has sent the log "other"
    And the server is restarted with "--workers 0"
    When "admin" erases the log "mistake", and the server is killed before it answers
    And the server is restarted with "--workers 1"
    Then the store soon holds the log "other", and not "mistake"

  Scenario Outline: Logs are erased by age: <retention>
    Given a server started with "--log-retention <retention>"
    When "admin" has sent the log "old"
    Then the store soon holds no log
    And "admin" reads that the log "old" is erased
    And a sweep by "admin" does not claim to be complete

    Examples:
      | retention |
      | 0         |
      | 1s        |

  @auditor
  Scenario: An erased mail is gone with all that it holds, and the history is still whole
    Given a server of its own
    And a sample "payslip.txt" that says "Net pay of a quokka keeper"
    And a zip "pay.zip" of "payslip.txt", locked by ZipCrypto with "wombat-passphrase"
    And a mail "private.eml" from "hr@erasure.example" that says "The diagnosis is numbat fever", with "pay.zip"
    And a sample "other.txt" that says "An unrelated bilby"
    And "admin" has "private.eml" analysed with "password=wombat-passphrase"
    And "admin" uploads "private.eml" with "password=wombat-passphrase"
    And the upload is a duplicate of "private.eml"
    And "admin" has "private.eml" analysed with "force=1"
    And "admin" has "other.txt" analysed
    And the members of "private.eml" are "pay.zip"
    And the present sequence is noted as "before"
    And the data folder holds "quokka keeper, wombat-passphrase, numbat fever"
    When "admin" erases the sample "private.eml"
    Then the data folder holds nothing of "quokka keeper, wombat-passphrase, numbat fever"
    And the data folder holds "unrelated bilby"
    And the analysis of "pay.zip" reads:
      | erased     | true   |
      | erased_at  | a time |
      | erasure_id | given  |
    And the sample routes answer so:
      | request                                           | admin             |
      | GET /analyses/{private.eml}/sample                | 410 naming erased |
      | GET /analyses/{private.eml}/static                | 410 naming erased |
      | GET /analyses/{private.eml}/bundle                | 410 naming erased |
      | GET /analyses/{private.eml}/similar               | 410 naming erased |
      | GET /analyses/{pay.zip}/sample                    | 410 naming erased |
      | GET /analyses/{private.eml}?as_of={before}        | 200               |
      | GET /analyses/{private.eml}/static?as_of={before} | 410 naming erased |
      | GET /analyses/{private.eml}/bundle?as_of={before} | 410 naming erased |
      | POST /analyses/{private.eml}/investigation        | 410 naming erased |
      | POST /analyses/{private.eml}/reanalyse            | 410 naming erased |
      | GET /analyses/{other.txt}/static?as_of={before}   | 200               |
    And a replay that stops at "before" knows "private.eml", and says that its findings are erased
    When "admin" erases the sample "private.eml"
    Then it is refused with 409, naming "already erased"
    When the read models are rebuilt
    And a backup is taken with the server stopped
    And the backup is restored into the embedded event store, and served with workers
    Then the data folder holds nothing of "quokka keeper, wombat-passphrase, numbat fever"
    When the auditor keeps the key and a checkpoint
    And the auditor downloads a pack with the samples
    Then the pack verifies against what the auditor kept, with no server and no other program
    When "admin" has "private.eml" analysed
    Then the data folder holds "numbat fever"
    When the static findings of "other.txt" are deleted from the store by hand
    Then a backup stops, naming "not in the store", and leaves no file

  Scenario: Another tenant keeps its own copy, and searches pass over what is erased
    Given the signature scanner is installed
    And an admin "ada" of tenant "initech"
    And an analyst "ana" of tenant "initech"
    And an admin "otto" of tenant "globex"
    And a sample "base" of 40000 random bytes
    And a sample "twin" that shares 97% of "base"
    And a copy "theirs" of the sample "twin"
    And "ada" has "base, twin" analysed
    And "otto" has "theirs" analysed
    And the neighbours of "base" are "twin near_duplicate"
    When "otto" erases the sample "twin"
    Then it is refused with 404
    When "ana" erases the sample "twin"
    Then it is refused with 403
    When "ada" erases the sample "twin"
    Then "otto" downloads "theirs" whole, in a zip with the password "infected"
    And the sample routes answer so:
      | request                       | ada | otto |
      | GET /analyses/{twin}/sample   | 410 | 404  |
      | GET /analyses/{twin}/static   | 410 | 404  |
      | GET /analyses/{theirs}/static | 404 | 200  |
    And the neighbours of "base" are ""
    When "ada" writes the yara rule "Any":
      """
      rule Any { condition: filesize > 0 }
      """
    Then a hunt by "ada" with the YARA rule "Any" ends with:
      | result.samples_scanned    | 1      |
      | result.hits.0.analysis_id | {base} |

  Scenario: A sample is erased before its analysis, across a kill, during its analysis, and by age
    Given a server started with "--workers 0"
    And a sample "queued.txt" that says "A dunnart waits"
    And "admin" uploads "queued.txt"
    When "admin" erases the sample "queued.txt", and the server is killed before it answers
    Then the data folder holds "dunnart waits"
    When the server is restarted with "--workers 2"
    Then the data folder soon holds nothing of "dunnart waits"
    And the analysis of "queued.txt" becomes failed
    And the analysis of "queued.txt" has intake_notes "naming erased"

    Given a zip "many.zip" of 40 files that say "A potoroo runs"
    When "admin" uploads "many.zip"
    And a member of "many.zip" has been accepted
    And "admin" erases the sample "many.zip"
    Then the data folder holds nothing of "potoroo runs"

    Given a sample "old.txt" that says "A bettong ages"
    And a zip "old.zip" of "old.txt"
    And "admin" has "old.zip" analysed
    When the server is restarted with "--sample-retention 1s"
    Then the analysis of "old.zip" is soon erased
    And the data folder soon holds nothing of "bettong ages"

  Scenario: An erased sample leaves the bucket, whichever process does the work
    Given a bucket
    And a server without workers on the bucket, Postgres and a separate event store
    And an admin "ana"
    And a second process with workers and a copy of the secrets, where "ana" is "ana there"
    And a sample "note.txt" that says "A private echidna"
    And "ana" has "note.txt" analysed
    And the bucket holds "private echidna"
    When "ana" erases the sample "note.txt"
    Then the erasure has given up 2 blobs
    And the bucket holds nothing of "private echidna"
    And no process keeps a file but its secrets, or has shown the bucket's key
