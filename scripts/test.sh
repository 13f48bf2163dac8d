# shellcheck shell=bash
# ./dev test. Every step runs even if one before it fails. A check counts as one test.

cd "${root:?}" || exit
need_compilers
need_linters
need_opencl
need_nvrtc
need_nvrtc_12
need_headers
need_oclgrind
need_maven

check() {
    say "$1"
    if "${@:2}"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
}

# Takes options for the test runner.
rust_tests() {
    local log=build/rust-tests.log status=0 counts
    cargo test --quiet --locked --workspace --no-fail-fast "$@" >"$log" 2>&1 || status=$?
    [ "$status" -eq 0 ] || cat "$log"
    read -ra counts < <(awk '/^test result:/ { p += $4; f += $6; s += $8 } END { print p + 0, f + 0, s + 0 }' "$log")
    count "$status" "${counts[@]}"
}

# It runs in a subshell, so it leaves its counts in a file.
rust_checks() {
    passed=0 failed=0 skipped=0
    check "rustfmt" cargo fmt --all --check
    check "clippy" cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
    say "Rust tests"
    rust_tests
    if [ -n "${FERRULE_NVRTC_12:-}" ]; then
        say "Rust tests of CUDA's compiler and signatures, with NVRTC 12"
        FERRULE_NVRTC_LIBRARY=$FERRULE_NVRTC_12 rust_tests --lib -- cuda::
    fi
    echo "$passed $failed $skipped" >build/rust-counts
}

java_checks() {
    local status=0 counts
    say "Java format, javac -Xlint, Error Prone, NullAway, Javadoc and Java tests"
    rm -rf {java,tests}/*/build/test-results
    # The consumers' tests install the artifacts, but not in the user's own repository.
    gradle -Plint "-Dmaven.repo.local=${tools:?}/maven" --continue \
        testClasses checkFormat javadocJar test oclgrindTest nvrtc12Test -x :spark-sample:test || status=$?
    [ -d java/foreign/build/test-results ] || skipped=$((skipped + 1))
    read -ra counts < <(find java tests -path '*/build/test-results/*.xml' -exec cat {} + | awk '
        function attribute(name) { return match($0, " " name "=\"[^\"]*") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) : "" }
        /<testsuite / { all += attribute("tests"); f += attribute("failures") + attribute("errors"); s += attribute("skipped") }
        END { print all - f - s, f + 0, s + 0 }')
    count "$status" "${counts[@]}"
}

check "shellcheck" shellcheck -x dev .ci/run scripts/*
check "ruff format" ruff format --quiet --diff
check "ruff check" ruff check --quiet
if need_from_conda actionlint 1.7.12; then
    check "actionlint" actionlint .github/workflows/*.yml
else
    say "Skipped actionlint: it is not installed, and neither is micromamba."
    skipped=$((skipped + 1))
fi

# Much of each half runs on one core, so the two go on side by side.
mkdir -p build
rust_checks &
rust_job=$!
java_checks
wait "$rust_job"
read -ra counts <build/rust-counts
count 0 "${counts[@]}"
report_counts
