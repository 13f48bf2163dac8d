# shellcheck shell=bash
# Runs a command, and fails if -Xcheck:jni has warned in it. The JVM only prints those warnings.
without_jni_warnings() {
    "$@" 2>&1 | awk '{ print } /WARNING(: JNI| in native method)/ { warnings++ }
        END { print warnings + 0, "JNI warnings"; exit warnings > 0 }'
}
