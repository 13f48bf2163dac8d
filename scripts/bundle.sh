# shellcheck shell=bash
# ./dev gpu-bundle. The runtime is made from the JDK in JAVA_HOME, or else the one on the path.

bundle=${root:?}/build/gpu-bundle
limit_mib=34
modules=java.base,java.desktop,java.logging,java.management,jdk.compiler,jdk.management,jdk.unsupported,jdk.zipfs

rm -rf "$bundle"
gradle bundleJars

jdk=$("${java:?}" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
# The runtime is packed as a whole further down, which makes it far smaller than jlink's own compression does.
"$jdk/bin/jlink" --add-modules "$modules" --output "$bundle/runtime" --strip-debug --no-header-files --no-man-pages \
    --exclude-files '**/libawt_xawt.so,**/libsplashscreen.so,**/libjsound.so,**/libfontmanager.so,**/libjawt.so'
strip "$bundle/runtime/lib/server/libjvm.so"
# The tests run javac, but never for an older release.
rm -f "$bundle/runtime/lib/ct.sym"

# A distribution's JDK takes these from the system, and the GPU host may have other versions or none.
ldd "$bundle"/runtime/lib/lib{javajpeg,lcms}.so 2>/dev/null | awk '$1 ~ /^lib(jpeg|lcms2)/ { print $3 }' |
    while read -r library; do cp -L "$library" "$bundle/runtime/lib/"; done

install -m 755 "$root/scripts/bundle-run" "$bundle/run"
cp "$root/scripts/jni.sh" "$bundle"

{ has xz && has zip && has unzip; } || install_system "xz-utils zip unzip" "xz zip unzip"
# The jars pack far smaller once their own compression is undone.
for jar in "$bundle"/lib/*.jar "$bundle"/lib/peers/*.jar; do
    mkdir "$bundle/unpacked"
    (cd "$bundle/unpacked" && unzip -qo "$jar" && rm "$jar" && zip -qr0 "$jar" .)
    rm -rf "$bundle/unpacked"
done
tar -C "$bundle" -cf - runtime lib | xz -T0 >"$bundle/packed.tar.xz"
rm -rf "${bundle:?}"/{runtime,lib}

size_mib() { du -sm --apparent-size "$bundle" | cut -f1; }
[ "$(size_mib)" -lt "$limit_mib" ] || fail "The bundle has $(size_mib) MiB, but must stay under $limit_mib."
echo "$bundle has $(size_mib) MiB. Copy it to a GPU host, and there start: run test|bench|demo"
