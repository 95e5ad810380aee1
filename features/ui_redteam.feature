Feature: A red teamer works in the browser

  Scenario: A red teamer's day, from a scenario to the kill switch
    Given a server with gates 1 and 2 open, and "REDTEAM_KILL_KEY=the-kill-key"
    And a senior analyst "sam" of tenant "default"
    And "sam" has worked on "Nightjar", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    And "sam" is logged in at a browser
    When they go to "Red team"
    Then they see "T1082 System Information Discovery Not tested"

    When they press "Scenarios"
    And they fill in "New scenario" and press "Create":
      | Name  | First look |
      | T1082 | ticked     |
    And they press "Run" beside "First look"
    And they press "Run"
    Then they are on the page "First look"
    And they see "completed" and "Coverage 0%"
    And they see "System Information Discovery discovery undetected"

    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name | Kernel survey |
    And they press "Promote version 1"
    And they go to "Red team"
    Then they see "T1082 System Information Discovery Undetected"
    When they press "T1082" and then "Probe"
    Then they see "Coverage 100%" and "Kernel survey"
    When they press "Probe again"
    And they go to "Red team"
    And they press "Runs"
    Then the list has 4 rows
    When they go to "Red team"
    Then they see "T1082 System Information Discovery Rule matched"

    When they press "Gates"
    Then they see "open" beside "1. The flag"
    And they see "open" beside "2. The variable"
    But they see "shut" beside "3. The token"
    When they fill in "Authorise" and press "Authorise":
      | Operator | night shift |
    Then they see "It expires at" beside "3. The token"
    And they see "authorised" beside "operator: night shift"
    And every page has the button "Kill switch" within reach

    When they fill in "Kill switch" and press "Kill":
      | Reason   | The window has closed |
      | Kill key | another-key           |
    Then they are alerted to "The kill key is wrong"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, token_active as true
    When they set "Kill key" to "the-kill-key"
    And they press "Kill"
    Then they see "The kill switch is active"
    And they see "shut" beside "3. The token"
    And they see "killed" beside "The window has closed"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    When they fill in "Lift" and press "Lift":
      | Kill key | the-kill-key |
    Then they do not see "The kill switch is active"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true

  Scenario: Two people edit a scenario, and a run behind a shut gate is warned of and headlined as incomplete
    Given a server with gates 1 and 2 open
    And a senior analyst "sam" of tenant "default"
    And "sam" composes the scenario "Drill" of "T1082"
    And "sam" is logged in at a browser
    And they go to "Red team"
    And they press "Scenarios"
    And they press "Edit" beside "Drill"
    And they press "T1566.002"
    When "admin" amends the scenario with '{"description": "For the night shift"}'
    Then they see "Someone else changed “Description”"
    When they press "Save"
    Then they see "For the night shift T1082 T1566.002" beside "Drill"

    When they press "Run" beside "For the night shift"
    Then they see "A gate is shut: the token. The run would be incomplete, without T1566.002"
    When they press "Run"
    Then they see "Result incomplete Steps taken 1 / 2"
    And they see "refused" beside "Spearphishing Link initial access"
    But they do not see "Coverage 0%"
    When they go to "Red team"
    And they press "Runs"
    Then they see "incomplete" beside "Drill"

    When they press "Gates"
    And "admin" authorises an engagement for 5 minutes
    Then they see "admin" beside "authorised"
    When they press "Runs"
    And they press "Drill" and then "Run again"
    Then they do not see "A gate is shut"
    When they press "Run"
    Then they see "Coverage 0%" and "Hand out"
    When they press "Kill switch" and then "Kill"
    Then they see "The drill is closed (0 visits)"
    But they do not see "Hand out"

  Scenario: The kill switch works from a phone that shows the past, with a key that is not ASCII
    Given a server with gates 1 and 2 open, and "REDTEAM_KILL_KEY=Schlüssel-für-den-Notfall-100%-鍵"
    And "admin" is logged in at a browser
    And their screen is a phone's
    And the history stands at {then}
    When they fill in "View as of…" and press "Show":
      | Or after this event | {then} |
    Then they see "You are looking at the past"
    And "Kill switch" is on the screen without scrolling
    When they fill in "Kill switch" and press "Kill":
      | Kill key | Schlüssel-für-den-Notfall-100%-鍵 |
    Then they see "The kill switch is active"
