# shellcheck shell=bash
# Finds or installs what it takes to build and test Ferrule for other platforms.

# Zig links for every platform without its SDK. A target whose standard library cannot be had is left out of the jar.
need_cross_compilers() {
    need_compilers
    local wheel target targets=({x86_64,aarch64}-{unknown-linux-gnu,apple-darwin} x86_64-pc-windows-gnu)
    for wheel in cargo-zigbuild==0.22.1 ziglang==0.15.2; do
        install_wheel "$wheel" "${tools:?}/${wheel/==/-}"
    done
    export PATH=$tools/cargo-zigbuild-0.22.1/bin:$tools/ziglang-0.15.2/ziglang:$PATH
    for target in "${targets[@]}"; do
        if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ] && has rustup; then
            say "Installing Rust's standard library for $target with rustup."
            rustup --quiet target add "$target" || true
        fi
    done
}

# Unpacks the distribution's own ARM packages into a folder, with a state of apt that is apart from the system's.
need_arm_system() {
    has apt-get || return 0
    has qemu-aarch64 || install_system qemu-user qemu-user
    has readelf || install_system binutils binutils
    export FERRULE_ARM_ROOT=$tools/arm
    [ ! -d "$FERRULE_ARM_ROOT" ] || return 0

    say "Unpacking a JVM and Oclgrind for ARM in $FERRULE_ARM_ROOT."
    local part=$FERRULE_ARM_ROOT.part file
    rm -rf "$part"
    mkdir -p "$part"/apt/{lists,archives}/partial
    touch "$part/apt/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::lists="$part/apt/lists" -o Dir::State::status="$part/apt/status" -o Dir::Cache="$part/apt")
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends default-jre-headless oclgrind
    for file in "$part"/apt/archives/*.deb; do dpkg -x "$file" "$part"; done
    rm -rf "$part/apt"
    # An absolute link would lead out of the folder.
    find "$part" -type l -lname '/*' | while read -r file; do ln -sfn "$FERRULE_ARM_ROOT$(readlink "$file")" "$file"; done
    mv "$part" "$FERRULE_ARM_ROOT"
}

# Wine, and for Windows: a JDK, the fake CUDA driver, and NVIDIA's wheels in the folders of a Python environment.
need_windows_system() {
    [ "$(uname -m)" = x86_64 ] && has apt-get && has micromamba || return 0
    has wine || install_system "wine wine64" wine
    export FERRULE_WINDOWS_ROOT=$tools/windows
    install_wheel "nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96" \
        "$FERRULE_WINDOWS_ROOT/python/Lib/site-packages" --platform win_amd64
    need_cross_compilers
    mkdir -p "$FERRULE_WINDOWS_ROOT/dlls"
    zig cc -target x86_64-windows-gnu -shared -o "$FERRULE_WINDOWS_ROOT/dlls/bcryptprimitives.dll" \
        "${root:?}/tests/packaging/wine/bcryptprimitives.c" -ladvapi32
    (cd "$root" && cargo-zigbuild build --quiet --locked --target-dir target/cross --target x86_64-pc-windows-gnu -p ferrule-fake)
    cp "$root/target/cross/x86_64-pc-windows-gnu/debug/fake.dll" "$FERRULE_WINDOWS_ROOT/dlls/"
    [ ! -f "$FERRULE_WINDOWS_ROOT/jdk/installed" ] || return 0
    say "Installing a JDK for Windows from conda-forge in $FERRULE_WINDOWS_ROOT/jdk."
    micromamba create -q -y --no-deps --platform win-64 -p "$FERRULE_WINDOWS_ROOT/jdk" -c conda-forge openjdk=17 >/dev/null
    touch "$FERRULE_WINDOWS_ROOT/jdk/installed"
}
