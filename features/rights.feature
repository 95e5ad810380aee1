Feature: Who may use each route of the workbench
  Each column is one user, who sends the requests from top to bottom, each with a valid body.
  An investigation has a node, a hypothesis, a draft report and that report's job, all made by
  its owner, who is the {user}.

  Scenario: What concerns no investigation goes by the role alone
    Then each role is answered so:
      | request                           | viewer | auditor | analyst | senior_analyst | admin |
      | POST /api/auth/login              | 200    | 200     | 200     | 200            | 200   |
      | GET /api/auth/me                  | 200    | 200     | 200     | 200            | 200   |
      | GET /api/analysis/investigations  | 200    | 200     | 200     | 200            | 200   |
      | POST /api/analysis/investigations | 403    | 403     | 201     | 201            | 201   |
      | POST /api/investigations/build    | 403    | 403     | 202     | 202            | 202   |
      | GET /api/analysis/reports         | 200    | 200     | 200     | 200            | 200   |
      | GET /api/prefs/layout             | 404    | 404     | 404     | 404            | 404   |
      | PUT /api/prefs/layout             | 200    | 200     | 200     | 200            | 200   |
      | GET /api/prefs/layout             | 200    | 200     | 200     | 200            | 200   |
      | GET /api/admin/users              | 403    | 403     | 403     | 403            | 200   |
      | POST /api/admin/users             | 403    | 403     | 403     | 403            | 201   |
      | GET /api/admin/users/{user}       | 403    | 403     | 403     | 403            | 200   |
      | PATCH /api/admin/users/{user}     | 403    | 403     | 403     | 403            | 200   |
      | GET /api/admin/audit              | 403    | 200     | 403     | 403            | 200   |
      | POST /api/auth/logout             | 200    | 200     | 200     | 200            | 200   |
      | GET /api/auth/me                  | 401    | 401     | 401     | 401            | 401   |

  Scenario: An owner keeps only what their present role allows
    Then each role is answered so, about an investigation that they opened as an analyst:
      | request                                                         | viewer | auditor | analyst | senior_analyst | admin |
      | GET /api/analysis/investigations/{id}                           | 200    | 200     | 200     | 200            | 200   |
      | PATCH /api/analysis/investigations/{id}                         | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/hypotheses               | 403    | 403     | 201     | 201            | 201   |
      | PATCH /api/analysis/investigations/{id}/hypotheses/{hypothesis} | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/notes                    | 403    | 403     | 201     | 201            | 201   |
      | POST /api/analysis/investigations/{id}/gap-detection            | 202    | 202     | 202     | 202            | 202   |
      | POST /api/analysis/investigations/{id}/report-draft             | 403    | 403     | 202     | 202            | 202   |
      | GET /api/analysis/reports?investigation_id={id}                 | 200    | 200     | 200     | 200            | 200   |
      | GET /api/analysis/reports/{report}                              | 200    | 200     | 200     | 200            | 200   |
      | GET /api/analysis/reports/{report}?format=stix                  | 200    | 200     | 200     | 200            | 200   |
      | PATCH /api/analysis/reports/{report}                            | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/reports/{report}/publish                     | 403    | 403     | 403     | 200            | 200   |
      | GET /api/investigations/{id}/graph                              | 200    | 200     | 200     | 200            | 200   |
      | POST /api/investigations/{id}/nodes/{node}/expand               | 403    | 403     | 202     | 202            | 202   |
      | POST /api/investigations/{id}/materialize                       | 403    | 403     | 403     | 202            | 202   |
      | GET /api/jobs/{job}                                             | 200    | 200     | 200     | 200            | 200   |
      | GET /api/jobs/{job}/stream                                      | 200    | 200     | 200     | 200            | 200   |
      | DELETE /api/analysis/investigations/{id}                        | 403    | 403     | 204     | 204            | 204   |

  Scenario: A member works as the owner does, but neither deletes nor watches the owner's jobs
    Then each role is answered so, about an investigation that they are a member of:
      | request                                                         | viewer | auditor | analyst | senior_analyst | admin |
      | GET /api/analysis/investigations/{id}                           | 200    | 200     | 200     | 200            | 200   |
      | PATCH /api/analysis/investigations/{id}                         | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/hypotheses               | 403    | 403     | 201     | 201            | 201   |
      | PATCH /api/analysis/investigations/{id}/hypotheses/{hypothesis} | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/notes                    | 403    | 403     | 201     | 201            | 201   |
      | POST /api/analysis/investigations/{id}/gap-detection            | 202    | 202     | 202     | 202            | 202   |
      | POST /api/analysis/investigations/{id}/report-draft             | 403    | 403     | 202     | 202            | 202   |
      | GET /api/analysis/reports?investigation_id={id}                 | 200    | 200     | 200     | 200            | 200   |
      | GET /api/analysis/reports/{report}                              | 200    | 200     | 200     | 200            | 200   |
      | GET /api/analysis/reports/{report}?format=stix                  | 200    | 200     | 200     | 200            | 200   |
      | PATCH /api/analysis/reports/{report}                            | 403    | 403     | 200     | 200            | 200   |
      | POST /api/analysis/reports/{report}/publish                     | 403    | 403     | 403     | 200            | 200   |
      | GET /api/investigations/{id}/graph                              | 200    | 200     | 200     | 200            | 200   |
      | POST /api/investigations/{id}/nodes/{node}/expand               | 403    | 403     | 202     | 202            | 202   |
      | POST /api/investigations/{id}/materialize                       | 403    | 403     | 403     | 202            | 202   |
      | GET /api/jobs/{job}                                             | 403    | 403     | 403     | 403            | 200   |
      | GET /api/jobs/{job}/stream                                      | 403    | 403     | 403     | 403            | 200   |
      | DELETE /api/analysis/investigations/{id}                        | 403    | 403     | 403     | 403            | 204   |

  Scenario: A colleague's investigation needs the permission for any
    Then each role is answered so, about an investigation of a colleague:
      | request                                                         | viewer | auditor | analyst | senior_analyst | admin |
      | GET /api/analysis/investigations/{id}                           | 403    | 200     | 403     | 200            | 200   |
      | PATCH /api/analysis/investigations/{id}                         | 403    | 403     | 403     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/hypotheses               | 403    | 403     | 403     | 201            | 201   |
      | PATCH /api/analysis/investigations/{id}/hypotheses/{hypothesis} | 403    | 403     | 403     | 200            | 200   |
      | POST /api/analysis/investigations/{id}/notes                    | 403    | 403     | 403     | 201            | 201   |
      | POST /api/analysis/investigations/{id}/gap-detection            | 403    | 202     | 403     | 202            | 202   |
      | POST /api/analysis/investigations/{id}/report-draft             | 403    | 403     | 403     | 202            | 202   |
      | GET /api/analysis/reports?investigation_id={id}                 | 403    | 200     | 403     | 200            | 200   |
      | GET /api/analysis/reports/{report}                              | 403    | 200     | 403     | 200            | 200   |
      | GET /api/analysis/reports/{report}?format=stix                  | 403    | 200     | 403     | 200            | 200   |
      | PATCH /api/analysis/reports/{report}                            | 403    | 403     | 403     | 200            | 200   |
      | POST /api/analysis/reports/{report}/publish                     | 403    | 403     | 403     | 200            | 200   |
      | GET /api/investigations/{id}/graph                              | 403    | 200     | 403     | 200            | 200   |
      | POST /api/investigations/{id}/nodes/{node}/expand               | 403    | 403     | 403     | 202            | 202   |
      | POST /api/investigations/{id}/materialize                       | 403    | 403     | 403     | 202            | 202   |
      | GET /api/jobs/{job}                                             | 403    | 403     | 403     | 403            | 200   |
      | GET /api/jobs/{job}/stream                                      | 403    | 403     | 403     | 403            | 200   |
      | DELETE /api/analysis/investigations/{id}                        | 403    | 403     | 403     | 403            | 204   |

  Scenario: Another tenant's does not exist, for any role that may use the route at all
    Then each role is answered so, about an investigation of another tenant:
      | request                                                         | viewer | auditor | analyst | senior_analyst | admin |
      | GET /api/analysis/investigations/{id}                           | 404    | 404     | 404     | 404            | 404   |
      | PATCH /api/analysis/investigations/{id}                         | 403    | 403     | 404     | 404            | 404   |
      | POST /api/analysis/investigations/{id}/hypotheses               | 403    | 403     | 404     | 404            | 404   |
      | PATCH /api/analysis/investigations/{id}/hypotheses/{hypothesis} | 403    | 403     | 404     | 404            | 404   |
      | POST /api/analysis/investigations/{id}/notes                    | 403    | 403     | 404     | 404            | 404   |
      | POST /api/analysis/investigations/{id}/gap-detection            | 404    | 404     | 404     | 404            | 404   |
      | POST /api/analysis/investigations/{id}/report-draft             | 403    | 403     | 404     | 404            | 404   |
      | GET /api/analysis/reports?investigation_id={id}                 | 404    | 404     | 404     | 404            | 404   |
      | GET /api/analysis/reports/{report}                              | 404    | 404     | 404     | 404            | 404   |
      | GET /api/analysis/reports/{report}?format=stix                  | 404    | 404     | 404     | 404            | 404   |
      | PATCH /api/analysis/reports/{report}                            | 403    | 403     | 404     | 404            | 404   |
      | POST /api/analysis/reports/{report}/publish                     | 403    | 403     | 403     | 404            | 404   |
      | GET /api/investigations/{id}/graph                              | 404    | 404     | 404     | 404            | 404   |
      | POST /api/investigations/{id}/nodes/{node}/expand               | 403    | 403     | 404     | 404            | 404   |
      | POST /api/investigations/{id}/materialize                       | 403    | 403     | 403     | 404            | 404   |
      | GET /api/jobs/{job}                                             | 404    | 404     | 404     | 404            | 404   |
      | GET /api/jobs/{job}/stream                                      | 404    | 404     | 404     | 404            | 404   |
      | DELETE /api/analysis/investigations/{id}                        | 403    | 403     | 404     | 404            | 404   |
      | GET /api/admin/users/{user}                                     | 403    | 403     | 403     | 403            | 404   |
      | PATCH /api/admin/users/{user}                                   | 403    | 403     | 403     | 403            | 404   |
