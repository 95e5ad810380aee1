Feature: A sample is taken in once, analysed, and its results filed by themselves
  In these steps a name in braces stands for an id: that of a file's analysis, an investigation
  or a tenant. A file that no step makes is a harmless note, or a program that Debian ships.

  Rule: Every upload gets a decision

    Background:
      Given a feeder "lab"

    Scenario: A new sample is queued, and ends with a full record
      When "lab" uploads "notes.txt" with "submitter=Night desk"
      Then the upload is queued at priority 5
      And the upload's answer and the analysis give the size and hashes of "notes.txt"
      And the upload's answer reads:
        | sample_name        | notes.txt         |
        | mime_type          | naming text/plain |
        | duplicate_of       | null              |
        | rejection_reason   | null              |
        | yara_matches       | []                |
        | vt.verdict         | unknown           |
        | vt.detection_count | null              |
        | vt.total_engines   | null              |
        | vt.last_seen       | null              |
      And the analysis of "notes.txt" becomes completed
      And the analysis of "notes.txt" reads:
        | sample_name              | notes.txt         |
        | sample_mime_type         | naming text/plain |
        | submitted_at             | a time            |
        | started_at               | a time            |
        | static_completed_at      | a time            |
        | completed_at             | a time            |
        | duration_seconds         | like ^\d+$        |
        | timeout_seconds          | like ^\d+$        |
        | priority                 | 5                 |
        | submitter                | Night desk        |
        | intake_source            | http              |
        | intake_decision          | queued            |
        | intake_notes             | null              |
        | vt_verdict               | unknown           |
        | vt_detection_count       | null              |
        | vt_total_engines         | null              |
        | vt_last_seen             | null              |
        | yara_matches             | []                |
        | imphash                  |                   |
        | ssdeep                   | like ^\d+:.+:     |
        | tlsh                     | like ^T1\w{70}$   |
        | near_duplicate_of        | null              |
        | near_duplicate_score     | null              |
        | quarantine_path          | given             |
        | evasion_observed         | false             |
        | network_isolation        | false             |
        | investigation_id         | null              |
        | investigations           | []                |
        | stages.static.status     | done              |
        | stages.reputation.status | skipped           |
        | stages.reputation.reason | given             |
      And the analysis of "notes.txt" is the same under its legacy name, in capitals and in the list
      And the analysis of "notes.txt" has the history "sample.accepted.v1, analysis.completed.v1"
      And the history shows that the key "lab" caused one "sample.accepted.v1"

    Scenario: Fields may follow the file, and the type comes from the content
      Given the feeder "lab" signs as "Mail gateway"
      When "lab" uploads "t64.exe" followed by "priority=0&name=holiday.jpg&colour=teal"
      Then the upload is queued at priority 0
      And the analysis of "t64.exe" reads:
        | sample_name      | holiday.jpg            |
        | sample_mime_type | like ^application/.*ex |
        | priority         | 0                      |
        | submitter        | Mail gateway           |

    @corpus
    Scenario: A name is only ever metadata
      When "lab" uploads "one.txt" under the filename "C:\Users\o'neil\счёт 請求書's.txt"
      Then the analysis of "one.txt" has sample_name "счёт 請求書's.txt"
      When "lab" uploads "two.txt" with "name=  ../../two.txt "
      Then the analysis of "two.txt" has sample_name "two.txt"
      And the analysis of "one.txt" becomes completed
      When "lab" fetches the results of "one.txt" with "strict=true"
      Then the results pass the OASIS schemas

    Scenario: What fails validation is rejected and recorded, and becomes no job
      Given a sample "empty.txt" that says ""
      When "lab" tries to upload a form without a file
      Then the upload is rejected, naming "file", and that is recorded
      When "lab" uploads "empty.txt"
      Then the upload is rejected, naming "empty", and that is recorded
      When "lab" uploads "notes.txt" with "priority=10"
      Then the upload is rejected, naming "priority", and that is recorded
      When "lab" uploads "notes.txt" followed by "priority=-1"
      Then the upload is rejected, naming "priority", and that is recorded
      When "lab" uploads "notes.txt" with "priority=urgent"
      Then the upload is rejected, naming "priority", and that is recorded
      When "lab" uploads "notes.txt" with "investigation_id=nightjar"
      Then the upload is rejected, naming "investigation_id", and that is recorded
      When "lab" uploads "notes.txt" with "investigation_id={an unknown id}&investigation_link_type=certain"
      Then the upload is rejected, naming "investigation_link_type", and that is recorded
      When "lab" tries to upload JSON as a sample
      Then it is refused with 400, naming "multipart"
      And "lab" lists these analyses:
        | query | names |
        |       |       |
      When "lab" uploads "notes.txt" with "priority=9"
      Then the upload is queued at priority 9

    Scenario Outline: The same bytes are a duplicate of the newest job, unless forced
      Given "lab" uploads "notes.txt"
      And a copy "renamed.txt" of the sample "notes.txt"
      When "lab" uploads "renamed.txt" with "force=<no>"
      Then the upload is a duplicate of "notes.txt"
      And the history shows that the key "lab" caused one "sample.duplicate.v1"
      When "lab" uploads "renamed.txt" with "force=<yes>"
      Then the upload is queued
      When "lab" uploads "notes.txt"
      Then the upload is a duplicate of "renamed.txt"

      Examples:
        | no    | yes  |
        | 0     | 1    |
        | false | true |
        | no    | YES  |

    Scenario: Of fifty identical uploads at once, one is new
      When "lab" uploads "notes.txt" 50 times at once, and one alone is new
      Then "lab" lists these analyses:
        | query | names     |
        |       | notes.txt |

    Scenario: Lists are newest first, and can be filtered and paged
      Given "lab" has "a.txt" analysed with "investigation_id={an unknown id}"
      And "lab" has "b.txt, c.txt" analysed
      Then "lab" lists these analyses:
        | query                              | names               |
        |                                    | c.txt, b.txt, a.txt |
        | limit=2                            | c.txt, b.txt        |
        | limit=2&offset=2                   | a.txt               |
        | limit=200&offset=3                 |                     |
        | sha256={b.txt:sample_hash_sha256}  | b.txt               |
        | sha1={c.txt:sample_hash_sha1}      | c.txt               |
        | md5=+{a.txt:sample_hash_md5}+      | a.txt               |
        | name=b.txt                         | b.txt               |
        | q=B.T                              | b.txt               |
        | q=%25                              |                     |
        | status=Completed                   | c.txt, b.txt, a.txt |
        | status=failed                      |                     |
        | since={b.txt:submitted_at}         | c.txt, b.txt        |
        | since=2020-01-01                   | c.txt, b.txt, a.txt |
        | investigation_id={an unknown id}   | a.txt               |
        | has_investigation=true             | a.txt               |
        | has_investigation=false            | c.txt, b.txt        |
        | has_investigation=false&name=a.txt |                     |

    Scenario: A bad parameter is named, and an unknown id is not found
      Given "lab" has "a.txt" analysed
      Then the sample routes answer so:
        | request                                                                               | lab                          |
        | GET /analyses?limit=0                                                                 | 400 naming limit             |
        | GET /analyses?limit=201                                                               | 400 naming limit             |
        | GET /analyses?offset=-1                                                               | 400 naming offset            |
        | GET /analyses?status=lost                                                             | 400 naming status            |
        | GET /analyses?since=teatime                                                           | 400 naming since             |
        | GET /analyses?has_investigation=maybe                                                 | 400 naming has_investigation |
        | GET /analyses?sha256=abc                                                              | 400 naming sha256            |
        | GET /analyses?sha256=E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855 | 400 naming lower             |
        | GET /analyses/{a.txt}/similar?threshold=1.1                                           | 400 naming threshold         |
        | GET /analyses/{a.txt}/similar?threshold=-0.1                                          | 400 naming threshold         |
        | GET /analyses/{a.txt}/similar?threshold=NaN                                           | 400 naming threshold         |
        | GET /analyses/{a.txt}/similar?flavour=mint                                            | 400 naming flavour           |
        | GET /analyses/{a.txt}/similar?limit=0                                                 | 400 naming limit             |
        | GET /analyses/{a.txt}/similar?limit=101                                               | 400 naming limit             |
        | GET /analyses/{a.txt}/similar?limit=100&threshold=0&flavour=Either                    | 200                          |
        | GET /analyses/not-an-id                                                               | 400                          |
        | GET /jobs/not-an-id                                                                   | 400                          |
        | GET /analyses/not-an-id/bundle                                                        | 400                          |
        | GET /analyses/not-an-id/static                                                        | 400                          |
        | GET /analyses/not-an-id/similar                                                       | 400                          |
        | POST /analyses/not-an-id/investigation                                                | 400                          |
        | GET /analyses/{an unknown id}                                                         | 404                          |
        | GET /jobs/{an unknown id}                                                             | 404                          |
        | GET /analyses/{an unknown id}/bundle                                                  | 404                          |
        | GET /analyses/{an unknown id}/static                                                  | 404                          |
        | GET /analyses/{an unknown id}/similar                                                 | 404                          |
        | GET /analyses/{an unknown id}/sample                                                  | 404                          |
        | POST /analyses/{an unknown id}/investigation                                          | 404                          |
        | POST /analyses/{an unknown id}/quarantine                                             | 404                          |

  Rule: Results land in each tagged investigation

    Background:
      Given a feeder "lab"
      And an analyst "ana"
      And "ana" opens the investigation "Nightjar"

    @corpus
    Scenario: A program submitted with an investigation stands in its graph, with no further call
      When "lab" uploads "t64.exe" with "investigation_id={Nightjar}&investigation_tenant_id=Blue team"
      Then the upload is queued
      And the analysis of "t64.exe" becomes completed
      And the results of "t64.exe" stand in "Nightjar" as confirmed
      And the analysis of "t64.exe" reads:
        | investigation_id        | {Nightjar} |
        | investigation_tenant_id | Blue team  |
        | investigation_link_type | confirmed  |
      When "ana" fetches the results of "t64.exe"
      Then the results are a bundle under one grouping named "Custody sandbox analysis - t64.exe"
      And every result is from the sandbox, and confirmed in "Nightjar"
      And the results hold a grouping with x_sandbox_investigation_tenant_id "Blue team"
      When "ana" fetches the results of "t64.exe" with "strict=true"
      Then the results pass the OASIS schemas

    Scenario: Without evidence of malice, the results claim none
      Given "lab" has "notes.txt" analysed
      When "lab" fetches the results of "notes.txt"
      Then the results are a bundle under one grouping named "Custody sandbox analysis - notes.txt"
      And every result is from the sandbox, and names no investigation
      And the results hold 1 file with hashes.SHA-256 "{notes.txt:sample_hash_sha256}"
      And the results hold 1 malware with malware_types.0 "unknown"
      And the results hold 1 malware with confidence "from 0 to 29"
      And the results hold 1 malware-analysis with result "unknown"
      And the results hold 1 indicator with pattern "naming {notes.txt:sample_hash_sha256}"
      And the results hold 1 indicator with indicator_types.0 "unknown"
      And the results hold a relationship with relationship_type "indicates"
      And the results hold no attack-pattern
      And no result stands in "Nightjar"

    Scenario: A completed job is tagged, and the same tag again changes nothing
      Given "lab" has "notes.txt" analysed
      When "ana" tags "notes.txt" with "investigation_id={Nightjar}"
      Then the answer is 200
      And the answer's sample_name is "notes.txt"
      And the answer's investigation_link_type is "inferred"
      And the results of "notes.txt" soon stand in "Nightjar" as inferred
      When "ana" tags "notes.txt" with "investigation_id={Nightjar}"
      Then the answer is 200
      And the analysis of "notes.txt" has 1 tag
      And the analysis of "notes.txt" has the history "sample.accepted.v1, analysis.completed.v1, sample.tagged.v1"

    Scenario: A job has several tags, and a duplicate adds its own
      Given "ana" opens the investigation "Kestrel"
      And "ana" opens the investigation "Osprey"
      And "lab" has "notes.txt" analysed with "investigation_id={Nightjar}&investigation_link_type=Suggested"
      When "lab" uploads "notes.txt" with "investigation_id={Kestrel}"
      Then the upload is a duplicate of "notes.txt"
      When "lab" tags "notes.txt" with "investigation_id={Osprey}&link_type=suggested&tenant_id=Blue team"
      Then the analysis of "notes.txt" has 3 tags
      And the analysis of "notes.txt" reads:
        | investigation_id        | {Osprey}  |
        | investigation_link_type | suggested |
        | investigation_tenant_id | Blue team |
      And the results of "notes.txt" stand in "Nightjar" as suggested
      And the results of "notes.txt" soon stand in "Kestrel" as confirmed
      And the results of "notes.txt" soon stand in "Osprey" as suggested
      And "lab" lists these analyses:
        | query                       | names     |
        | investigation_id={Nightjar} | notes.txt |
      When "lab" fetches the results of "notes.txt"
      Then every result is from the sandbox, and suggested in "Osprey"
      When "lab" fetches the results of "notes.txt" with "investigation_id={Kestrel}"
      Then every result is from the sandbox, and confirmed in "Kestrel"

    Scenario: A bad tag is refused
      Given "lab" uploads "notes.txt"
      When "ana" tags "notes.txt" with "link_type=confirmed"
      Then it is refused with 400, naming "investigation_id"
      When "ana" tags "notes.txt" with "investigation_id=nightjar"
      Then it is refused with 400, naming "investigation_id"
      When "ana" tags "notes.txt" with "investigation_id={Nightjar}&link_type=certain"
      Then it is refused with 400, naming "link_type"
      And the analysis of "notes.txt" has 0 tags

    Scenario: A tag has the rights of whoever set it, and its tenant is a label that grants nothing
      Given a feeder "rival" of tenant "globex"
      And an analyst "bob"
      When "rival" has "theirs.txt" analysed with "investigation_id={Nightjar}&investigation_tenant_id={home}"
      Then no result stands in "Nightjar"
      When "bob" has "his.txt" analysed with "investigation_id={Nightjar}&investigation_link_type=confirmed"
      Then the results of "his.txt" stand in "Nightjar" as suggested
      When "lab" has "ours.txt" analysed
      And "bob" tags "ours.txt" with "investigation_id={Nightjar}&link_type=confirmed"
      Then the results of "ours.txt" soon stand in "Nightjar" as suggested
      When "ana" has "hers.txt" analysed with "investigation_id={Nightjar}&investigation_tenant_id={globex}"
      Then the results of "hers.txt" stand in "Nightjar" as confirmed

    Scenario: A filed hash is a gap until this tenant has analysed the file
      Given a feeder "rival" of tenant "globex"
      And "ana" brings the hash of "notes.txt" into the investigation
      And "rival" has "notes.txt" analysed
      Then gap detection finds that hash unanalysed
      When "lab" has "notes.txt" analysed
      Then gap detection finds no hash unanalysed

  Rule: Archives are unpacked, within limits

    Scenario: Each member becomes a job with its parent's tags
      Given an analyst "ana"
      And "ana" opens the investigation "Nightjar"
      And a zip "mail.zip" of "a.txt, docs/b.txt, ../../c.txt"
      When "ana" uploads "mail.zip" with "investigation_id={Nightjar}&investigation_link_type=suggested"
      Then the members of "mail.zip" are "a.txt, b.txt, c.txt"
      And the analysis of "b.txt" becomes completed
      And the results of "b.txt" stand in "Nightjar" as suggested

    Scenario Outline: A zip locked by <cipher> opens with the password given, or with "infected"
      Given a feeder "lab"
      And a zip "given.zip" of "a.txt, b.txt", locked by <cipher> with "Tr0ub4dor-<cipher>"
      And a zip "customary.zip" of "c.txt", locked by <cipher> with "infected"
      And a zip "fallback.zip" of "d.txt", locked by <cipher> with "infected"
      And a zip "shut.zip" of "e.txt", locked by <cipher> with "nobody-knows"
      When "lab" uploads "given.zip" followed by "password=Tr0ub4dor-<cipher>"
      And "lab" uploads "customary.zip"
      And "lab" uploads "fallback.zip" with "password=Tr0ub4dor-<cipher>"
      And "lab" uploads "shut.zip" with "password=Tr0ub4dor-<cipher>"
      Then the members of "given.zip" are "a.txt, b.txt"
      And the members of "customary.zip" are "c.txt"
      And the members of "fallback.zip" are "d.txt"
      And the members of "shut.zip" are ""
      And the analysis of "shut.zip" has intake_notes "naming encrypted, not analysed"
      And the history never mentions "Tr0ub4dor"
      And the server's log never mentions the archive password "Tr0ub4dor"

      Examples:
        | cipher    |
        | ZipCrypto |
        | AES       |

    Scenario: A document or a package stays whole, and a broken zip does no harm
      Given a feeder "lab"
      And a zip "letter.docx" of "[Content_Types].xml, _rels/.rels, word/document.xml"
      And a zip "tool.jar" of "META-INF/MANIFEST.MF, Main.class"
      And a zip "game.apk" of "AndroidManifest.xml, classes.dex"
      And a zip "whole.zip" of "a.txt"
      And a copy "broken.zip" of the sample "whole.zip" cut after 100 bytes
      When "lab" has "letter.docx, tool.jar, game.apk, broken.zip" analysed
      Then "lab" lists these analyses:
        | query | names                                       |
        |       | broken.zip, game.apk, tool.jar, letter.docx |
      And the analysis of "broken.zip" has intake_notes "given"

    Scenario: Past a limit the rest is not unpacked, and the job says so
      Given a server started with "--max-sample-size 64KiB --max-archive-members 3 --max-archive-size 100KiB --max-archive-depth 2"
      And a sample "fits.bin" of 65536 random bytes
      And a sample "over.bin" of 65537 random bytes
      When "admin" uploads "fits.bin"
      Then the upload is queued
      When "admin" uploads "over.bin"
      Then the upload is rejected, naming "max-sample-size", and that is recorded

      Given a zip "many.zip" of "a.txt, b.txt, c.txt, d.txt, e.txt"
      When "admin" uploads "many.zip"
      Then the members of "many.zip" are "a.txt, b.txt, c.txt"
      And the analysis of "many.zip" has intake_notes "naming members"

      Given a sample "first.txt" that lists 1100 URLs twice
      And a sample "second.txt" that lists 1101 URLs twice
      And a zip "large.zip" of "first.txt, second.txt"
      When "admin" uploads "large.zip"
      Then the members of "large.zip" are "first.txt"
      And the analysis of "large.zip" has intake_notes "given"

      Given a zip "inner.zip" of "core.txt"
      And a zip "middle.zip" of "inner.zip"
      And a zip "outer.zip" of "middle.zip"
      When "admin" uploads "outer.zip"
      Then the members of "outer.zip" are "middle.zip"
      And the members of "middle.zip" are "inner.zip"
      And the members of "inner.zip" are ""
      And the analysis of "inner.zip" has intake_notes "like deep|depth"

  Rule: A sample is handed out with care

    Background:
      Given a feeder "lab"
      And an analyst "ana"
      And "lab" has "notes.txt" analysed

    Scenario: A download is locked, and recorded
      Then "ana" downloads "notes.txt" whole, in a zip with the password "infected"
      And the history shows that the user "ana" caused one "sample.downloaded.v1"

    Scenario: A held job is neither downloaded nor exported until it is released
      When "ana" quarantines "notes.txt"
      Then the analysis of "notes.txt" has status "quarantined"
      And "lab" lists these analyses:
        | query              | names     |
        | status=quarantined | notes.txt |
        | status=completed   |           |
      And the sample routes answer so:
        | request                          | lab | ana |
        | GET /analyses/{notes.txt}/sample | 409 | 409 |
        | GET /analyses/{notes.txt}/bundle | 409 | 409 |
      When "lab" uploads "notes.txt"
      Then the upload is a duplicate of "notes.txt"
      When "ana" releases the sample "notes.txt"
      Then the analysis of "notes.txt" has status "completed"
      And the sample routes answer so:
        | request                                 | ana |
        | GET /analyses/{notes.txt}/bundle        | 200 |
        | DELETE /analyses/{notes.txt}/quarantine | 409 |
      And the history shows that the user "ana" caused one "sample.quarantined.v1"
      And the history shows that the user "ana" caused one "sample.released.v1"

    Scenario: Each route answers by role, scope and tenant
      Given a viewer "vic"
      And an auditor "aud"
      And an add-on "sensor"
      And "forger" holds the key "not-a-key"
      And an admin "eve" of tenant "globex"
      Then the sample routes answer so:
        | request                                  | nobody | forger | sensor | vic | aud | eve | lab | ana |
        | POST /submit                             | 401    | 401    | 401    | 403 | 403 | 202 | 202 | 202 |
        | GET /analyses                            | 401    | 401    | 401    | 200 | 200 | 200 | 200 | 200 |
        | GET /analyses/{notes.txt}                | 401    | 401    | 401    | 200 | 200 | 404 | 200 | 200 |
        | GET /jobs/{notes.txt}                    | 401    | 401    | 401    | 200 | 200 | 404 | 200 | 200 |
        | GET /analyses/{notes.txt}/bundle         | 401    | 401    | 401    | 200 | 200 | 404 | 200 | 200 |
        | GET /analyses/{notes.txt}/static         | 401    | 401    | 401    | 200 | 200 | 404 | 200 | 200 |
        | GET /analyses/{notes.txt}/similar        | 401    | 401    | 401    | 200 | 200 | 404 | 200 | 200 |
        | GET /analyses/{notes.txt}/sample         | 401    | 401    | 401    | 403 | 403 | 404 | 200 | 200 |
        | POST /analyses/{notes.txt}/investigation | 401    | 401    | 401    | 403 | 403 | 404 | 200 | 200 |
        | POST /analyses/{notes.txt}/quarantine    | 401    | 401    | 401    | 403 | 403 | 404 |     |     |
        | DELETE /analyses/{notes.txt}/quarantine  | 401    | 401    | 401    | 403 | 403 | 404 |     |     |

    Scenario: A user reads by token, or by cookie with its CSRF token, and a key alone decides
      Given "ana" makes a token "script"
      And an analyst "bob"
      And "bob" also sends the key "not-a-key"
      When "ana" leaves out the CSRF token
      Then the sample routes answer so:
        | request       | script | ana | bob |
        | GET /analyses | 200    | 401 | 401 |

    Scenario: Nothing of another tenant shows in a list, a duplicate check or a similarity result
      Given a feeder "rival" of tenant "globex"
      And a copy "theirs.txt" of the sample "notes.txt"
      When "rival" has "theirs.txt" analysed
      Then "rival" lists these analyses:
        | query | names      |
        |       | theirs.txt |
      And the analysis of "theirs.txt" has near_duplicate_of "null"
      And the neighbours of "theirs.txt" with "threshold=0" are ""

  Rule: The queue and the record outlive the process

    Scenario: Jobs wait for a worker, then run lowest priority first, then oldest; a held one does not run
      Given an empty folder "blobs"
      And a sample server started with "--workers 0 --blob-url {blobs}"
      And "admin" opens the investigation "Nightjar"
      And "admin" uploads "late.txt" with "priority=9"
      And "admin" uploads "older.txt"
      And "admin" uploads "held.txt" with "priority=0"
      And "admin" uploads "newer.txt"
      And "admin" uploads "urgent.txt" with "priority=1"
      And "admin" tags "older.txt" with "investigation_id={Nightjar}"
      And "admin" quarantines "held.txt"
      Then the analysis of "older.txt" reads:
        | status              | queued     |
        | started_at          | null       |
        | static_completed_at | null       |
        | completed_at        | null       |
        | duration_seconds    | 0          |
        | ssdeep              |            |
        | investigation_id    | {Nightjar} |
      And the quarantine path of "older.txt" is its key in "{blobs}"
      And the sample routes answer so:
        | request                           | admin |
        | GET /analyses/{older.txt}/bundle  | 409   |
        | GET /analyses/{older.txt}/static  | 404   |
        | GET /analyses/{older.txt}/similar | 200   |
      And no result stands in "Nightjar"
      When the sample server is restarted with "--workers 1 --blob-url {blobs}"
      Then the analyses complete, having started in the order "urgent.txt, older.txt, newer.txt, late.txt"
      And the results of "older.txt" stand in "Nightjar" as inferred
      And the analysis of "held.txt" reads:
        | status     | quarantined |
        | started_at | null        |
      When "admin" releases the sample "held.txt"
      Then the analysis of "held.txt" becomes completed

    Scenario: A job that failed makes no later upload a duplicate
      Given an empty folder "blobs"
      And a sample server started with "--workers 0 --blob-url {blobs}"
      And the built-in keys are "intake" and "red team"
      And "red team" is refused with 401 on trying to list the analyses
      And "intake" uploads "notes.txt"
      And the bytes of "notes.txt" are lost from "{blobs}"
      When the sample server is restarted with "--blob-url {blobs}"
      Then the analysis of "notes.txt" becomes failed
      And the sample routes answer so:
        | request                          | intake |
        | GET /analyses/{notes.txt}/bundle | 409    |
      When "intake" uploads "notes.txt"
      Then the upload is queued
      And the analysis of "notes.txt" becomes completed

    Scenario: The same answers after a rebuild
      Given a server of its own
      And "admin" opens the investigation "Nightjar"
      And a copy "patched.exe" of the sample "t64.exe" with a few bytes changed
      And a zip "mail.zip" of "notes.txt"
      And "admin" has "t64.exe, mail.zip" analysed with "investigation_id={Nightjar}"
      And the members of "mail.zip" are "notes.txt"
      And the analysis of "notes.txt" becomes completed
      And "admin" has "patched.exe, later.txt" analysed
      And "admin" tags "later.txt" with "investigation_id={Nightjar}"
      And the results of "later.txt" soon stand in "Nightjar" as inferred
      And "admin" quarantines "notes.txt"
      And "admin" notes every answer about the samples
      When the read models are rebuilt
      Then "admin" gets the same answers about the samples
      When "admin" uploads "t64.exe"
      Then the upload is a duplicate of "t64.exe"
