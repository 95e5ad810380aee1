Feature: Awkward but legal use
  What is allowed must not cost the server, or show one analyst another's work.

  Background:
    Given an analyst "ana"

  Scenario: A page of very large objects is sent without being held in memory
    Given a workspace of 12 objects of 8 MiB each, on a server that has just started
    Then listing it gives every object whole, and raises the server's memory by less than their size

  Scenario: A colleague's receipt does not name an investigation that one may not read
    Given an analyst "bob"
    When "ana" delivers an indicator to an investigation of her own
    Then "bob" sees it filed in the receipt, but not where

  Scenario: An object's id may be padded or in capitals
    When "ana" delivers an indicator to an investigation of her own
    Then "ana" finds it by its id in capitals between spaces

  Scenario: A list of bundles is not mistaken for their objects
    When "ana" sends a list that holds a bundle
    Then the receipt warns that the bundle was not unpacked

  Scenario: A hunt judges an old version by its own marking, and passes over an ingest without objects
    When "ana" sends nothing, then an unmarked tool, then a red version of it
    Then a hunt by "ana" for what is at most green scans 2 ingests and hits 1
