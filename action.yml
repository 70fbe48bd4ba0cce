name: onrecord guard
description: Annotates a pull request with the recorded decisions that it touches or undoes.
inputs:
  base:
    description: The branch or commit that the change starts from.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  strict:
    description: Fail if a decision is undone.
    default: "false"
  project:
    description: The project, if the repository has pages of several.
    default: ""
  judge:
    description: A model provider, whose key is in the job's environment. The default sends nothing.
    default: offline
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      # Inputs pass through the environment, so that the shell never reads one as code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        PROJECT: ${{ inputs.project }}
        JUDGE: ${{ inputs.judge }}
      run: |
        # Without -I, a file in the pull request could stand in for a module.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/onrecord"
        programs="$RUNNER_TEMP/onrecord/bin"
        [ -d "$programs" ] || programs="$RUNNER_TEMP/onrecord/Scripts"
        "$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        options=(--base "$BASE" --annotate github --judge "$JUDGE")
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        if [ -n "$PROJECT" ]; then options+=(--project "$PROJECT"); fi
        "$programs/onrecord" guard "${options[@]}"
