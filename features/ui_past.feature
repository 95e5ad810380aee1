Feature: An auditor steps through the past in the browser

  Background:
    Given a server of its own
    And an auditor "aud" of tenant "default"

  Scenario: Stepping through an investigation's past, by mouse and by keyboard
    Given "admin" opens the investigation "Nightjar"
    And the history stands at {opened}
    And "admin" imports into the investigation a bundle in which "Beacon" indicates "Loader"
    And an analyst "ana" of tenant "default"
    And "admin" renames the investigation to "Heron"
    And "admin" tries to delete the investigation
    And "aud" is logged in at a browser
    When they open the investigation as of event {opened}
    Then they see "Last event of this investigation: Investigation created by admin at" and "0 objects"

    When they press "Next event"
    Then they see "Ingest requested by admin" and "0 objects"
    # The three decisions have no state between them, and the new user is nothing to the investigation.
    When they press "Next event"
    Then they see "Ingest decided by admin" and "3 objects"
    When they type "n"
    Then they are on the page "Heron"
    And they see "Investigation updated by admin"
    When they type "n"
    Then they see "It was deleted by admin at"
    When they type "npp"
    Then they are on the page "Nightjar"
    And they see "Ingest decided by admin" and "3 objects"
    When they press "Previous event" and then "Previous event"
    Then they see "as of event {opened}." and "0 objects"
    When they open the investigation as of event 1
    Then they see "Before the first event of this investigation" and "It did not exist yet"
    When they press "Next event"
    Then they are on the page "Nightjar"

  Scenario: Stepping on a list goes through every event, but not while typing
    Given "admin" opens the investigation "Nightjar"
    And the history stands at {opened}
    And "aud" is logged in at a browser
    When they fill in "View as of…" and press "Show":
      | Or after this event | {opened} |
    Then they see "Last event: Investigation created by admin" and "Nightjar"
    When they go to "Workspace"
    And they type "/"
    And they type "p"
    And they go to "Investigations"
    Then they see "as of event {opened}."
    When they press "Previous event"
    Then they see "No investigations yet"
    When they press "Next event"
    Then they see "as of event {opened}." and "Nightjar"

  Scenario: One change is seen as before and after, side by side
    Given {markup} stands for "<img src=x onerror=alert(1)>"
    And "admin" opens the investigation "Nightjar"
    And "admin" imports into the investigation a bundle in which "Beacon" indicates "Loader"
    And "admin" renames the investigation to "Heron {markup}"
    And "admin" moves the investigation to "in_progress"
    And "aud" is logged in at a browser
    When they press "Heron" and then "Timeline"
    And they press "What changed" beside "Opened the investigation"
    Then they are on the page "Investigation created"
    And before the event, "The investigation" says "It did not exist yet"
    And they see "Nightjar" beside "Title"

    When they press "Next event"
    Then they are on the page "Ingest requested"
    And they see "No field changed" beside "The investigation"
    When they press "Next event"
    Then they see "were recorded together"
    And just these fields of "The investigation" are marked as changed:
      | field         | before | after |
      | Objects filed | 0      | 3     |
    When they type "n"
    Then they are on the page "Investigation updated"
    And just these fields of "The investigation" are marked as changed:
      | field | before   | after          |
      | Title | Nightjar | Heron {markup} |
    And before and after are side by side, within the screen
    When their screen is a phone's
    Then before and after are side by side, within the screen
    When they press "Next event"
    Then just these fields of "The investigation" are marked as changed:
      | field  | before | after       |
      | Status | open   | in progress |
    When they press "Previous event" and then "Open it as it was before"
    Then they are on the page "Nightjar"
    And they see "You are looking at the past"

  Scenario: Before and after of a sample, an object, a rule, a report, a run and the gates
    Given "admin" has worked on "Nightjar", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    And "admin" tries to throw the kill switch
    And "aud" is logged in at a browser
    When they open what the first "sample.accepted" changed
    Then before the event, "The sample" says "It did not exist yet"
    When they press "Open it as it was after"
    Then they are on the page "note.txt"
    When they open what the first "ingest.decided" changed
    Then before the event, "The object" says "It did not exist yet"
    And they see "Nightjar" beside "Filed in"
    When they open what the first "note.added" changed
    Then they see "Seen twice" beside "Note 1: text"
    And they see "admin" beside "Note 1: author"
    When they open what the first "rule.created" changed
    Then they see "logsource" beside "Body"
    When they open what the first "report.drafted" changed
    Then before the event, "The report" says "It did not exist yet"
    When they open what the first "run.started" changed
    Then they see "queued running" beside "Status"
    When they open what the first "engagement.killed" changed
    Then just these fields of "The engagement" are marked as changed:
      | field       | before     | after  |
      | Kill switch | not active | active |

  Scenario: A side that cannot be shown says why
    Given an analyst "gus" of tenant "globex"
    And "gus" opens the investigation "Secret"
    And the history stands at {secret}
    And "aud" is logged in at a browser
    When they open what the first "investigation.created" changed
    Then they see "It belongs to another tenant, so it is not yours to read" beside "The investigation"
    When they open the investigation as of event {secret}
    Then they see "It belongs to another tenant"
    But they do not see "did not exist"
    When they open what the first "user.created" changed
    Then they see "It is not yours to read" beside "The user"

    Given "admin" opens the investigation "Nightjar"
    And "admin" tries to delete the investigation
    When they open what the first "investigation.deleted" changed
    Then after the event, "The investigation" says "It was deleted by admin"
    And they see "Nightjar" beside "Title"

  Scenario: Gates that the history has no record of are said to be today's
    Given "aud" is logged in at a browser
    When they go to "Red team"
    And they press "Gates"
    And they fill in "View as of…" and press "Show":
      | Or after this event | 1 |
    Then they see "This is today's setting" beside "1. The flag"
    And they see "This is today's setting" beside "2. The variable"
    When they press "Next event"
    Then they see "Engagement gates set"
    But they do not see "This is today's setting"
