# shellcheck shell=bash
# ./dev test. Every step runs even if one before it fails. A check counts as one test.

cd "${root:?}" || exit
need_compilers
need_linters
need_opencl
need_nvrtc
need_headers
need_oclgrind
need_maven

passed=0 failed=0 skipped=0

check() {
    say "$1"
    if "${@:2}"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

# Takes a runner's status and its three counts. A runner that failed without a failed test could not run them.
count() {
    passed=$((passed + $2)) failed=$((failed + $3)) skipped=$((skipped + $4))
    [ "$1" -eq 0 ] || [ "$3" -gt 0 ] || failed=$((failed + 1))
}

rust_tests() {
    local log=build/rust-tests.log status=0 counts
    say "Rust tests"
    mkdir -p build
    cargo test --quiet --locked --workspace --no-fail-fast >"$log" 2>&1 || status=$?
    [ "$status" -eq 0 ] || cat "$log"
    read -ra counts < <(awk '/^test result:/ { p += $4; f += $6; s += $8 } END { print p + 0, f + 0, s + 0 }' "$log")
    count "$status" "${counts[@]}"
}

java_tests() {
    local status=0 counts
    say "Java tests"
    rm -rf {java,tests}/*/build/test-results
    # The consumers' tests install the artifacts, but not in the user's own repository.
    gradle -Plint "-Dmaven.repo.local=${tools:?}/maven" --continue test oclgrindTest -x :spark-sample:test || status=$?
    [ -d java/foreign/build/test-results ] || skipped=$((skipped + 1))
    read -ra counts < <(find java tests -path '*/build/test-results/*.xml' -exec cat {} + | awk '
        function attribute(name) { return match($0, " " name "=\"[^\"]*") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) : "" }
        /<testsuite / { all += attribute("tests"); f += attribute("failures") + attribute("errors"); s += attribute("skipped") }
        END { print all - f - s, f + 0, s + 0 }')
    count "$status" "${counts[@]}"
}

check "shellcheck" shellcheck -x dev .ci/run scripts/*
if need_from_conda actionlint 1.7.12; then
    check "actionlint" actionlint .github/workflows/*.yml
else
    say "Skipped actionlint: it is not installed, and neither is micromamba."
    skipped=$((skipped + 1))
fi
check "rustfmt" cargo fmt --all --check
check "clippy" cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
rust_tests
check "Java format" gradle checkFormat
check "javac -Xlint, Error Prone and NullAway" gradle -Plint --continue testClasses
check "Javadoc" gradle -Plint javadocJar
java_tests

echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
