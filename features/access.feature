Feature: Who is calling
  Every request comes from one user or key, of one tenant, with the permissions of a role or a scope.

  @auditor
  Scenario: The permissions of each role
    Then each role has exactly these permissions:
      | permissions                                                              | viewer | auditor | analyst | senior_analyst | admin |
      | investigation.read.own, rule.read, sample.read, redteam.read             | x      | x       | x       | x              | x     |
      | investigation.read.any                                                   |        | x       |         | x              | x     |
      | audit.read                                                               |        | x       |         |                | x     |
      | investigation.create, investigation.update.own, investigation.delete.own |        |         | x       | x              | x     |
      | report.create, rule.create, rule.update.own, rule.test                   |        |         | x       | x              | x     |
      | sample.submit, object.ingest                                             |        |         | x       | x              | x     |
      | investigation.update.any, investigation.materialize, report.publish      |        |         |         | x              | x     |
      | rule.update.any, rule.publish, redteam.run, engagement.control           |        |         |         | x              | x     |
      | intel.manage                                                             |        |         |         | x              | x     |
      | investigation.delete.any, admin.users                                    |        |         |         |                | x     |

  @auditor
  Scenario: What each role may do, where the investigation is someone else's
    Given an analyst "ana"
    Then each role may do only this:
      | deed                     | viewer | auditor | analyst | senior_analyst | admin |
      | list the investigations  | x      | x       | x       | x              | x     |
      | list the workspace       | x      | x       | x       | x              | x     |
      | read the investigation   |        | x       |         | x              | x     |
      | read the graph           |        | x       |         | x              | x     |
      | read the evidence        |        | x       |         | x              | x     |
      | read the history         |        | x       |         |                | x     |
      | open an investigation    |        |         | x       | x              | x     |
      | ingest an object         |        |         | x       | x              | x     |
      | rename the investigation |        |         |         | x              | x     |
      | delete the investigation |        |         |         |                | x     |
      | list the users           |        |         |         |                | x     |
      | list the keys            |        |         |         |                | x     |

  Scenario: A login is a guarded cookie and a CSRF token
    Given an analyst "ana"
    When "ana" logs in
    Then the answer has user_id, username, role, expires_at, csrf_token, tenant_id
    And the cookie is HttpOnly, Secure and SameSite=Lax, and lasts 24 hours
    When "ana" tries to ask who they are
    Then the answer has user_id, username, role, permissions, csrf_token, tenant_id
    But the password "not-her-password" does not admit "ana"
    And the password "any-password" does not admit "no-such-user"

  Scenario Outline: With a cookie, writes need the CSRF token, and so do reads of the ingest API
    Given an analyst "ana"
    And "ana" sends an indicator
    When "ana" <fault> the CSRF token
    Then "ana" can list the investigations
    But "ana" is refused with 403 on trying to open an investigation
    And "ana" is refused with 403 on trying to ingest an object
    And "ana" is refused with <status> on trying to read the receipt

    Examples: To the ingest API, a cookie alone is no credential for a read
      | fault      | status |
      | leaves out | 401    |
      | forges     | 403    |

  @auditor
  Scenario: Logging out ends the login
    Given an analyst "ana"
    When "ana" tries to log out
    Then the answer's ok is "true"
    And "ana" is refused with 401 on trying to ask who they are

  @auditor
  Scenario: Ten logins a minute, whatever address the caller claims
    Given a server of its own
    When 10 wrong logins are tried from "192.0.2.1"
    And one more login is tried from "192.0.2.2"
    Then it is refused with 429
    And the answer says when to try again

  @auditor
  Scenario: Behind a trusted proxy, each address has its own allowance
    Given a server started with "--login-rate 2 --trusted-proxy 127.0.0.1"
    When 2 wrong logins are tried from "192.0.2.1"
    And one more login is tried from "198.51.100.9, 192.0.2.1"
    Then it is refused with 429
    When one more login is tried from "192.0.2.2"
    Then it is refused with 401

  @auditor
  Scenario: A personal token acts as its user until it is revoked
    Given an analyst "ana"
    And an analyst "bob"
    When "ana" makes a token "script"
    Then "script" acts as "ana"
    And "script" can open an investigation
    And "script" can ingest an object
    And "ana" sees the token "script" listed, without its secret
    When "bob" revokes the token "script"
    Then it is refused with 404
    When "ana" revokes the token "script"
    Then the answer is 204
    And "script" is refused with 401 on trying to ask who they are

  @auditor
  Scenario: A service key opens its own API until it is revoked
    Given an admin "ada"
    And an add-on "sensor"
    Then "sensor" can ingest an object
    And "ada" sees the key "sensor" listed, without its secret
    But "sensor" is refused with 401 on trying to list the workspace
    When "ada" revokes the key "sensor"
    Then the answer is 204
    When "sensor" tries to ingest an object
    Then the answer is only "unauthorized"

  @auditor
  Scenario: A key without the scope is a wrong key
    Given a key "other" with the scopes "intake, redteam, taxii, metrics"
    When "other" tries to ingest an object
    Then the answer is only "unauthorized"
    When "admin" tries to make a key with an unknown scope
    Then it is refused with 422, naming "scopes"

  @auditor
  Scenario: When a key is sent, it alone decides
    Given an analyst "ana"
    And "ana" also sends the key "not-a-key"
    When "ana" tries to ingest an object
    Then the answer is only "unauthorized"

  @auditor
  Scenario: A change of role or activation takes effect on the next request
    Given an analyst "ana"
    And "ana" makes a token "script"
    When "admin" makes "ana" a viewer
    Then "ana" is refused with 403 on trying to open an investigation
    And "script" is refused with 403 on trying to open an investigation
    When "admin" deactivates "ana"
    Then "ana" is refused with 401 on trying to ask who they are
    And "script" is refused with 401 on trying to ask who they are
    When "ana" logs in
    Then it is refused with 401
    When "admin" reactivates "ana"
    And "ana" logs in
    Then the answer is 200

  @auditor
  Scenario: User names are unique across tenants, ignoring case
    Given an admin "ada"
    And an analyst "gus" of tenant "globex"
    When "ada" tries to add a user
    Then the answer is 201
    And the answer has user_id, username, role, is_active, tenant_id, created_at
    When "ada" adds a user named as "gus" is, in capitals
    Then it is refused with 409
    When "ada" adds a user with the role "emperor"
    Then it is refused with 422, naming "role"

  @auditor
  Scenario: A password has from 8 to 1,024 characters
    When "admin" adds a user with a password of 7 characters
    Then it is refused with 422, naming "password"
    When "admin" adds a user with a password of 1025 characters
    Then it is refused with 422, naming "password"
    When "admin" adds a user with a password of 8 characters
    And "admin" adds a user with a password of 1024 characters
    Then the answer is 201

  @auditor
  Scenario: The shortest password is a setting
    Given a server started with "CUSTODY_MIN_PASSWORD_LENGTH=12"
    When "admin" adds a user with a password of 11 characters
    Then it is refused with 422, naming "12"

  @auditor
  Scenario: A password is changed by its user or an admin
    Given an analyst "ana"
    When "ana" changes their password to "a stolen account", giving a wrong current one
    Then it is refused with 422, naming "current_password"
    When "ana" changes their password to "her own choice"
    Then the password "her own choice" admits "ana"
    When "admin" sets the password of "ana" to "the admin's choice"
    Then the password "the admin's choice" admits "ana"
    But the password "her own choice" does not admit "ana"

  @auditor
  Scenario: The last active admin stays, and the operator can let them back in
    Given a server of its own
    When "admin" makes "admin" a viewer
    Then it is refused with 409
    When "admin" deactivates "admin"
    Then it is refused with 409
    When "admin" sets the password of "admin" to "soon forgotten"
    And the operator resets the password of "admin"
    And "admin" logs in
    Then the answer is 200
    But the password "soon forgotten" does not admit "admin"

  @auditor
  Scenario: Admins of the default tenant run the installation, and others only their own tenant
    Given an admin "ada"
    And an analyst "ana"
    And an analyst "gus" of tenant "globex"
    And an add-on "sensor" of tenant "globex"
    When "admin" tries to add a tenant
    Then the answer is 201
    And the answer has tenant_id, name
    And "admin" can list the tenants
    But "ada" is refused with 403 on trying to add a tenant
    And the users that "ada" sees are "ada, ana"
    And the colleagues that "ana" sees are "ada, ana"
    When "ada" deactivates "gus"
    Then it is refused with 404
    When "ada" revokes the key "sensor"
    Then it is refused with 404
    When "ada" adds a user to tenant "globex"
    Then it is refused with 404
    When "ada" adds a key to tenant "globex"
    Then it is refused with 404

  @auditor
  Scenario: Nothing of another tenant shows, even to an admin
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    And "ana" sends an indicator into the investigation
    And an admin "gus" of tenant "globex"
    Then "gus" finds 0 objects in the workspace
    And "gus" lists the investigations ""
    And "gus" is refused with 404 on trying to read the investigation
    And "gus" is refused with 404 on trying to rename the investigation
    And "gus" is refused with 404 on trying to delete the investigation
    And "gus" is refused with 404 on trying to read the graph
    And "gus" is refused with 404 on trying to read the evidence
    And "gus" is refused with 404 on trying to read the object
    And "gus" is refused with 404 on trying to read the receipt
    And "gus" is refused with 404 on trying to read the job
    And "gus" is refused with 404 on trying to cancel the job
