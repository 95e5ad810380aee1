Feature: A document says what it does and where it leads

  Scenario: A PDF, a page, a shortcut and a picture are read in the confined child
    Given a PDF "notice.pdf" whose script opens "https://pdf.documents.example/a"
    And a sample "login.html" that says "<form action='https://urldefense.com/v3/__https://page.documents.example/b__;!!x$'><input type=password>"
    And a shortcut "invoice.lnk" to "C:\Windows\System32\cmd.exe" with "/c echo https://shortcut.documents.example/c"
    And a picture "code.png" of a QR code for "https://picture.documents.example/d"
    And an analyst "ana"
    When "ana" has "notice.pdf, login.html, invoice.lnk, code.png" analysed
    Then the static findings of "notice.pdf" read:
      | content.format          | pdf                             |
      | content.findings.0.code | open_action                     |
      | content.findings.1.code | javascript                      |
      | content.links.0         | https://pdf.documents.example/a |
    And the static findings of "login.html" read:
      | content.format          | html                             |
      | content.findings.0.code | password_form                    |
      | content.links.0         | https://page.documents.example/b |
    And the static findings of "invoice.lnk" read:
      | content.format          | lnk                                  |
      | content.findings.0.code | runs_interpreter                     |
      | content.links.0         | https://shortcut.documents.example/c |
    And the static findings of "code.png" read:
      | content.format          | image                               |
      | content.findings.0.code | qr_link                             |
      | content.links.0         | https://picture.documents.example/d |
