Feature: The three gates
  All three are checked before every gated step. A step that did not run is never coverage.

  @auditor
  Scenario Outline: A token is not enough once another gate is shut
    Given a server with gates 1 and 2 open
    And "red team" authorises an engagement for 30 minutes
    When the server is restarted with gate <gate> shut
    And an engagement run of every gated technique is carried out
    Then every step of the engagement run is a dry run that names "gate <gate>"
    And the report of the engagement run has no score and no gap
    And the engagement history authorises no step

    Examples:
      | gate |
      | 1    |
      | 2    |

  @auditor
  Scenario: Without a token, only the first phase runs
    Given a server with gates 1 and 2 open
    And an engagement's "tar" hangs until it is let go
    When an engagement run of every gated technique is carried out
    Then every step of the engagement run is a dry run that names "gate 3"
    And the report of the engagement run has no score and no gap
    And the engagement's "tar" was started by no run
    When the engagement run of "T1140, T1033" is carried out
    Then the engagement run ends as completed, with "T1140 dry_run, T1033 ran"
    And the engagement history authorises no step

  @auditor
  Scenario: With every gate open, the whole catalogue runs
    Given a server with gates 1 and 2 open
    And "red team" authorises an engagement for 30 minutes
    When an engagement run of the whole catalogue is carried out
    Then all 22 steps of the engagement run ran, and the history authorises the gated ones alone

  @auditor
  Scenario: Revoking the token stops the gated steps of runs under way, and no others
    Given a server with gates 1 and 2 open, and "--workers 2"
    And an engagement's "uname" hangs until it is let go
    And an engagement's "tar" hangs until it is let go
    And "red team" authorises an engagement for 30 minutes
    And the engagement run "between" of "T1140, T1082, T1070.004, T1033" is started
    And the engagement run "within" of "T1560.001, T1070.004, T1033" is started
    And the engagement is held up in "uname"
    And the engagement is held up in "tar"
    When "red team" tries to revoke the engagement token
    Then the engagement's "tar" is cut short
    When the engagement's "uname" is let go
    Then the engagement run "between" ends as completed, with "T1140 ran, T1082 ran, T1070.004 dry_run, T1033 ran"
    And the engagement run "within" ends as completed, with "T1560.001 error, T1070.004 dry_run, T1033 ran"

  @auditor
  Scenario: A token that runs out does the same
    Given a server with gates 1 and 2 open, and "--workers 2"
    And an engagement's "uname" hangs until it is let go
    And an engagement's "tar" hangs until it is let go
    And "red team" authorises an engagement for 1 minute
    And the engagement token has 6 seconds left
    And the engagement run "between" of "T1140, T1082, T1070.004, T1033" is started
    And the engagement run "within" of "T1560.001, T1070.004, T1033" is started
    And the engagement is held up in "uname"
    And the engagement is held up in "tar"
    When the engagement token has 0 seconds left
    Then the engagement's "tar" is cut short
    When the engagement's "uname" is let go
    Then the engagement run "between" ends as completed, with "T1140 ran, T1082 ran, T1070.004 dry_run, T1033 ran"
    And the engagement run "within" ends as completed, with "T1560.001 error, T1070.004 dry_run, T1033 ran"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true

  @auditor
  Scenario: A drill counts its visits until a kill closes it for good
    Given a server with gates 1 and 2 open
    And "red team" authorises an engagement for 30 minutes
    When the engagement run of "T1566.002" is carried out
    Then the drill has a link, 0 visits, and the status "partial"
    When "nobody" tries to follow the drill's link
    Then the drill's page says that it was an exercise, and asks for nothing
    And the drill has a link, 1 visit, and the status "success"
    And the drill's link answers 200
    But a drill's link that was never handed out answers 404
    When "red team" tries to throw the kill switch
    Then the kill stopped 0 running, purged 0 queued and closed 1 drill
    And the drill's link answers 410
    When "red team" tries to lift the kill switch
    And "red team" authorises an engagement for 30 minutes
    Then the drill's link answers 410
    And the drill has a link, 2 visits, and the status "success"
