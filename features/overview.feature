Feature: The overview, and names

  Scenario: The overview holds what is the caller's to do, soonest due first
    Given an analyst "ana"
    And an analyst "max"
    And "ana" has these cases, each with a task of its name:
      | title   | assignee | due        | status | task for | done |
      | Undated | max      |            | open   | max      | no   |
      | Later   | max      | 2031-02-01 | open   | max      | yes  |
      | Sooner  | max      | 2031-01-01 | review | max      | no   |
      | Over    | max      | 2030-01-01 | closed | ana      | no   |
      | Hidden  | ana      | 2030-02-01 | open   | max      | no   |
    Then the overview of "max" assigns "Sooner, Later, Undated", with the tasks "Sooner, Undated"
    And the overview of "max" shows work on "Over, Sooner, Later, Undated"
    And the overview of "ana" assigns "Hidden", with the tasks "Over"

  Scenario: The overview counts what is new in the tenant since a time
    Given an admin "ada"
    And an analyst "oli" of tenant "globex"
    And "ada" brings in 3 objects twice, and one that a rule hits
    And it is now a new morning
    And "ada" brings in 700 objects twice, and one that a rule hits
    Then the overview of "ada" since that morning counts 701 objects and 1 hit
    And the overview of "ada" counts 705 objects and 2 hits
    And the overview of "oli" counts 0 objects and 0 hits
    And the overview of "ada" as of that morning counts 4 objects and 1 hit

  Scenario: The overview lists the new samples
    Given an analyst "ana"
    And "ana" hands in the text "night.txt" twice
    And it is now a new morning
    And "ana" hands in the text "day.txt" twice
    Then the overview of "ana" has the samples "day.txt, night.txt"
    And the overview of "ana" since that morning has the samples "day.txt"

  Scenario: Ids are named to those who may read them
    Given an admin "ada"
    And an analyst "max"
    And an admin "oli" of tenant "globex"
    And "ada" makes one of each thing that has a name
    Then "ada" is given the names of "object, user, investigation, report, rule, analysis"
    And "max" is given the names of "object, user, rule, analysis"
    And "oli" is given the names of ""
    And asking for 1001 names is refused with the limit

  Scenario: A search of a large workspace finds a common word, an old one and a rare one
    Given an analyst "ana"
    And "ana" has the malware "Plover", then 14000 objects called "Plover egg", then 7000 called "Wren nest"
    Then a search by "ana" for "wren" gives 20 objects, led by "Wren nest 6999"
    And a search by "ana" for "plover" gives 20 objects, led by "Plover"
    And a search by "ana" for "egg 4321" gives 1 object, led by "Plover egg 4321"
