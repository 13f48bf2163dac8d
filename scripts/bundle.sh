# shellcheck shell=bash
# ./dev gpu-bundle. The runtime is made from the JDK in JAVA_HOME, or else the one on the path.

bundle=${root:?}/build/gpu-bundle
limit_mib=55
modules=java.base,java.desktop,java.logging,java.management,jdk.management,jdk.unsupported,jdk.zipfs

rm -rf "$bundle"
gradle bundleJars

jdk=$("${java:?}" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
compression=2
"$jdk/bin/jlink" --help | grep zip- >/dev/null && compression=zip-9
"$jdk/bin/jlink" --add-modules "$modules" --output "$bundle/runtime" --compress "$compression" \
    --strip-debug --no-header-files --no-man-pages \
    --exclude-files '**/libawt_xawt.so,**/libsplashscreen.so,**/libjsound.so,**/libfontmanager.so,**/libjawt.so'
strip "$bundle/runtime/lib/server/libjvm.so"

# A distribution's JDK takes these from the system, and the GPU host may have other versions or none.
ldd "$bundle"/runtime/lib/lib{javajpeg,lcms}.so 2>/dev/null | awk '$1 ~ /^lib(jpeg|lcms2)/ { print $3 }' |
    while read -r library; do cp -L "$library" "$bundle/runtime/lib/"; done

install -m 755 "$root/scripts/bundle-run" "$bundle/run"
cp "$root/scripts/jni.sh" "$bundle"

size_mib() { du -sm --apparent-size "$bundle" | cut -f1; }
# Newer JDKs are larger. `run` unpacks this again.
[ "$(size_mib)" -lt "$limit_mib" ] || gzip "$bundle/runtime/lib/server/libjvm.so"
[ "$(size_mib)" -lt "$limit_mib" ] || fail "The bundle has $(size_mib) MiB, but must stay under $limit_mib."
echo "$bundle has $(size_mib) MiB. Copy it to a GPU host, and there start: run test|bench|demo"
