# shellcheck shell=bash
# Adds up the results of several test runners.

passed=0 failed=0 skipped=0

# Takes a runner's status and its three counts. A runner that failed without a failed test could not run them.
count() {
    passed=$((passed + $2)) failed=$((failed + $3)) skipped=$((skipped + $4))
    [ "$1" -eq 0 ] || [ "$3" -gt 0 ] || failed=$((failed + 1))
}

report_counts() {
    echo "$passed passed, $failed failed, $skipped skipped"
    [ "$failed" -eq 0 ]
}
