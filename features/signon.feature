Feature: Single sign-on
  People log in at their organisation's OpenID provider, whose groups give them their role.
  The provider here is a real one. A proxy in front of it makes the faults.

  @auditor
  Scenario: The groups give the role at each sign-on, and the history shows it
    Given single sign-on that gives "leads=senior_analyst, soc=analyst"
    When "ana" signs on as a member of "staff"
    Then the sign-on is refused with 403, naming "groups"
    And the users are named "admin"
    When "ana" signs on as a member of "staff, soc"
    Then "ana" is signed on as the analyst "ana"
    And "ana" can open an investigation
    And "ana" makes a token "script"
    When "ana" signs on as a member of "soc, leads"
    Then "ana" is signed on as the senior analyst "ana"
    When "admin" makes "ana" a viewer
    And "ana" signs on as a member of "leads"
    Then "ana" is signed on as the senior analyst "ana"
    When "ana" signs on as a member of "leads"
    And "ana" signs on as a member of ""
    Then the sign-on is refused with 403, naming "groups"
    And "ana" is refused with 401 on trying to ask who they are
    And "script" is refused with 401 on trying to ask who they are
    And "script" cannot reach the kill switch either
    And the history maps "ana" to "analyst by soc, senior_analyst by leads, senior_analyst by leads, nothing"
    When "admin" deactivates "ana"
    And "admin" reactivates "ana"
    Then "script" is refused with 401 on trying to ask who they are
    When "ana" signs on as a member of "soc"
    Then "script" acts as "ana"
    But every earlier login of "ana" stays ended
    When "admin" deactivates "ana"
    And "ana" signs on as a member of "leads"
    Then the sign-on is refused with 403, naming "deactivated"
    And "script" is refused with 401 on trying to ask who they are
    When "admin" reactivates "ana"
    And "ana" signs on as a member of "leads"
    Then "ana" is signed on as the senior analyst "ana"

  @auditor
  Scenario: A person is known by subject, never by name, and has no password
    Given single sign-on that gives "soc=analyst, acme=admin@Acme"
    When "mallory", whom the provider calls "Admin", signs on as a member of "soc"
    Then "mallory" is signed on as the analyst "Admin", with a suffix
    When "ana" signs on as a member of "soc"
    And "twin", whom the provider calls "ana", signs on as a member of "soc"
    Then "twin" is signed on as the analyst "ana", with a suffix
    When "ana", whom the provider calls "anna", signs on as a member of "soc"
    Then "ana" is signed on as the analyst "ana"
    And the password "" does not admit "ana"
    And the operator cannot reset the password of "ana"
    When "admin" sets the password of "ana" to "a long password"
    Then it is refused with 409, naming "single sign-on"
    When "ana" changes their password to "a long password"
    Then it is refused with 409, naming "single sign-on"
    And the password "a long password" does not admit "ana"
    When "admin" adds a user named as "ana" is, in capitals
    Then it is refused with 409, naming "taken"
    When "bo" signs on as a member of "acme"
    Then the sign-on is refused with 403, naming "does not exist"
    When the tenant "acme" is opened under that very name
    And "bo" signs on as a member of "acme"
    Then "bo" is signed on as the admin "bo"
    And the users that "bo" sees are "bo"
    When "ana" signs on as a member of "acme"
    Then the sign-on is refused with 403, naming "groups"
    And a backup can be made of it all

  Scenario: An admin with a password stays, for the day when the provider is down
    Given single sign-on that gives "leads=admin"
    When "ana" signs on as a member of "leads"
    And "ana" deactivates "admin"
    Then it is refused with 409, naming "has a password"

  Scenario: A wrong answer gives a clear refusal and no session
    Given single sign-on that gives "soc=analyst"
    Then each of these sign-ons is refused, and makes neither a session nor a user:
      | fault                                  | status | naming          |
      | the state is wrong                     | 401    | state           |
      | the answer reaches another browser     | 401    | state           |
      | the answer names another issuer        | 401    | issuer          |
      | the code is that of another sign-on    | 401    | code            |
      | the person declines                    | 401    | access_denied   |
      | the token has another nonce            | 401    | nonce           |
      | the token has no nonce                 | 401    | nonce           |
      | the token has another audience         | 401    | audience        |
      | the token was issued to another party  | 401    | azp             |
      | the token has two audiences, no party  | 401    | azp             |
      | the token has another issuer           | 401    | issuer          |
      | the token has expired                  | 401    | expired         |
      | the token is not valid yet             | 401    | not valid yet   |
      | the token has no subject               | 401    | subject         |
      | the token is signed with another key   | 401    | signature       |
      | the userinfo is about someone else     | 401    | another subject |
      | the provider is down for the code      | 503    | not available   |
      | the provider is down for its keys      | 503    | not available   |
      | the provider is down for the userinfo  | 503    | not available   |
    When "ana" signs on with the groups "soc" in the token, while the userinfo is down
    Then "ana" is signed on as the analyst "ana"
    When the same answer is brought again
    Then the sign-on is refused with 401, naming "used already"
    When the same code is brought to a new sign-on
    Then the sign-on is refused with 401, naming "code"
    And a sign-on ends at these pages:
      | asked for               | ends at           |
      | /ui/rules?q=a%20b       | /ui/rules?q=a%20b |
      | //elsewhere.invalid/ui/ | /ui/              |
      | /api/auth/me            | /ui/              |

  Scenario: One process finishes what another began, and a provider that is down stops nothing else
    Given single sign-on that gives "soc=analyst"
    When "ana" begins to sign on in one process, and comes back to another
    Then "ana" is signed on as the analyst "ana"
    When the same answer is brought again
    Then the sign-on is refused with 401, naming "used already"
    When the sign-on provider goes down
    And the server is restarted
    Then "admin" can list the users
    And "ana" can ask who they are
    When "ana" signs on as a member of "soc"
    Then the sign-on is refused with 503, naming "not available"
    When the sign-on provider comes back
    And "ana" signs on as a member of "soc"
    Then "ana" is signed on as the analyst "ana"
    When the server is given a wrong client secret
    And "ana" signs on as a member of "soc"
    Then the sign-on is refused with 503, naming "CUSTODY_OIDC_CLIENT_SECRET"
    When the server is given the issuer with a final slash
    And "ana" signs on as a member of "soc"
    Then the sign-on is refused with 503, naming "must be exactly"

  Scenario: The login page offers it, says why it was refused, and leads to the page that was asked for
    Given single sign-on that gives "soc=analyst"
    And a browser at "/ui/rules"
    When they press the sign-on button as "ana", a member of "staff"
    Then they are alerted to "one of your groups"
    When they reload the page
    Then they do not see "one of your groups"
    When they press the sign-on button as "ana", a member of "soc"
    Then they are on the page "Rules"
    And they see "ana"

  Scenario: Without a provider there is no sign-on
    When "nobody" tries to ask how to log in
    Then the answer's oidc is "false"
    When "nobody" tries to sign on
    Then it is refused with 404, naming "--oidc-issuer"

  Scenario: Settings that cannot work stop the start
    * a server started with "--oidc-issuer https://localhost" stops at once, naming "--oidc-client-id"
    * a server started with "--oidc-role=soc=owner" stops at once, naming "senior_analyst"
    * a server started with "--oidc-issuer https://localhost --oidc-client-id c --oidc-role=a=admin" stops at once, naming "--public-url"
    * a server started with "--oidc-issuer localhost --oidc-client-id c --oidc-role=a=admin --public-url https://localhost" stops at once, naming "https://"
    * a server started with "--oidc-issuer https://localhost --oidc-client-id c --oidc-role=a=admin --public-url https://localhost/x" stops at once, naming "only a scheme and a host"
