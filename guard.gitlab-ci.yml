# Annotates a merge request with the recorded decisions that it touches or undoes. docs/guard.md has the variables.
onrecord-guard:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - pip install --quiet "${ONRECORD_SOURCE:?set it to where pip finds onrecord}"
    - onrecord guard --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --annotate gitlab $ONRECORD_OPTIONS > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
