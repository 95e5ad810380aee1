Feature: What a file holds is opened within limits, and what was not opened never looks examined

  Rule: The cause is named

    Scenario: Damaged, unknown and endless files are incomplete
      Given a server started with "--max-archive-size 1MiB"
      And a zip "whole.zip" of "a.txt"
      And a copy "broken.zip" of the sample "whole.zip" cut after 100 bytes
      And a sample "letter.rtf" that says "{\rtf1 Dear colleague}"
      And a sample "endless.gz" that unpacks to 32 MiB
      And a zip "4.zip" of "core.txt"
      And a zip "3.zip" of "4.zip"
      And a zip "2.zip" of "3.zip"
      And a zip "deep.zip" of "2.zip"
      When "admin" has "broken.zip, letter.rtf, endless.gz, deep.zip, whole.zip" analysed
      Then "broken.zip" was not opened, because of "damaged"
      And "letter.rtf" was not opened, because of "no reader for RTF"
      And "endless.gz" was not opened, because of "--max-archive-size"
      And the members of "endless.gz" are ""
      And "deep.zip" was not opened, because of "--max-archive-depth"
      And the analysis of "deep.zip" has intake_notes "naming --max-archive-depth"
      And "whole.zip" was opened whole
      And the static findings of "broken.zip" read:
        | content.format          | archive    |
        | content.findings.0.code | not_opened |
        | content.links           | []         |
        | content.mail            | null       |

      When the process that reads "admin"'s upload of "4.zip" dies
      Then "4.zip" was not opened, because of "its reader was stopped"
      When "admin" asks for "4.zip" to be analysed again
      Then "4.zip" was opened whole

    Scenario: Without static analysis only archives are opened
      Given a sample server started with "STATIC_ANALYSIS_ENABLED=0"
      And a sample "page.html" that says "<html><script>alert(1)</script></html>"
      And a zip "pages.zip" of "page.html"
      When "admin" uploads "pages.zip"
      Then the members of "pages.zip" are "page.html"
      And "pages.zip" was not opened, because of "STATIC_ANALYSIS_ENABLED"

  Rule: A password or a tag can come later

    Background:
      Given an analyst "ana"
      And "ana" opens the investigation "Nightjar"

    Scenario: Another password is no duplicate while something stays encrypted
      Given a zip "locked.zip" of "minutes.txt", locked by ZipCrypto with "Marsh-harrier-7"
      And a zip "parcel.zip" of "locked.zip"
      And "ana" has "parcel.zip" analysed with "password=Hen-harrier-2"
      Then "parcel.zip" was not opened, because of "encrypted"
      When "ana" uploads "parcel.zip" with "password=Hen-harrier-2"
      Then the upload is a duplicate of "parcel.zip"
      When "ana" uploads "parcel.zip"
      Then the upload is a duplicate of "parcel.zip"
      When "ana" uploads "parcel.zip" with "password=Marsh-harrier-7"
      Then the upload is queued
      And "parcel.zip" was opened whole
      When "ana" uploads "parcel.zip" with "password=Pallid-harrier-9"
      Then the upload is a duplicate of "parcel.zip"

    Scenario: The stored bytes are analysed again, with a password
      Given a viewer "vic"
      And a feeder "rival" of tenant "globex"
      And a zip "locked.zip" of "agenda.txt", locked by ZipCrypto with "Stone-curlew-4"
      And "ana" has "locked.zip" analysed with "investigation_id={Nightjar}&priority=3"
      When "ana" asks for "locked.zip" to be analysed again with "password=Stone-curlew-4"
      Then the upload is queued at priority 3
      And the members of "locked.zip" are "agenda.txt"
      And the results of "agenda.txt" soon stand in "Nightjar" as confirmed
      And the history never mentions "Stone-curlew"
      When "ana" asks for "locked.zip" to be analysed again
      Then the members of "locked.zip" are "agenda.txt"
      When "ana" quarantines "locked.zip"
      Then the sample routes answer so:
        | request                               | vic | rival | ana                    |
        | POST /analyses/{locked.zip}/reanalyse | 403 | 404   | 409 naming quarantined |

    Scenario: A late tag reaches the children at every depth, and leaves a child's own change alone
      Given a zip "inner.zip" of "roster.txt"
      And a zip "outer.zip" of "inner.zip"
      And "ana" uploads "outer.zip"
      And the members of "outer.zip" are "inner.zip"
      And the members of "inner.zip" are "roster.txt"
      And the analysis of "roster.txt" becomes completed
      When "ana" tags "outer.zip" with "investigation_id={Nightjar}&link_type=suggested"
      Then the tag for "Nightjar" reaches "roster.txt"
      And the results of "roster.txt" soon stand in "Nightjar" as suggested
      When "ana" tags "inner.zip" with "investigation_id={Nightjar}&link_type=confirmed"
      And "ana" opens the investigation "Kestrel"
      And "ana" tags "outer.zip" with "investigation_id={Kestrel}"
      Then the tag for "Kestrel" reaches "roster.txt"
      And the analysis of "inner.zip" has investigations.0.link_type "confirmed"
