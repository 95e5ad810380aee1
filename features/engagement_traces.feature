Feature: A run leaves nothing behind
  However it ends, its decoys, its processes and its listener go with it.

  Background: A run that has used its listener is in the middle of a step on decoys
    Given a server with gates 1 and 2 open
    And an engagement's "tar" hangs until it is let go
    And "red team" authorises an engagement for 30 minutes
    And the engagement run of "T1105, T1560.001, T1033" is started
    And the engagement is held up in "tar"
    And the engagement has files in the scratch folder

  Scenario: It completes
    When the engagement's "tar" is let go
    Then the engagement run ends as completed, with "T1105 ran, T1560.001 ran, T1033 ran"
    And the engagement has left no file, no listener and no "tar" behind

  Scenario: It is cancelled
    When the engagement run is cancelled
    Then the engagement's "tar" is cut short
    And the engagement run ends as cancelled, with "T1105 ran, T1560.001 error"
    And the engagement has left no file, no listener and no "tar" behind

  Scenario: The kill switch is thrown
    When "red team" tries to throw the kill switch
    Then the engagement's "tar" is cut short
    And the engagement run ends as killed, with "T1105 ran, T1560.001 error"
    And the engagement has left no file, no listener and no "tar" behind

  Scenario: The server dies, and the step that was cut is not run again
    When the server is killed
    Then the engagement's "tar" is cut short
    When the server is started again
    Then the engagement run ends as completed, with "T1105 ran, T1560.001 error, T1033 ran"
    And the engagement's "tar" was started once
    And the engagement has left no file, no listener and no "tar" behind
