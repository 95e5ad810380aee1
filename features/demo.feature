Feature: The demo
  One command serves a throwaway installation that holds a worked example.

  Scenario: The demo holds what its tour promises, and leaves nothing behind
    Given the demo is ready
    Then each printed login works
    And the demo's graph has evidence from "external, sensor, sandbox", and links left to review
    And the demo has a draft report, and a published one that withholds something
    And the demo's senior has 2 rated cases that are due, and open tasks in each
    And the demo's sample has a near twin
    And the demo's reported mail is malicious, for a link in its attachment
    And the demo's rule has a hit
    And the demo's senior starts on 2 investigations and 3 tasks
    And the demo's run has gaps and detections, and needed no gate
    And of the 4 values that the demo offers to look up, only the first is live
    And the demo has an allowlist entry, tagged objects, and a group whose techniques have rules
    And the demo has a retraction, and a hypothesis that is flagged for it
    And the demo has a source whose second edition withdrew a value
    And the demo has alerts of indicators and of a rule in every status, and one that looked back
    And the demo's auditor finds 2 investigations, and 3 at the printed moment
    And the demo has an erased sample
    And the demo's extract tells, in order, "closed, retracted"
    When the demo is interrupted
    Then it has ended cleanly, and its folder is gone

  Scenario: A step that fails stops the demo
    Given the demo is started on a host without the programs that it uses as samples
    Then it fails, saying "the demo could not analyse the samples", and its folder is gone
