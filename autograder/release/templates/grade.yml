# Grades the class on the hidden cases. Start it from the Actions tab. It needs:
# - the variable BOOSTLAB: what pip installs the kit from, such as git+URL@COMMIT, or the path
#   of a wheel in this repository;
# - if that URL is a private repository on GitHub, the secret KIT_TOKEN: a token that can read it;
# - for private student repositories, the secret STUDENTS_TOKEN: a token that can read them.
name: Grade

on:
  workflow_dispatch:
    inputs:
      submissions:
        description: >-
          A path in this repository: a download, a folder, or a .txt file with a line
          "student owner/repository" for each student. Or release:TAG, for the files attached to
          that release, which may be larger than GitHub takes in a commit
        default: repositories.txt
        required: true
      assignment:
        description: The assignment's name. Needed only if the work fits several

permissions:
  contents: read

env:
  SUBMISSIONS: ${{ inputs.submissions }}
  ASSIGNMENT: ${{ inputs.assignment }}

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - name: Refuse to publish marks
        if: ${{ github.event.repository.visibility != 'private' }}
        run: |
          echo "::error::This repository holds the solutions. Make it private."
          exit 1
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install boostlab
        env:
          BOOSTLAB: ${{ vars.BOOSTLAB }}
          TOKEN: ${{ secrets.KIT_TOKEN }}
          GIT_TERMINAL_PROMPT: "0"
        run: |
          if [ -n "$TOKEN" ]; then
            login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
            export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader"
            export GIT_CONFIG_VALUE_0="Authorization: Basic $login"
          fi
          python -m pip install "${BOOSTLAB:?Set this repository variable to the source of the kit}"
      - name: Install the assignments' libraries
        run: find source -maxdepth 2 -name requirements.txt -print0 | xargs -0rn1 python -m pip install -r
      - name: Fetch the files of a release
        if: startsWith(inputs.submissions, 'release:')
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --dir "$RUNNER_TEMP/download" -- "${SUBMISSIONS#release:}"
          echo "FETCHED=$RUNNER_TEMP/download" >> "$GITHUB_ENV"
      - name: Clone the students' repositories
        if: endsWith(inputs.submissions, '.txt')
        env:
          TOKEN: ${{ secrets.STUDENTS_TOKEN || github.token }}
          GIT_TERMINAL_PROMPT: "0"
        run: |
          login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
          class=$RUNNER_TEMP/repos
          mkdir "$class"
          sed 's/^\xef\xbb\xbf//; s/#.*//; s/[,\r]/ /g' "$SUBMISSIONS" > "$RUNNER_TEMP/list"
          while read -r student repository || [ -n "$student" ]; do
            [ -n "$student" ] || continue
            repository=${repository:-$student}
            folder=$class/${student//\//_}
            mkdir "$folder"  # a name that is listed twice stops the run
            if ! git -c "http.extraHeader=Authorization: Basic $login" clone --quiet --depth 1 \
              "$GITHUB_SERVER_URL/${repository#"$GITHUB_SERVER_URL"/}" "$folder"; then
              echo "::warning::$repository was not cloned, so $student gets no mark."
            fi
          done < "$RUNNER_TEMP/list"
          echo "FETCHED=$class" >> "$GITHUB_ENV"
      - name: Grade
        run: >-
          boostlab grade --out "$RUNNER_TEMP/results" ${ASSIGNMENT:+--assignment "$ASSIGNMENT"}
          -- "${FETCHED:-$SUBMISSIONS}"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: ${{ runner.temp }}/results
          include-hidden-files: true
