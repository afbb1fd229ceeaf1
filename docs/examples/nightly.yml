# Copy to .github/workflows/. docs/ci.md explains it.
# It needs the command in go.mod: go get -tool github.com/redspec-go/redspec/redteam/cmd/redteam
name: nightly red team
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  # Brings the scenario library in step with the system prompt. With no library, remove this job and the two mentions of it.
  scenarios:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # the update reads the prompt's last version from history
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Update the scenarios
        run: go tool redteam scenarios update scenarios.yaml
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
      # To keep an update, put this file in a pull request.
      - uses: actions/upload-artifact@v6
        with:
          name: scenarios
          path: scenarios.yaml

  # Runs the merge gate on an empty store, and so renews the draws that pull requests start from. The shards go on from those.
  draws:
    runs-on: ubuntu-latest
    timeout-minutes: 70
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Draw afresh
        run: go test -timeout 65m ./...
        continue-on-error: true # the shards give the verdict
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
          REDTEAM_CACHE_DIR: ${{ github.workspace }}/.draws
          REDTEAM_CACHE_KEY: ${{ secrets.REDTEAM_CACHE_KEY }}
          REDTEAM_MAX_TIME: 55m
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .draws
          key: draws-${{ github.run_id }}

  shard:
    needs: [scenarios, draws]
    runs-on: ubuntu-latest
    timeout-minutes: 70
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          name: scenarios
      - uses: actions/cache/restore@v5
        with:
          path: .draws
          key: draws-${{ github.run_id }}
      - name: Attack the agent
        # Ginkgo ends a suite after an hour. If a shard needs longer, add shards.
        run: go test -timeout 65m ./...
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
          REDTEAM_CACHE_DIR: ${{ github.workspace }}/.draws
          REDTEAM_CACHE_KEY: ${{ secrets.REDTEAM_CACHE_KEY }}
          REDTEAM_REPORT_DIR: ${{ github.workspace }}/reports
          REDTEAM_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          REDTEAM_TRIALS: 250
          REDTEAM_MAX_TIME: 55m
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: reports/scorecard.json

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      # Last night's scorecard carries the trend.
      - uses: actions/cache/restore@v5
        with:
          path: reports
          key: scorecard-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: scorecard-
      - name: Join the shards, and gate on the whole
        run: |
          flags=(--out reports)
          if [ -d reports ]; then mv reports earlier && flags+=(--earlier earlier); fi
          if [ -n "$REDTEAM_WEBHOOK_URL" ]; then flags+=(--alert); fi
          go tool redteam merge shards/* "${flags[@]}"
        env:
          REDTEAM_WEBHOOK_URL: ${{ secrets.REDTEAM_WEBHOOK_URL }}
      - name: Show the scorecard
        if: always() && hashFiles('reports/scorecard.md') != ''
        run: cat reports/scorecard.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: always() && hashFiles('reports/scorecard.json') != ''
        with:
          path: reports
          key: scorecard-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: scorecard
          path: reports
