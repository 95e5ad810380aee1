Feature: A job's stream under strain

  Scenario: A failure gives an error, and then done
    Given a server started with "--workers 0"
    And "admin" starts a build from "bad.example"
    And "admin" can delete the investigation
    When the server is restarted with "--workers 1"
    Then "admin" hears an error that says "deleted", and then one done that says failed

  Scenario: Done comes once although the server is killed in mid-job, and a client that never reads delays no one
    Given a server of its own
    And "admin" starts a build from 6 domains with 1000 indicators each
    And "admin" opens 20 streams of the job and reads none
    And "admin" hears the first links being made
    When the server is killed
    And the server is started again
    And "admin" opens 20 streams of the job and reads none
    Then "admin" reconnects, and hears the rest with one done that says success
    And the history links each of the 6000 indicators once

  Scenario: A quiet stream sends a comment within 15 seconds
    Given a server started with "--workers 0"
    And "admin" starts a build from "bad.example"
    Then "admin" hears a comment, and no message
