# Compares a pull request's compiler with that of its base, and posts the report.
# Copy it to .github/workflows/, and adapt the build commands and the tool's path.
name: Performance
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  suite:
    # The runner needs bench-opt in PATH.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          path: new
      - uses: actions/checkout@v5
        with:
          path: old
          ref: ${{ github.event.pull_request.base.sha }}
      - name: Build both compilers
        run: |
          make -C old
          make -C new
      - name: Run the suite
        run: |
          bench-opt new/kernels --opt-tool=new/my-opt --baseline-opt-tool=old/my-opt \
            --max-slowdown=2 --label=commit="$GITHUB_SHA" --format=markdown -o report.md
      - name: Post the report
        # The token of a pull request from a fork cannot comment, so that gets only the summary.
        if: ${{ !cancelled() && hashFiles('report.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          cat report.md >>"$GITHUB_STEP_SUMMARY"
          if [ "$IS_FORK" != true ]; then
            # A comment holds at most 65,536 characters.
            head -c 65000 report.md |
              gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file -
          fi
