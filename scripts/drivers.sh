# shellcheck shell=bash
# Installs other OpenCL drivers than the machine's own. Each goes into a folder of its own, and is registered only in
# that folder, so no other program sees it.

driver_names=(pocl intel mesa)

# Takes a folder and a conda-forge package.
install_conda_driver() {
    [ ! -f "$1/installed" ] || return 0
    has micromamba || fail "$2 comes from conda-forge. Install micromamba, and try again."
    say "Installing $2 from conda-forge in $1."
    rm -rf "$1"
    micromamba create -q -y -p "$1" -c conda-forge "$2" >/dev/null
    touch "$1/installed"
}

# Mesa's package would register the driver for the whole machine, so it is only unpacked. The libraries that it
# needs register nothing, and are installed as usual, since Mesa looks for libclc at a fixed path.
install_mesa() {
    [ ! -f "$1/installed" ] || return 0
    has apt-get || fail "Mesa's driver comes from a package of Debian or Ubuntu, and this system has no apt-get."
    update_apt
    install_system "$(apt-cache depends --important mesa-opencl-icd | awk '/^  Depends: [^<]/ { print $2 }' | xargs)" ""
    say "Unpacking mesa-opencl-icd in $1."
    rm -rf "$1" && mkdir -p "$1"
    (cd "$1" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download mesa-opencl-icd && dpkg -x ./*.deb . && rm ./*.deb)
    touch "$1/installed"
}

# Takes a driver's name. It installs the driver, and exports what a process needs to use it. The driver is added to
# the folder in OCL_ICD_VENDORS.
use_driver() {
    local folder=${tools:?}/drivers/$1
    case $1 in
        system) cp /etc/OpenCL/vendors/*.icd "$OCL_ICD_VENDORS" ;;
        pocl)
            install_conda_driver "$folder-7.1" pocl-cpu=7.1
            cp "$folder-7.1/etc/OpenCL/vendors/pocl.icd" "$OCL_ICD_VENDORS/pocl-7.icd"
            ;;
        intel)
            install_conda_driver "$folder-2026.2" intel-opencl-rt=2026.2.0
            cp "$folder-2026.2"/etc/OpenCL/vendors/*.icd "$OCL_ICD_VENDORS"
            # A distribution's JDK has loaded the system's libstdc++ by then, which is too old for this driver.
            export LD_PRELOAD=$folder-2026.2/lib/libstdc++.so.6
            ;;
        mesa)
            install_mesa "$folder"
            find "$folder" -name libRusticlOpenCL.so.1 >"$OCL_ICD_VENDORS/rusticl.icd"
            export RUSTICL_ENABLE=llvmpipe
            ;;
        *) fail "There is no driver \"$1\". The names are: ${driver_names[*]}, system and together." ;;
    esac
}

# Takes a driver's name, or "together", and a command. It runs the command where only those drivers are registered.
with_driver() (
    local name names=("$1")
    # The system's PoCL is left out: two versions of PoCL load each other's parts, and crash any process.
    [ "$1" != together ] || names=("${driver_names[@]}")
    export OCL_ICD_VENDORS=${root:?}/build/drivers/$1/vendors/
    unset OCL_ICD_FILENAMES FERRULE_DEVICE
    rm -rf "$OCL_ICD_VENDORS" && mkdir -p "$OCL_ICD_VENDORS"
    for name in "${names[@]}"; do use_driver "$name"; done
    "${@:2}"
)
