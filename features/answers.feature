Feature: Answers
  Each API refuses in its own form, with a sentence that names the field and the cause.

  Scenario: No route is open by accident
    Then without a credential, every documented route is refused but these:
      | open route                            |
      | GET /healthz                          |
      | GET /readyz                           |
      | GET /api/openapi.json                 |
      | GET /schemas/investigation-context/v1 |
      | POST /api/auth/login                  |
      | GET /api/auth/methods                 |
      | GET /api/auth/oidc/login              |
      | GET /api/auth/oidc/callback           |
      | GET /drill/{token}                    |

  Scenario: A stranger learns nothing from the ingest API
    When "nobody" tries to ingest an object
    Then the answer is only "unauthorized"

  Scenario: A user without the permission is refused alike by both APIs
    Given a viewer "vic"
    Then "vic" is refused with 403 on trying to ingest an object
    And "vic" is refused with 403 on trying to open an investigation

  Scenario: A bad body or parameter is 422 in the workbench and 400 at ingest
    Given an analyst "ana"
    When "ana" tries to open an investigation without a title
    Then it is refused with 422, naming "title"
    When "ana" tries to open an investigation whose title is a number
    Then it is refused with 422, naming "title"
    When "ana" tries to list 201 investigations at once
    Then it is refused with 422, naming "page_size"
    When "ana" tries to list page 0 of the investigations
    Then it is refused with 422, naming "page"
    When "ana" tries to read a receipt by a malformed id
    Then it is refused with 400, naming "id"

  Scenario: An error does not echo the body
    When "admin" tries to open an investigation with broken JSON
    Then it is refused with 422
    And the answer does not mention "swordfish"

  Scenario Outline: What does not exist is refused in its API's own JSON
    Then "admin" is refused with <status> on trying to <deed>

    Examples:
      | deed                                        | status |
      | use a workbench route that does not exist   | 404    |
      | use a service route that does not exist     | 404    |
      | use a workbench route with the wrong method | 405    |
      | use a service route with the wrong method   | 405    |
      | read an investigation that never was        | 404    |
      | read a receipt that never was               | 404    |

  Scenario: Unknown fields are ignored, and a description may be empty
    When "admin" tries to open an investigation with an unknown field
    Then the answer is 201

  Scenario: Empty lists are lists
    Given an analyst "ana"
    When "ana" tries to list the investigations
    Then the list is empty, not null
    When "ana" tries to list the workspace
    Then the list is empty, not null
    When "ana" tries to list their jobs
    Then the list is empty, not null

  Scenario: A store that is down is 503, never a false 404
    Given a server with a separate event store
    And an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    When the event store goes down
    And "ana" tries to read the investigation
    Then it is refused with 503
    And the answer says when to try again
    And "nobody" is refused with 503 on trying to ask whether the server is ready
    But "nobody" can ask whether the server is alive
