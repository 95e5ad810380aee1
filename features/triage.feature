Feature: A reported mail, from upload to verdict

  Background:
    Given a senior analyst "sam"
    And "sam" opens the investigation "Nightjar"

  Rule: The verdict is the worst of a file and of all that it holds

    Background:
      Given a Word document "invoice.docx" that links to "https://pay.evil.example/login"
      And a zip "invoice.zip" of "invoice.docx", locked by AES with "Tulip-7731"
      And a mail "reported.eml" from "billing@sender.example" that says "The password is Tulip-7731", with "invoice.zip"

    Scenario: A mail whose encrypted archive holds a document with a known link is malicious, and lands whole
      Given an auditor "aud"
      And the ingest "Feed" brings:
        | name | value        |
        | Evil | evil.example |
      When "sam" uploads "reported.eml" with "investigation_id={Nightjar}"
      Then the verdict on "reported.eml" becomes malicious
      And the members of "reported.eml" are "invoice.zip"
      And the members of "invoice.zip" are "invoice.docx"
      And "aud" finds that "invoice.docx" was marked amber from its acceptance on
      And the analysis of "reported.eml" reads:
        | verdict.reasons.0.code        | known_indicator                |
        | verdict.reasons.0.message     | naming indicator evil.example  |
        | verdict.reasons.0.value       | https://pay.evil.example/login |
        | verdict.reasons.0.analysis_id | {invoice.docx}                 |
      And the results of "reported.eml" stand in "Nightjar" as confirmed
      And the results of "invoice.docx" stand in "Nightjar" as confirmed
      And the one alert is of "reported.eml", and reads:
        | kind        | sample |
        | severity    | high   |
        | count       | 1      |
        | tlp         | amber  |
        | retroactive | false  |
      And "sam" lists these analyses:
        | query                                      | names       |
        | verdict=malicious&parent_id={reported.eml} | invoice.zip |
        | verdict=nothing_found                      |             |
      When "sam" fetches the results of "reported.eml"
      Then the results hold 1 email-message with from_ref "given"
      And the results hold 1 email-addr
      And the results hold 3 file
      And the results hold 1 malware-analysis with result "malicious"
      And the results hold 1 indicator with indicator_types.0 "unknown"
      And every result is marked amber, and none tells of "Tulip-7731, recipient@"
      When "sam" fetches the results of "invoice.docx"
      Then the results hold 1 url with value "https://pay.evil.example/login"
      And the results hold 1 indicator
      And every result is marked amber, and none tells of "Tulip-7731"

    Scenario: The verdict follows its indicator, and raises one alert
      Given an auditor "aud"
      And "sam" uploads "reported.eml" with "investigation_id={Nightjar}"
      And the verdict on "reported.eml" becomes nothing_found
      And a report of "sam" soon calls "reported.eml" a sample, and nothing malware
      When the ingest "Feed" brings:
        | name | value        |
        | Evil | evil.example |
      Then the verdict on "reported.eml" becomes malicious
      And "aud" finds that the verdict on "reported.eml" was nothing_found before that ingest
      And the one alert is of "reported.eml", and reads:
        | retroactive | true |
      And a report of "sam" soon calls "reported.eml" malware
      When "sam" retracts "Feed"
      Then the verdict on "reported.eml" becomes nothing_found
      And a report of "sam" soon calls "reported.eml" a sample, and nothing malware
      When "sam" undoes the retraction of "Feed"
      Then the verdict on "reported.eml" becomes malicious
      When "sam" uploads "reported.eml" with "force=1"
      Then the one alert soon counts 2 uploads
      When "sam" allows "evil.example"
      Then the verdict on "reported.eml" becomes nothing_found

    @corpus
    Scenario: A mail's results are standard STIX, under the marking that it was given
      When "sam" uploads "reported.eml" with "tlp=purple"
      Then the upload is rejected, naming "tlp", and that is recorded
      When "sam" uploads "reported.eml" with "tlp=TLP:GREEN"
      And the verdict on "reported.eml" becomes nothing_found
      And "sam" fetches the results of "reported.eml" with "strict=true"
      Then the results pass the OASIS schemas
      And every result is marked green, and none tells of "Tulip-7731"
      When "sam" uploads "reported.eml" with "tlp=red"
      Then the upload is queued

  Rule: Only what the workspace knows from elsewhere condemns a file

    Scenario: A sender stays known when its indicator expires, and a hash does not when its indicator is revoked
      Given a mail "note.eml" from "billing@known.example" that says "Hello"
      And "sam" has "note.eml, note.txt" analysed
      When "sam" receives indicators of "billing@known.example" and of the hash of "note.txt"
      Then the verdict on "note.eml" becomes malicious
      And the verdict on "note.txt" becomes malicious
      When the first of those expires, and the second is revoked
      Then the verdict on "note.txt" becomes nothing_found
      And the analysis of "note.eml" has verdict.level "malicious"

    Scenario: A sample's own indicator is no reason, and its alert leads to its results
      Given a sample "marked.txt" that says "CUSTODY-SELF-TEST-HARMLESS-MARKER"
      And "sam" has "marked.txt" analysed
      And the one alert is of "marked.txt", and reads:
        | examples.0 | naming signature |
      When "sam" has "marked.txt" analysed with "force=1"
      Then the analysis of "marked.txt" reads:
        | verdict.reasons.0.code | signature |
      And the verdict on "marked.txt" has 1 reason
      When "sam" investigates the one alert in "Nightjar"
      Then a report of "sam" soon calls "marked.txt" malware

  Rule: Files are only read

    Scenario: Nothing that a sample names is contacted
      Given a mail "lure.eml" whose page, document and PDF all name a listener on this machine
      When "sam" uploads "lure.eml"
      Then the verdict on "lure.eml" becomes suspicious
      And the analysis of "lure.eml" has verdict.reasons "naming remote_template"
      And nothing has contacted the listener

    @corpus
    Scenario: No ordinary file is malicious, and only one that holds a macro, a script or the like is suspicious
      When "sam" uploads the public documents
      Then no stage fails, none of them is malicious, and only these are suspicious:
        | file                                     | reason           |
        | lnk/Misc-local.file.env.lnk              | runs_interpreter |
        | office/diagram-SimpleMacro.vsdm          | macros           |
        | office/document-60158.docm               | macros           |
        | office/document-SimpleMacro.doc          | macros           |
        | office/document-SimpleMacro.docm         | macros           |
        | office/slideshow-PPTWithAttachments.pptm | macros           |
        | office/slideshow-SimpleMacro.ppt         | macros           |
        | office/slideshow-SimpleMacro.pptm        | macros           |
        | office/slideshow-WithMacros.ppt          | macros           |
        | office/spreadsheet-45431.xlsm            | macros           |
        | office/spreadsheet-SimpleMacro.xls       | macros           |
        | office/spreadsheet-SimpleMacro.xlsm      | macros           |
        | office/spreadsheet-SquareMacro.xls       | macros           |
        | office/spreadsheet-xlmmacro.xlsm         | excel4_macros    |
