Feature: Everything has a page, and the day starts on the overview

  Scenario: The UI opens on what is yours to do, and follows it
    Given an analyst "ana"
    And a browser at "/"
    When they log in as "ana"
    Then they are on the page "Overview"
    And they see "No open investigation is assigned to you"
    When "ana" takes on "Nightjar", which is overdue and has the task "Ask for the proxy logs"
    And a sample of "ana" has been analysed
    Then they see "overdue high" beside "Assigned to you"
    And they see "Ask for the proxy logs Nightjar" beside "Your tasks"
    And they see "note.txt" beside "Recent samples"
    And they see a chart in "Samples a day"
    And the chart of "Samples" adds up to 1
    When they set "Period" to "The last 7 days"
    And they press "Done"
    Then they see "No task waits for you"
    When they press "Nightjar"
    Then they are on the page "Nightjar"

  Scenario: An object's page and a value's page say what is live and why, and lead to each other
    Given an analyst "ana"
    And the investigation "Nightjar" of "ana" holds these indicators:
      | name   | pattern                                  | tlp   | state   |
      | Beacon | [domain-name:value = 'nightjar.example'] | green |         |
      | Old    | [domain-name:value = 'nightjar.example'] |       | revoked |
    And "ana" is logged in at a browser
    When they go to "Workspace"
    And they press "Old"
    Then they are on the page "Old"
    And they see "Not live its author revoked it; another indicator keeps the value live" beside "nightjar[.]example"
    And they see "Nightjar" beside "Investigations"
    When they press "nightjar[.]example"
    Then they are on the page "nightjar[.]example"
    And they see "Is it live? Live"
    And they see "Nightjar" beside "Beacon TLP:GREEN"
    When they press "Beacon"
    Then they see "Live It is valid" beside "nightjar[.]example"
    When "ana" learns meanwhile that "Beacon" is red
    Then they see "TLP:RED"
    When they press "Compare"
    Then they see "2024-02-01T00:00:00.000Z" beside "Versions"
    And they see "34098fce" beside "Versions"
    When they press "Edit tags"
    And they set "Tags" to "watched"
    And they hit Escape
    And they reload the page
    And they press "Edit tags" and then "Save"
    Then they see "team tags watched"
    When they search "Search everything" for "unheard.example"
    Then they are on the page "unheard[.]example"
    And they see "Never seen"

  Scenario: The search box takes a list
    Given an analyst "ana"
    And the workspace of "ana" holds these indicators:
      | name   | pattern                                  |
      | Beacon | [domain-name:value = 'nightjar.example'] |
    And "ana" is logged in at a browser
    When they search "Search everything" for "nightjar[.]example, 203.0.113.9"
    Then they are on the page "Look up"
    And they see "2 values, 1 live"
    When they go to "Overview"
    And they paste into the search box 60 lines of domains, and "nightjar.example"
    Then they see "61 values, 1 live"
