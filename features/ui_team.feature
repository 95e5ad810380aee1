Feature: Two analysts share an investigation in their browsers
  No form loses a colleague's change or its own typed text, and open pages stay true.

  Background:
    Given a senior analyst "sam"
    And a senior analyst "kim"
    And "sam" opens the investigation "Nightjar"
    And "sam" has filed a bundle in which "Beacon" indicates "Loader"

  Scenario: Both people's edits are kept, and each sees the other's at once
    Given "sam" puts forward the hypothesis '{"title": "It is a loader"}'
    And "kim" is logged in at a browser
    And they open the investigation's "notes"
    And they set "Note" to "Half a thought"
    And "sam" is logged in at a browser
    And they open the investigation's "notes"
    When they set "Note" to "The proxy logs are in"
    And they press "Add the note"
    And at the browser of "kim"
    Then they see "sam" beside "The proxy logs are in"
    And the field "Note" holds "Half a thought"

    When they press "Edit"
    And they set "Description" to "Seen on two hosts"
    And at the browser of "sam"
    And they fill in "Edit" and press "Save":
      | Status     | closed |
      | Resolution | benign |
    And at the browser of "kim"
    Then they see "Someone else changed “Status” to: closed"
    When they press "Save"
    Then they do not see "Edit the investigation"
    And the investigation's status is "closed"
    And the investigation's description is "Seen on two hosts"

    # The same field, from a page that has gone stale.
    When they press "Hypotheses"
    And their browser hears of no changes
    And they press "Revise"
    And they set "Claim" to "It is a dropper"
    And they press "For: Loader (malware)"
    And at the browser of "sam"
    And they press "Hypotheses"
    And they fill in "Revise" and press "Save":
      | Claim                       | It is a stealer |
      | Status                      | supported       |
      | Against: Beacon (indicator) | ticked          |
    Then they see "Refuted by Beacon" beside "It is a stealer"
    When at the browser of "kim"
    And they press "Save"
    Then they are alerted to "Someone else changed “Claim” to: It is a stealer"
    And the field "Claim" holds "It is a dropper"
    When they press "Save"
    Then they are alerted to "Choose between your text and theirs"
    When they press "Keep mine" and then "Save"
    And at the browser of "sam"
    Then they see "Supported by Loader Refuted by Beacon supported" beside "It is a dropper"

  Scenario: A draft keeps both people's text, and is published only as it was read
    Given "sam" orders a report
    And "kim" is logged in at a browser
    And they open the investigation's "reports"
    And they press "Nightjar"
    And their browser hears of no changes
    And "sam" is logged in at a browser
    And they open the investigation's "reports"
    And they press "Nightjar" and then "Edit"
    And they set "Recommendations" to "Block the tunnel"
    When at the browser of "kim"
    And they fill in "Edit" and press "Save":
      | Key findings | Two hosts are affected |
    Then the preview shows "Two hosts are affected"
    But they do not see "changed after you opened it"
    When at the browser of "sam"
    Then they see "Someone else changed “Key findings (Markdown)” to: Two hosts are affected"
    When they press "Save"
    Then the preview shows "Block the tunnel"
    And the preview shows "Two hosts are affected"

    When at the browser of "kim"
    And they press "Publish" and then "Publish"
    Then they are alerted to "Someone else changed this in the meantime"
    # The page has caught up by now, but the approver has not.
    When they press "Publish"
    Then they are alerted to "Someone else changed this in the meantime"
    And the investigation's report is still a draft
    When they press "Cancel"
    Then they are alerted to "changed after you opened it"
    And the preview shows "Block the tunnel"
    When they press "I have read it"
    And they press "Publish" and then "Publish"
    And at the browser of "sam"
    Then they see "published"

  Scenario: Typed text outlasts a tab, Esc, Back and a reload, and a lost answer adds nothing twice
    Given "sam" orders a report
    And "sam" is logged in at a browser
    And they open the investigation's "notes"
    When they set "Note" to "Half a thought"
    And they press "Hypotheses" and then "Add a hypothesis"
    And they set "Claim" to "It is a loader"
    And they set "Status" to "supported"
    And they press "For: Loader (malware)"
    And they use the back button
    Then the field "Note" holds "Half a thought"
    When they press "Edit"
    And they set "Title" to "Nightjar II"
    And they hit Escape
    And they reload the page
    Then the field "Note" holds "Half a thought"
    When they press "Edit"
    Then the field "Title" holds "Nightjar II"
    When they press "Discard it"
    Then the field "Title" holds "Nightjar"
    When they press "Cancel"
    And the answer to their next write is lost
    And they press "Add the note"
    Then they are alerted to "cannot be reached"
    When they reload the page
    And they press "Add the note"
    Then the field "Note" holds ""
    And the investigation has the one note "Half a thought"
    When they press "Hypotheses" and then "Add a hypothesis"
    And they press "Add"
    Then they see "Supported by Loader supported" beside "It is a loader"
    When they press "Reports" and then "Nightjar"
    And they press "Edit"
    And they set "Judgements" to "Likely a test"
    And they hit Escape
    And they reload the page
    And they press "Edit" and then "Save"
    Then the preview shows "Likely a test"

  Scenario: A case is assigned, worked through and found again
    Given "sam" puts forward the hypothesis '{"title": "It is a loader"}'
    And {kim} stands for the user name of "kim"
    And "sam" has filed 320 more malware, the last of them "Straggler"
    And "sam" is logged in at a browser
    And they open the investigation's "tasks"
    When they fill in "Edit" and press "Save":
      | Severity | high     |
      | Assignee | {kim}    |
      | Tags     | phishing |
    Then they see "high severity" and "Assigned to {kim}"
    When they fill in "Add a task" and press "Add":
      | Task     | Ask for the proxy logs |
      | Assignee | {kim}                  |
    Then they see "{kim}" beside "Ask for the proxy logs"
    When they press "Mark done" beside "Ask for the proxy logs"
    Then they see "Reopen" beside "Ask for the proxy logs"
    When they fill in "Add values" and press "Add":
      | Values | 203.0.113.77 |
    And they press "Graph"
    And they set "Find a node" to "113.77"
    Then they see "203.0.113.77"

    When they press "Hypotheses" and then "Revise"
    And they set "Find evidence to cite" to "Stragg"
    And they do not see "type to narrow them down"
    And they press "For: Straggler" and then "Against: Straggler"
    And they press "Save"
    Then they see "Refuted by Straggler" beside "It is a loader"
    But they do not see "Supported by"
    When they press "Evidence"
    And they search "Search the evidence" for "Straggler"
    And they press "Unfile" beside "Straggler"
    Then they are alerted to "will lose the citation: It is a loader"
    When they set "Reason" to "Another campaign"
    And they press "Unfile" and then "Show what was unfiled"
    Then they see "Another campaign" beside "Straggler"
    When they press "File again" beside "Straggler"
    Then they see "Nothing unfiled here"

    When they go to "Investigations"
    And they set "Assigned to" to "Me"
    Then they see "Nothing matches"
    When they set "Assigned to" to "{kim}"
    Then they see "phishing" beside "Nightjar"

  Scenario: A drop tells the truth, and a link to the gaps works for a colleague
    Given an analyst "ana"
    And "sam" makes "ana" its member
    And "sam" puts forward the hypothesis '{"title": "It beacons to a C2 server"}'
    And "sam" is logged in at a browser
    And they open the investigation's "notes"
    When they drop the bundle "feed.json" on the heading
    Then they see "feed.json: 3 objects, of which 3 filed"
    When they drop the bundle "feed.json" on the heading
    Then they see "feed.json was imported before, so nothing new was filed"
    When they drop "minutes.txt", which is no bundle, on the heading
    Then they see "Import minutes.txt?"
    When they press "Cancel"
    And they press "Gaps" and then "Find gaps"
    Then they see "no-evidence"
    When they bookmark the page
    And "ana" is logged in at a browser
    And they open the bookmark
    Then they see "no-evidence"

  Scenario: Many tabs share one stream, and another takes it over
    Given "kim" is logged in at a browser
    When they open the investigation's notes in 7 more tabs, and leave in the first
    And "sam" takes the note "Seen twice"
    Then they see "Seen twice"
