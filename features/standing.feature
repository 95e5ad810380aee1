Feature: Withdrawn, expired and retracted objects
  An indicator is live while any one carrier vouches for it. Look-ups, objects, lists and blocklists agree on that.

  Background:
    Given an admin "ada"
    And the pushed feeds "North, South"

  Rule: What a list drops is withdrawn, unless something else carries it

    Scenario: A value is withdrawn, and is live again when it returns
      Given the feed "North" lists only "a.example, b.example, c.example"
      When the feed "North" lists only "a.example, b.example"
      Then the values stand so:
        | value     | live  | indicators           |
        | a.example | true  | live from North      |
        | c.example | false | withdrawn from North |
      And the feed "North" has the objects "a.example, b.example, c.example", of which "a.example, b.example" are live through it
      When the feed "North" lists only "a.example, b.example, c.example"
      Then the values stand so:
        | value     | live | indicators      |
        | c.example | true | live from North |

    Scenario: A value that two feeds list stays live when one drops it
      Given the feed "North" lists only "a.example, b.example, c.example"
      And the feed "South" lists only "c.example"
      When the feed "North" lists only "a.example, b.example"
      Then the values stand so:
        | value     | live | indicators                            |
        | c.example | true | withdrawn from North, live from South |

    Scenario: An object stays live through another source, or a sender, that brought it too
      Given the feed "North" lists only "a.example, b.example, c.example, d.example, e.example"
      And the feed "South" sends the indicator of "a.example" too
      And the feed "South" sends the indicator of "d.example" too
      And a colleague sends the indicator of "e.example" too
      When the feed "North" lists only "a.example, b.example, c.example"
      Then the values stand so:
        | value     | live | indicators                |
        | a.example | true | live from North and South |
        | d.example | true | live from South           |
        | e.example | true | live from no source       |
      And the feed "South" has the objects "a.example, d.example", of which "a.example, d.example" are live through it

    Scenario: A newer version of a MISP event withdraws only what that event lacks
      Given the feed "North" publishes the event "One" with "a.example, b.example"
      And the feed "North" publishes the event "Two" with "c.example"
      When the feed "North" publishes the event "One" with "a.example"
      Then the values stand so:
        | value     | live  | indicators           |
        | a.example | true  | live from North      |
        | b.example | false | withdrawn from North |
        | c.example | true  | live from North      |

  Rule: Expiry counts from when a source last vouched for an object

    Background:
      Given what the feed "North" brings expires after 2 days

    Scenario: An edition renews all that it lists, changed or not
      Given the feed "North" lists only "a.example"
      And the feed "North" reports "once.example"
      And the time is noted
      When the feed "North" lists only "a.example"
      Then 2 days after the noted time the values stand so:
        | value        | live  | indicators           |
        | a.example    | true  | live from North      |
        | once.example | false | withdrawn from North |
      And 3 days after the noted time the values stand so:
        | value     | live  | indicators         |
        | a.example | false | expired from North |

    Scenario: Any other body renews only what it holds, even in the same bytes
      Given the feed "North" reports "again.example"
      And the feed "North" reports "once.example"
      And the feed "North" publishes the event "One" with "one.example"
      And the feed "North" publishes the event "Two" with "two.example"
      And the time is noted
      When the feed "North" reports "again.example"
      And the feed "North" publishes the event "Two" with "two.example, more.example"
      Then 2 days after the noted time the values stand so:
        | value         | live  | indicators         |
        | again.example | true  | live from North    |
        | once.example  | false | expired from North |
        | one.example   | false | expired from North |
        | two.example   | true  | live from North    |

    Scenario: What another carrier has does not expire, and a changed setting holds at once
      Given the feed "North" lists only "a.example, b.example, c.example"
      And the feed "South" sends the indicator of "b.example" too
      And a colleague sends the indicator of "c.example" too
      And the time is noted
      Then 3 days after the noted time the values stand so:
        | value     | live  | indicators                |
        | a.example | false | expired from North        |
        | b.example | true  | live from North and South |
        | c.example | true  | live from North           |
      When what the feed "North" brings expires after 30 days
      Then 3 days after the noted time the values stand so:
        | value     | live | indicators      |
        | a.example | true | live from North |

  Rule: A revocation lasts, and a retracted ingest counts as if it had not come

    Scenario: No later version, and no edition, makes a revoked indicator live
      Given the feed "North" lists only "a.example"
      And the feed "South" sends the indicator of "a.example" too, revoked
      When the feed "South" sends the indicator of "a.example" too, in a later version
      And the feed "North" lists only "a.example, b.example"
      Then the values stand so:
        | value     | live  | indicators                   |
        | a.example | false | revoked from North and South |

    Scenario: Retracting a revocation, and undoing that
      Given the feed "North" lists only "a.example"
      And the feed "South" sends the indicator of "a.example" too, revoked
      When that last ingest is retracted
      Then the values stand so:
        | value     | live | indicators      |
        | a.example | true | live from North |
      When that retraction is undone
      Then the values stand so:
        | value     | live  | indicators                   |
        | a.example | false | revoked from North and South |

    Scenario: After a retracted edition, the next is compared with the one before
      Given the feed "North" lists only "a.example, b.example, c.example"
      And the feed "North" lists only "a.example, b.example, wrong.example"
      When that last ingest is retracted
      Then the values stand so:
        | value         | live  | indicators               |
        | c.example     | true  | live from North          |
        | wrong.example | false | retracted from no source |
      When the feed "North" lists only "a.example, b.example, wrong.example"
      Then the values stand so:
        | value         | live  | indicators           |
        | c.example     | false | withdrawn from North |
        | wrong.example | true  | live from North      |
