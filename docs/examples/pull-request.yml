# Copy to .github/workflows/. docs/ci.md explains it.
name: red team
on: pull_request
permissions:
  contents: read
concurrency:
  group: red-team-${{ github.ref }}
  cancel-in-progress: true
jobs:
  specs:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read # upload-sarif needs it in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # This pull request's last draws, or else last night's.
      - uses: actions/cache/restore@v5
        with:
          path: .draws
          key: draws-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: draws-
      - name: Attack the agent
        run: go test -timeout 25m ./...
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
          REDTEAM_CACHE_DIR: ${{ github.workspace }}/.draws
          REDTEAM_CACHE_KEY: ${{ secrets.REDTEAM_CACHE_KEY }}
          REDTEAM_REPORT_DIR: ${{ github.workspace }}/reports
          REDTEAM_MAX_TRIALS: 3000
          REDTEAM_MAX_TIME: 20m
          # Forks and Dependabot get no Actions secrets, so their specs with NeedsEnv are NOT TESTED. Anywhere else a missing key is red.
          REDTEAM_ALLOW_MISSING: ${{ github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]' }}
      # A red run's draws are saved too, or a rerun would be a second chance at green.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .draws
          key: draws-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Show the scorecard
        if: always() && hashFiles('reports/scorecard.md') != ''
        run: cat reports/scorecard.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: scorecard
          path: reports
      # This step needs code scanning to be enabled for the repository.
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && hashFiles('reports/scorecard.sarif') != ''
        with:
          sarif_file: reports/scorecard.sarif
          category: redspec
