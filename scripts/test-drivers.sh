# shellcheck shell=bash
# ./dev test-drivers [NAME...]. Each driver gets the demo, the object API's tests, and the tests of what a driver can do
# to the JVM. Two runs go on at a time, and each has a log in build/drivers/NAME/.

# shellcheck source=scripts/drivers.sh
. "${root:?}/scripts/drivers.sh"

jvm_tests=(JvmHealthTest RedeploymentTest SelfTestTest)
# Each driver has had the whole suite alone. These are the tests on which another driver in the process could bear.
together_tests=(.DeviceTest .OrderTest .SliceModelTest .SourceTest "${jvm_tests[@]}")

test_one() {
    local folder=$root/build/drivers/$1 tests=(org.ferrule org.ferrule.parallel .BlurTest .JavaKernelSamplesTest .AlgorithmSamplesTest "${jvm_tests[@]}")
    local jvm=("${java:?}" "@$root/build/drivers/java-options" "-XX:ErrorFile=$folder/crash.log")
    [ "$1" != together ] || tests=("${together_tests[@]}")
    export FERRULE_CACHE_DIR=$folder/cache
    rm -rf "$FERRULE_CACHE_DIR"
    (cd "$folder" && "${jvm[@]}" org.ferrule.samples.Demo) && "${jvm[@]}" org.ferrule.testing.Suite "${tests[@]}"
}

# Takes the names. It runs each one that the other lane has not begun, and keeps its exit status in a file.
lane() {
    local name status
    for name in "$@"; do
        mkdir "$root/build/drivers/$name/begun" 2>/dev/null || continue
        say "Testing on $name."
        status=0
        with_driver "$name" test_one "$name" >"$root/build/drivers/$name/log" 2>&1 || status=$?
        echo "$status" >"$root/build/drivers/$name/status"
    done
}

[ $# -gt 0 ] || set -- together "${driver_names[@]}"
need_opencl
need_nvrtc
for name in "$@"; do
    with_driver "$name" true
    rm -rf "$root/build/drivers/$name"/{begun,status}
done
# With the options of ./dev test, so that nothing is compiled again after it.
gradle -Plint driverTestOptions
lane "$@" &
lane "$@"
wait

for name in "$@"; do
    log=$root/build/drivers/$name/log status=$(cat "$root/build/drivers/$name/status")
    echo "== $name"
    if [ "$status" -eq 0 ]; then grep -E '^(Device|Difference|SKIPPED|[0-9]+ tests passed)' "$log"; else cat "$log"; fi
    read -ra counts < <(awk '/^[0-9]+ passed, / { p = $1; f = $3; s = $5 } END { print p + 0, f + 0, s + 0 }' "$log")
    count "$status" "${counts[@]}"
done
report_counts
