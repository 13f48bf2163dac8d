# shellcheck shell=bash
# Finds or installs what ./dev needs. What is not a system package goes into one folder, which can be deleted.

root=${root:?}
tools=${FERRULE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/ferrule-dev}
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

say() { echo "dev: $*" >&2; }
has() { command -v "$1" >/dev/null; }
fail() {
    say "$*"
    exit 1
}

need_compilers() {
    has "$java" || fail "A JDK is needed, 17 or newer. Install one, or set JAVA_HOME."
    has cargo || fail "Rust is needed, 1.88 or newer. Install it with rustup."
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

update_apt() {
    [ -n "${apt_is_updated:-}" ] || as_root apt-get update -qq
    apt_is_updated=yes
}

# Takes the packages' names for apt and for dnf.
install_system() {
    # shellcheck disable=SC2086 # Each is a list of names.
    if has apt-get; then
        say "Installing $1 with apt-get."
        update_apt && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-upgrade $1 >/dev/null
    elif has dnf; then
        say "Installing $2 with dnf."
        as_root dnf install -y -q $2 >/dev/null
    else
        false
    fi || fail "Install $1, or what your system calls it, and try again."
}

# A Gradle 9 that is here, else conda-forge's where micromamba is, else the wrapper's download.
find_gradle() {
    local version folder
    version=$(sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin.zip/\1/p' "$root/gradle/wrapper/gradle-wrapper.properties")
    folder=$tools/gradle-$version
    gradle_command=$folder/share/gradle-$version/bin/gradle
    if [ -x "$gradle_command" ]; then
        return
    elif type -P gradle >/dev/null && command gradle --version 2>/dev/null | grep '^Gradle 9\.' >/dev/null; then
        gradle_command=$(type -P gradle)
    elif has micromamba && say "Installing Gradle $version from conda-forge in $folder." &&
        micromamba create -q -y --no-deps -p "$folder" -c conda-forge "gradle=$version" >/dev/null; then
        return
    else
        gradle_command=$root/gradlew
    fi
}

# Prints the URL of the mirror that Maven uses for its central repository, if it has one.
maven_mirror() {
    local settings=$HOME/.m2/settings.xml
    [ -f "$settings" ] || return 0
    tr -d '\r\n\t ' <"$settings" | awk '{
        while ((start = index($0, "<!--")) && (size = index(substr($0, start), "-->")))
            $0 = substr($0, 1, start - 1) substr($0, start + size + 2)
        count = split($0, mirrors, "<mirror>")
        for (i = 2; i <= count; i++)
            if (mirrors[i] ~ /<mirrorOf>([^<]*,)?(\*|central|external:\*)[,<]/ && match(mirrors[i], /<url>[^<]*/)) {
                print substr(mirrors[i], RSTART + 5, RLENGTH - 5)
                exit
            }
    }'
}

gradle() {
    need_compilers
    [ -n "${gradle_command:-}" ] || find_gradle
    [ -d "$root/target/release" ] || say "Building Ferrule. The first time takes a few minutes."
    FERRULE_MAVEN_MIRROR=${FERRULE_MAVEN_MIRROR:-$(maven_mirror)} \
        "$gradle_command" --project-dir "$root" --quiet --console=plain ${CI:+--no-daemon} "$@"
}

has_library() {
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null
}

need_opencl() {
    [ "$(uname)" = Linux ] || return 0
    if ! has_library libOpenCL.so.1 ||
        { [ -z "${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-}" ] && ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; }; then
        install_system "pocl-opencl-icd ocl-icd-libopencl1" "pocl ocl-icd"
    fi
}

# Takes requirements, a folder, and options for pip.
install_wheel() {
    [ ! -d "$2" ] || return 0
    python3 -m pip --version >/dev/null 2>&1 || install_system python3-pip python3-pip
    say "Installing $1 with pip in $2."
    rm -rf "$2.part"
    # shellcheck disable=SC2086 # It is a list of requirements.
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --target "$2.part" "${@:3}" $1
    mv "$2.part" "$2"
}

# Installs NVIDIA's own wheels of NVRTC and of the headers that docs/deployment.md names, and prints NVRTC's file.
install_nvrtc() {
    local wheels="nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88
        nvidia-cuda-cccl==13.0.85 nvidia-curand==10.4.0.35"
    [ "$1" = 13 ] || wheels="nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79
        nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-cccl-cu12==12.9.27 nvidia-curand-cu12==10.3.10.19"
    install_wheel "$wheels" "$tools/nvrtc-and-headers-$1" >&2
    # Tests expect the libraries to be missing, and need only their headers.
    find "$tools/nvrtc-and-headers-$1" \( -name 'libcudart.so*' -o -name 'libcurand.so*' \) -delete
    find "$tools/nvrtc-and-headers-$1" -name "libnvrtc.so.$1"
}

# It takes a major version that the driver serves.
need_nvrtc() {
    [ "$(uname)" = Linux ] && [ -z "${FERRULE_NVRTC_LIBRARY:-}" ] || return 0
    local major=13
    if has nvidia-smi && nvidia-smi | grep 'CUDA Version: 12' >/dev/null; then
        major=12
    fi
    if has_library "libnvrtc.so.$major"; then
        return
    fi
    FERRULE_NVRTC_LIBRARY=$(install_nvrtc "$major")
    export FERRULE_NVRTC_LIBRARY
}

# The tests of compiling run a second time with this one.
need_nvrtc_12() {
    [ "$(uname)" = Linux ] || return 0
    FERRULE_NVRTC_12=$(install_nvrtc 12)
    export FERRULE_NVRTC_12
}

# Takes a variable, a header, and wheels from the newest down. Sets the variable to their include folders.
export_headers() {
    local wheel folders=
    for wheel in "${@:3}"; do
        install_wheel "$wheel" "$tools/headers/${wheel/==/-}"
        find "$tools/headers/${wheel/==/-}" -type f ! -name '*.h' -delete
        folders=$folders:$(dirname "$(find "$tools/headers/${wheel/==/-}" -name "$2")")
    done
    export "$1=${folders#:}"
}

# The vendors' headers, for tests/headers. The first of NVIDIA's is the newest version that cudarc declares.
need_headers() {
    [ "$(uname)" = Linux ] || return 0
    has gcc || install_system gcc gcc
    export_headers FERRULE_CUDA_HEADERS cuda.h \
        nvidia-cuda-runtime==13.4.92 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cuda-runtime-cu12==12.0.146
    export_headers FERRULE_CRT_HEADERS host_runtime.h nvidia-cuda-crt==13.4.92
    export_headers FERRULE_NVRTC_HEADERS nvrtc.h nvidia-cuda-nvrtc==13.4.92 nvidia-cuda-nvrtc-cu12==12.0.140

    # A distribution's are often so old that provisional extensions have changed since.
    export_conda_headers FERRULE_OPENCL_HEADERS include opencl-headers=2025.06.13
    # The wheels of these have a gigabyte of libraries beside the headers.
    export_conda_headers FERRULE_MATHS_HEADERS targets/x86_64-linux/include \
        "libcublas-dev=13.3.0.5 libcurand-dev=10.4.2.51 libcufft-dev=12.2.0.37" \
        "libcublas-dev=12.1.3.1 libcurand-dev=10.3.2.106 libcufft-dev=11.0.2.54"
    export_conda_headers FERRULE_SOLVER_HEADERS targets/x86_64-linux/include \
        "libcusparse-dev=12.7.9.17 libcusolver-dev=12.1.0.51 libcublas-dev=13.3.0.5" \
        "libcusparse-dev=12.1.0.106 libcusolver-dev=11.4.5.107 libcublas-dev=12.1.3.1"
    export_conda_headers FERRULE_CUDNN_HEADERS include libcudnn-dev=9.20.0.48 libcudnn-dev=9.10.2.21
    # No package has this header without the library.
    export_headers FERRULE_NCCL_HEADERS nccl.h nvidia-nccl-cu13==2.30.7
}

# Takes a variable, a folder within a conda environment, and lists of packages from the newest down. Unless it is set
# already or there is no micromamba, it sets the variable to that folder for each list.
export_conda_headers() {
    local packages folder folders=
    [ -z "${!1:-}" ] || return 0
    for packages in "${@:3}"; do
        folder=${packages%% *}
        folder=$tools/headers/${folder/=/-}
        if [ ! -d "$folder/$2" ] && has micromamba; then
            say "Installing the headers of $packages from conda-forge in $folder."
            # shellcheck disable=SC2086 # It is a list of names.
            micromamba create -q -y --no-deps --platform linux-64 -p "$folder" -c conda-forge $packages >/dev/null
        fi
        [ -d "$folder/$2" ] || return 0
        folders=$folders:$folder/$2
    done
    export "$1=${folders#:}"
}

need_oclgrind() {
    [ "$(uname)" = Linux ] && has apt-get || return 0
    has oclgrind || install_system oclgrind oclgrind
}

need_device() {
    if has_library libcuda.so.1 && has nvidia-smi && nvidia-smi -L >/dev/null 2>&1; then
        need_nvrtc
    else
        need_opencl
    fi
}

need_maven() {
    has mvn || install_system maven maven
}

# Takes a program and its version. It fails where there is neither the program nor micromamba.
need_from_conda() {
    local folder=$tools/$1-$2
    if ! has "$1" && [ ! -d "$folder/bin" ] && has micromamba; then
        say "Installing $1 from conda-forge in $folder."
        micromamba create -q -y --no-deps -p "$folder" -c conda-forge "$1=$2" >/dev/null
    fi
    PATH=$PATH:$folder/bin
    has "$1"
}

need_linters() {
    has shellcheck || install_system shellcheck ShellCheck
    install_wheel ruff==0.17.8 "$tools/ruff-0.17.8"
    PATH=$tools/ruff-0.17.8/bin:$PATH
    if ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
        say "Installing rustfmt and clippy with rustup."
        rustup component add rustfmt clippy
    fi
}
