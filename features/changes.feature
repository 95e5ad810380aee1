Feature: The change stream
  An open page is told what has changed, so that it can read it again.

  @auditor
  Scenario: The change stream names nothing that its caller may not read
    Given a user of each role in two tenants follows the changes
    When each tenant's administrator does every kind of work
    Then each of those users can read all that was named to them
    And the kinds that they were told of are:
      | tenant  | role           | kinds                                                                                                                      |
      | default | admin          | alert, allowlist, analysis, engagement, investigation, job, key, object, report, rule, run, scenario, source, tenant, user |
      | default | senior_analyst | alert, allowlist, analysis, engagement, investigation, object, report, rule, run, scenario, source                         |
      | default | auditor        | alert, allowlist, analysis, engagement, investigation, object, report, rule, run, scenario, source                         |
      | default | analyst        | alert, allowlist, analysis, engagement, object, rule, run, scenario, source                                                |
      | default | viewer         | alert, allowlist, analysis, engagement, object, rule, run, scenario, source                                                |
      | other   | admin          | alert, allowlist, analysis, investigation, job, key, object, report, rule, source, user                                    |
      | other   | senior_analyst | alert, allowlist, analysis, investigation, object, report, rule, source                                                    |
      | other   | auditor        | alert, allowlist, analysis, investigation, object, report, rule, source                                                    |
      | other   | analyst        | alert, allowlist, analysis, object, rule, source                                                                           |
      | other   | viewer         | alert, allowlist, analysis, object, rule, source                                                                           |

  Scenario: A member is told until they are removed, and of that without the id
    Given an analyst "ana"
    And an analyst "max"
    And "max" follows the changes
    When "ana" opens the investigation "Heron"
    Then "max" is told of nothing
    When "ana" makes "max" its member
    Then "max" is told of "the investigation"
    When "ana" has a tactical report drafted
    Then "max" is told of "a report"
    When "ana" makes "" its members
    Then "max" is told of "some investigation"
    When "ana" takes the note "Without Max"
    And "ana" has a tactical report drafted
    Then "max" is told of nothing

  Scenario: An assignee is told, and so is the team while the investigation is open to it
    Given an analyst "ana"
    And an analyst "max"
    And a viewer "vic"
    And "ana" opens the investigation "Heron"
    And "max" follows the changes
    And "vic" follows the changes
    When "ana" hands the case to "max"
    Then "max" is told of "the investigation"
    And "vic" is told of nothing
    When "ana" shows the case to "team"
    Then "vic" is told of "the investigation"
    When "ana" shows the case to "members"
    Then "vic" is told of "some investigation"

  Scenario: A deletion is told without the id, and only to those who could read it
    Given an analyst "ana"
    And an analyst "max"
    And "ana" opens the investigation "Heron"
    And "ana" follows the changes
    And "max" follows the changes
    When "ana" can delete the investigation
    Then "ana" is told of "some investigation"
    And "max" is told of nothing

  Scenario: A stream follows its user's role, and ends with their access
    Given an analyst "ana"
    And a senior analyst "sam"
    And "sam" follows the changes
    When "ana" opens the investigation "Heron"
    Then "sam" is told of "the investigation"
    When "admin" makes "sam" an analyst
    And "ana" takes the note "Not for Sam"
    Then "sam" is told of nothing
    When "admin" deactivates "sam"
    Then the change stream of "sam" ends with nothing more

  Scenario: A stream starts at the present, and resumes with the rights of today
    Given an analyst "ana"
    And an analyst "max"
    And "ana" opens the investigation "Heron"
    And "ana" makes "max" its member
    And "ana" follows the changes
    And "max" follows the changes
    And "ana" is told of nothing
    And "max" is told of nothing
    When "ana" takes the note "While they were away"
    And "ana" makes "" its members
    And "ana" resumes the changes
    And "max" resumes the changes
    Then "ana" is told of "the investigation"
    And "max" is told of "some investigation"

  Scenario: One object is named, and many are a burst
    Given an analyst "ana"
    And an add-on "feed"
    And "ana" opens the investigation "Heron"
    And "ana" follows the changes
    When "feed" sends an indicator
    Then "ana" is told of "an object"
    When 1200 objects are filed in that case
    Then "ana" is told of "the investigation, some object, a job", in at most 20 messages
